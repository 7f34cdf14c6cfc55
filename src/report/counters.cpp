#include "report/counters.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

namespace ckit::report {

CKIT_DEFINE_JSON(LdsPattern, addresses, active, count)
CKIT_DEFINE_JSON(CountedSite, address, text, frames, per_execution)
CKIT_DEFINE_JSON(CountedAccesses, address, counters, lds_patterns)
CKIT_DEFINE_JSON(DispatchCounts, waves, executions, accesses)
CKIT_DEFINE_JSON(CountersRecord, version, kernel_number, kernel, workgroup_size, lds_bytes, frames, sites, counts)

namespace {

/// Replays the records of one kernel.
class KernelSum {
public:
    explicit KernelSum(Kernel kernel) { sum_.kernel = std::move(kernel); }

    void add_record(CountersRecord record) {
        sum_.workgroup_size = std::max(sum_.workgroup_size, record.workgroup_size);
        sum_.lds_bytes = std::max(sum_.lds_bytes, record.lds_bytes);
        add_sites(record);
        if (record.counts) {
            settle();
            latest_ = std::move(*record.counts);
        }
        ++repeats_;
    }

    KernelCounters finish() {
        settle();
        return std::move(sum_);
    }

private:
    void add_sites(CountersRecord& record) {
        for (CountedSite& site : record.sites) {
            for (unsigned& frame : site.frames) {
                frame += sum_.frames.size();
            }
            sum_.instructions[site.address] = {std::move(site.text), std::move(site.frames)};
            per_execution_[site.address] = std::move(site.per_execution);
        }
        sum_.frames.insert(sum_.frames.end(), record.frames.begin(), record.frames.end());
    }

    /// Adds the latest counts, once for each dispatch that had them.
    void settle() {
        sum_.dispatches += repeats_;
        sum_.waves += latest_.waves * repeats_;
        for (const auto& [address, executions, lanes] : latest_.executions) {
            Counters& counters = sum_.instructions[address].counters;
            add(counters, per_execution_[address], static_cast<double>(executions * repeats_));
            if (lanes != 0) {
                counters["SIM_VALU_ACTIVE_LANES"] += static_cast<double>(lanes * repeats_);
            }
        }
        for (const CountedAccesses& accesses : latest_.accesses) {
            InstructionCounters& instruction = sum_.instructions[accesses.address];
            add(instruction.counters, accesses.counters, static_cast<double>(repeats_));
            for (const LdsPattern& pattern : accesses.lds_patterns) {
                instruction.lds_patterns.push_back({pattern.addresses, pattern.active, pattern.count * repeats_});
            }
        }
        repeats_ = 0;
    }

    KernelCounters sum_;
    std::map<std::uint64_t, Counters> per_execution_;
    DispatchCounts latest_;
    std::uint64_t repeats_ = 0;
};

} // namespace

void add(Counters& sum, const Counters& more, double times) {
    for (const auto& [name, value] : more) {
        sum[name] += value * times;
    }
}

double value_of(const Counters& counters, std::string_view name) {
    const auto found = counters.find(name);
    return found == counters.end() ? 0 : found->second;
}

std::vector<KernelCounters> sum_counters(const std::vector<Json>& records) {
    std::vector<KernelSum> sums;
    std::map<std::uint64_t, std::size_t> place_of_number; // a later process takes the numbers over
    for (const Json& json : records) {
        if (const int version = json.value("version", 0); version != counters_format_version) {
            throw Error(Status::environment,
                        fmt::format("the simulator wrote counters in format {}, but this ckit reads format {}", version,
                                    counters_format_version),
                        "install the same release of ckit here and on the host that runs the program");
        }
        auto record = json.get<CountersRecord>();
        if (record.kernel) {
            place_of_number[record.kernel_number] = sums.size();
            sums.emplace_back(*record.kernel);
        }
        KernelSum& sum = sums[place_of_number.at(record.kernel_number)];
        sum.add_record(std::move(record));
    }
    std::vector<KernelCounters> kernels;
    kernels.reserve(sums.size());
    for (KernelSum& sum : sums) {
        kernels.push_back(sum.finish());
    }
    return kernels;
}

} // namespace ckit::report
