#include "sim/timing/traffic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ckit::sim::timing {
namespace {

constexpr double segment_bytes = 64;

struct Buffer {
    double size = HUGE_VAL;
    double sharers = 1;   ///< workgroups of a die that load a line at about the same time
    double new_bytes = 0; ///< that the dispatch's workgroups load and have not loaded lately themselves
    double stored_bytes = 0;
    double fabric_share = 1; ///< of `new_bytes`
    double memory_share = 1;
    double miss_chance = 1; ///< that a load of new bytes waits for the fabric
    double write_back_share = 1;
};
using Buffers = std::map<std::uint64_t, Buffer>;

/// The requests of a workgroup in about the order in which its waves would make them side by side.
std::vector<Request*> interleaved(WorkgroupTrace& trace) {
    std::vector<std::vector<Request*>> by_wave;
    std::size_t longest = 0;
    for (const std::vector<Step>& steps : trace.waves) {
        std::vector<Request*>& own = by_wave.emplace_back();
        for (const Step& step : steps) {
            if (step.request != 0) {
                own.push_back(&trace.requests[step.request]);
            }
        }
        longest = std::max(longest, own.size());
    }
    std::vector<Request*> all;
    for (std::size_t at = 0; at < longest; ++at) {
        for (const std::vector<Request*>& own : by_wave) {
            if (at < own.size()) {
                all.push_back(own[at]);
            }
        }
    }
    return all;
}

/// A line stays until `capacity` others have come in since its last use.
class RecentLines {
public:
    explicit RecentLines(double capacity)
        : capacity_(std::max(capacity, 1.0)), entries_(std::bit_ceil(static_cast<std::size_t>(8 * capacity_))) {}

    /// Returns whether it was there.
    bool touch(std::uint64_t line) {
        Entry& entry = entries_[(line * 0x9e3779b97f4a7c15 >> 32) & (entries_.size() - 1)];
        const bool hit = entry.line == line && arrivals_ - entry.used < capacity_;
        arrivals_ += hit ? 0 : 1;
        entry = {line, arrivals_};
        return hit;
    }

private:
    struct Entry {
        std::uint64_t line = 0;
        std::uint64_t used = 0;
    };

    std::uint64_t capacity_;
    std::vector<Entry> entries_;
    std::uint64_t arrivals_ = 0;
};

void count_sharers(std::span<const WorkgroupTrace> probes, Buffers& buffers) {
    using Lines = std::vector<std::uint64_t>;
    const auto make_distinct = [](Lines& lines) {
        std::ranges::sort(lines);
        lines.erase(std::ranges::unique(lines).begin(), lines.end());
    };
    std::map<std::uint64_t, Lines> of_all;
    for (const WorkgroupTrace& probe : probes) {
        std::map<std::uint64_t, Lines> own;
        for (const Request& request : probe.requests) {
            if (request.shape != nullptr && request.direction == Direction::load && request.buffer != scratch_buffer) {
                Lines& lines = own[request.buffer];
                for (const std::int64_t distance : request.shape->lines) {
                    lines.push_back(request.first_line + distance);
                }
            }
        }
        for (auto& [buffer, lines] : own) {
            make_distinct(lines);
            of_all[buffer].insert(of_all[buffer].end(), lines.begin(), lines.end());
        }
    }
    for (auto& [buffer, lines] : of_all) {
        const double asked = lines.size();
        make_distinct(lines);
        buffers[buffer].sharers = asked / lines.size();
    }
}

struct Capacities {
    double l1_lines;
    double l2_lines;
    unsigned line_bytes;
};

/// Sets `l2_bytes`, and leaves in `fabric_bytes` what is new to the workgroup.
void find_own_reuse(WorkgroupTrace& trace, const Capacities& capacities) {
    constexpr double scalar_cache_lines = 64;
    RecentLines scalar_cache(scalar_cache_lines);
    RecentLines l1(capacities.l1_lines);
    RecentLines l2(capacities.l2_lines);
    RecentLines dirty(capacities.l2_lines);
    std::map<std::uint64_t, std::uint64_t> buffer_numbers;
    for (Request* request : interleaved(trace)) {
        const Shape& shape = *request->shape;
        // Lines are numbered within their buffers, which lie at other addresses in each run.
        const std::uint64_t number =
            buffer_numbers.try_emplace(request->buffer, buffer_numbers.size() + 1).first->second;
        const std::uint64_t first_line = (number << 40) + request->first_line - request->buffer / capacities.line_bytes;
        if (request->direction == Direction::load) {
            RecentLines& nearest = request->scalar ? scalar_cache : l1;
            for (const std::int64_t distance : shape.lines) {
                const std::uint64_t line = first_line + distance;
                if (request->coherent || !nearest.touch(line)) {
                    request->l2_bytes += capacities.line_bytes;
                    request->fabric_bytes += l2.touch(line) ? 0 : capacities.line_bytes;
                }
            }
            continue;
        }
        request->l2_bytes = shape.segments * segment_bytes;
        if (request->direction == Direction::atomic) { // they are carried out behind the L2 cache, for all dies
            request->fabric_bytes = request->l2_bytes;
            continue;
        }
        for (const std::int64_t distance : shape.lines) {
            l2.touch(first_line + distance);
            request->fabric_bytes += dirty.touch(first_line + distance) ? 0 : capacities.line_bytes;
        }
    }
}

void share_out(Buffers& buffers, const Placement& placement, const gpu::TimingParameters& machine) {
    double reused = 0;
    for (const auto& [address, buffer] : buffers) {
        reused += buffer.new_bytes / buffer.sharers > 1.5 * buffer.size ? buffer.size : 0;
    }
    // Even a cache that is too small for all serves the dies that ask for a line at about the same time.
    const double last_level_hits =
        machine.last_level_bytes == 0 ? 0 : std::clamp(machine.last_level_bytes / reused, 0.6, 1.0);
    const double dies = std::min<double>(machine.dies, placement.workgroups);
    for (auto& [address, buffer] : buffers) {
        const bool stays_in_l2 = buffer.size <= machine.l2_bytes / 2;
        if (buffer.new_bytes > 0) {
            const double shared = buffer.new_bytes / buffer.sharers;
            const double fabric = stays_in_l2 ? std::min(shared, dies * buffer.size) : shared;
            const double cold = std::min(fabric, buffer.size);
            buffer.miss_chance = fabric / shared; // workgroups that keep step all wait for the first one's miss
            buffer.fabric_share = fabric / buffer.new_bytes;
            buffer.memory_share = (cold + (fabric - cold) * (1 - last_level_hits)) / buffer.new_bytes;
        }
        if (buffer.stored_bytes > 0) { // neighbours complete each other's lines
            buffer.write_back_share = std::min(1.0, (stays_in_l2 ? 1 : 2) * buffer.size / buffer.stored_bytes);
        }
    }
}

void settle(Request& request, const Buffer& buffer, unsigned dies) {
    const float own = request.fabric_bytes;
    if (request.buffer == scratch_buffer) { // each workgroup takes over the lines of the one before
        request.fabric_bytes = 0;
    } else if (request.direction == Direction::store) {
        request.memory_bytes = request.fabric_bytes = own * buffer.write_back_share;
    } else if (request.direction == Direction::atomic) {
        request.beyond_l2 = 1;
    } else if (own > 0) {
        request.fabric_bytes = own * buffer.fabric_share;
        request.memory_bytes = own * buffer.memory_share;
        request.beyond_l2 = buffer.miss_chance;
        request.beyond_last_level =
            buffer.miss_chance * std::min(1.0, dies * buffer.memory_share / buffer.fabric_share);
    }
}

} // namespace

