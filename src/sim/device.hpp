// The simulated GPU, as the HIP runtime sees it: memory, and kernels that run to their end.
#pragma once

#include "report/records.hpp"
#include "sim/dispatch.hpp"
#include "support/error.hpp"

namespace ckit::sim {

/// A device address is the host's.
inline std::uint64_t address_of(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

class Observer;

/// A kernel was stopped. The cause names kernel, source line, wave and instruction.
class Fault : public Error {
public:
    explicit Fault(report::Fault fault);

    const report::Fault& record() const { return *record_; }

private:
    std::shared_ptr<const report::Fault> record_;
};

/// All members but `observe` may be called from any thread. Launches take turns.
class Device {
public:
    /// With 0 threads, it uses every CPU that the process may run on. The caller of `launch` is one of the threads.
    Device(gpu::Arch arch, unsigned threads);
    ~Device();

    gpu::Arch arch() const;
    unsigned threads() const;

    /// To be called before anything is allocated.
    void observe(std::shared_ptr<Observer> observer);

    /// As Memory's, and observers are told.
    Allocation allocate(std::uint64_t size, MemoryKind kind);
    std::optional<Allocation> attach(void* start, std::uint64_t size);
    std::optional<Allocation> release(std::uint64_t address);
    const Memory& memory() const;

    /// memmove, and a fill with copies of `pattern`, of which observers are told. The caller checks the ranges.
    void copy(void* to, const void* from, std::uint64_t bytes);
    void fill(void* to, std::span<const std::uint8_t> pattern, std::uint64_t bytes);

    /// Runs the kernel to its end, or throws Fault.
    void launch(const Launch& launch);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace ckit::sim
