// The memory that the program itself asked for, with HIP's rules on top of the simulator's.
#pragma once

#include "hip/call.hpp"
#include "sim/device.hpp"

namespace ckit::hip {

using sim::address_of;

class Allocations {
public:
    Allocations(sim::Device& device, std::uint64_t capacity) : device_(device), capacity_(capacity) {}

    /// Null for 0 bytes.
    void* allocate(std::uint64_t bytes, sim::MemoryKind kind, unsigned flags = 0);
    void attach(void* start, std::uint64_t bytes, unsigned flags);

    /// False unless an allocation of one of these kinds starts there.
    bool release(const void* start, std::initializer_list<sim::MemoryKind> kinds);
    void release_all();

    /// The live allocation that holds the byte, which may be the image of a module.
    std::optional<sim::Allocation> find(const void* pointer) const;
    unsigned flags(const sim::Allocation& allocation) const;

    /// Whether the range is in memory that the GPU knows. Refuses one that overruns its allocation or is freed.
    bool check_range(const void* start, std::uint64_t bytes) const;

    std::uint64_t capacity() const { return capacity_; }
    std::uint64_t free_bytes() const;

private:
    sim::Device& device_;
    std::uint64_t capacity_;
    mutable std::mutex mutex_;
    std::map<std::uint64_t, unsigned> flags_; ///< by address
};

} // namespace ckit::hip
