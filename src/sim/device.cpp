#include "sim/device.hpp"

#include "codeobj/code_object.hpp"
#include "report/frames.hpp"
#include "sim/fault.hpp"
#include "sim/observer.hpp"
#include "sim/run/scheduler.hpp"
#include "sim/run/thread_pool.hpp"

#include <fmt/format.h>

namespace ckit::sim {
namespace {

struct KindFacts {
    std::string_view name;
    std::string_view advice;
};

/// By FaultKind.
constexpr KindFacts kind_facts[] = {
    {"memory", "run it under `ckit check`, which lists every invalid access with its call chain"},
    {"unimplemented", "run it on a GPU, or add the instruction as docs/simulator.md describes"},
    {"deadlock", "check that what the loop waits for is stored, and that the GPU can hold all workgroups that wait"},
    {"trap", "look for a failed assert, abort() or __builtin_trap() at this line"},
    {"code-object", "build the kernel again, for the simulated GPU"},
};

report::Fault record_of(const Stop& stop, const Launch& launch) {
    const KindFacts& facts = kind_facts[static_cast<std::size_t>(stop.kind)];
    report::Fault fault{.kind = std::string(facts.name),
                        .kernel = codeobj::demangled(launch.kernel->symbol),
                        .message = stop.what(),
                        .advice = std::string(facts.advice)};
    const auto& [instruction, id, wave] = stop.site;
    if (instruction == nullptr) {
        return fault;
    }
    fault.message += fmt::format("; wave {} of workgroup ({},{},{}), at `{}` ({:#x})", wave, id[0], id[1], id[2],
                                 instruction->description->text, instruction->address);
    if (const codeobj::CodeObject* object = launch.program->object()) {
        const std::vector<report::Frame> frames = object->frames_at(instruction->address);
        if (const report::Frame* frame = report::own_frame(frames)) {
            fault.file = frame->file;
            fault.line = frame->line;
        }
    }
    return fault;
}

std::string cause_of(const report::Fault& fault) {
    const std::string place = fault.file.empty() ? "" : fmt::format("{}:{}: ", fault.file, fault.line);
    return fmt::format("{}{} fault in {}: {}", place, fault.kind, fault.kernel, fault.message);
}

} // namespace

Fault::Fault(report::Fault fault)
    : Error(Status::failed, cause_of(fault), fault.advice), record_(std::make_shared<report::Fault>(std::move(fault))) {
}

struct Device::Parts {
    gpu::Arch arch;
    unsigned threads;
    Memory memory;
    std::vector<std::shared_ptr<Observer>> observers;
    std::mutex launching;
    std::uint64_t launches = 0;
    ThreadPool pool;

    template <typename Event, typename... Arguments>
    void tell(Event event, const Arguments&... arguments) const {
        for (const auto& observer : observers) {
            std::invoke(event, *observer, arguments...);
        }
    }

    void run(const Launch& launch) {
        Dispatch dispatch(launch, arch, memory.map());
        dispatch.number = launches++;
        for (const auto& observer : observers) {
            dispatch.on_invalid_access = std::max(dispatch.on_invalid_access, observer->on_invalid_access());
        }
        tell(&Observer::begin_dispatch, dispatch);
        try {
            run_dispatch(dispatch, observers, pool, threads);
        } catch (const Stop&) {
            tell(&Observer::end_dispatch, dispatch);
            throw;
        }
        tell(&Observer::end_dispatch, dispatch);
    }
};

Device::Device(gpu::Arch arch, unsigned threads)
    : parts_(new Parts{.arch = arch, .threads = threads != 0 ? threads : usable_cpus()}) {}

Device::~Device() = default;

gpu::Arch Device::arch() const {
    return parts_->arch;
}

unsigned Device::threads() const {
    return parts_->threads;
}

void Device::observe(std::shared_ptr<Observer> observer) {
    parts_->observers.push_back(std::move(observer));
}

Allocation Device::allocate(std::uint64_t size, MemoryKind kind) {
    Allocation allocation = parts_->memory.allocate(size, kind);
    parts_->tell(&Observer::allocated, allocation);
    return allocation;
}

std::optional<Allocation> Device::attach(void* start, std::uint64_t size) {
    auto allocation = parts_->memory.attach(start, size);
    if (allocation) {
        parts_->tell(&Observer::allocated, *allocation);
    }
    return allocation;
}

std::optional<Allocation> Device::release(std::uint64_t address) {
    auto allocation = parts_->memory.release(address);
    if (allocation) {
        parts_->tell(&Observer::released, *allocation);
    }
    return allocation;
}

const Memory& Device::memory() const {
    return parts_->memory;
}

void Device::copy(void* to, const void* from, std::uint64_t bytes) {
    if (bytes != 0) {
        std::memmove(to, from, bytes);
        parts_->tell(&Observer::copied, address_of(to), address_of(from), bytes);
    }
}

void Device::fill(void* to, std::span<const std::uint8_t> pattern, std::uint64_t bytes) {
    if (bytes == 0) {
        return;
    }
    auto* const start = static_cast<std::uint8_t*>(to);
    std::uint64_t done = std::min<std::uint64_t>(pattern.size(), bytes);
    std::memcpy(start, pattern.data(), done);
    for (const std::uint64_t most = 4096 * pattern.size(); done < bytes;) {
        const std::uint64_t step = std::min({done, most, bytes - done});
        std::memcpy(start + done, start, step);
        done += step;
    }
    parts_->tell(&Observer::filled, address_of(to), bytes);
}

void Device::launch(const Launch& launch) {
    const std::scoped_lock lock(parts_->launching);
    try {
        parts_->run(launch);
    } catch (const Stop& stop) {
        throw Fault(record_of(stop, launch));
    }
}

} // namespace ckit::sim