void find_traffic(Workload& workload, std::span<const WorkgroupTrace> probes, const MemoryMap& memory,
                  const gpu::TimingParameters& machine) {
    const Placement& placement = workload.placement;
    const unsigned line_bytes = gpu::target(machine.product->arch).cache_line_bytes;
    const double on_a_cu =
        std::min<double>(placement.resident, std::ceil(1.0 * placement.workgroups / machine.compute_units));
    const double on_a_die =
        std::min(std::ceil(1.0 * placement.workgroups / machine.dies), on_a_cu * machine.compute_units / machine.dies);
    const Capacities capacities{machine.l1_bytes / line_bytes / on_a_cu, machine.l2_bytes / line_bytes / on_a_die,
                                line_bytes};

    Buffers buffers;
    count_sharers(probes, buffers);
    for (WorkgroupTrace& sample : workload.samples) {
        find_own_reuse(sample, capacities);
        const double stands_for =
            1.0 * placement.workgroups / workload.samples.size() * sample.instructions / sample.recorded;
        for (const Request& request : sample.requests) {
            if (request.direction != Direction::atomic) {
                Buffer& buffer = buffers[request.buffer];
                (request.direction == Direction::load ? buffer.new_bytes : buffer.stored_bytes) +=
                    stands_for * request.fabric_bytes;
            }
        }
    }
    for (auto& [address, buffer] : buffers) {
        if (const Allocation* allocation = memory.find(address)) {
            buffer.size = std::max<double>(allocation->size, line_bytes);
        }
    }
    share_out(buffers, placement, machine);
    for (WorkgroupTrace& sample : workload.samples) {
        for (Request& request : sample.requests) {
            settle(request, buffers[request.buffer], machine.dies);
        }
    }
}

report::LevelBytes bytes_of(const WorkgroupTrace& trace, unsigned line_bytes) {
    report::LevelBytes bytes;
    for (const Request& request : trace.requests) {
        if (request.direction != Direction::load) {
            bytes.l2_writes += request.l2_bytes;
            bytes.fabric_writes += request.fabric_bytes;
        } else if (request.shape != nullptr && !request.scalar) {
            bytes.l1_reads += request.shape->lines.size() * line_bytes;
            bytes.l2_reads += request.l2_bytes;
            bytes.fabric_reads += request.fabric_bytes;
            bytes.memory_reads += request.memory_bytes;
        }
    }
    return bytes;
}

} // namespace ckit::sim::timing
