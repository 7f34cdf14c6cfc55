// What the simulator counted. It writes one record per dispatch, so that a crash loses none that ended. Records stay
// small because they build on earlier ones of the same kernel: an instruction is described only when it first runs,
// and a dispatch that counted the same as the one before it, as in a timing loop, only says so.
#pragma once

#include "report/kernel.hpp"

namespace ckit::report {

inline constexpr int counters_format_version = 1;

/// Values by rocprofv3's names. Those that only the simulator has start with SIM_.
using Counters = std::map<std::string, double, std::less<>>;

/// Adds `times` each of `more`.
void add(Counters& sum, const Counters& more, double times = 1);

/// 0 where there is no such counter.
double value_of(const Counters& counters, std::string_view name);

/// The addresses that the lanes of a wave gave one LDS instruction, and how often a wave did so.
struct LdsPattern {
    std::array<std::uint32_t, 64> addresses{}; ///< 0 for inactive lanes
    std::uint64_t active = 0;
    std::uint64_t count = 0;

    bool operator==(const LdsPattern&) const = default;
};
CKIT_DECLARE_JSON(LdsPattern);

/// The first sight of an instruction.
struct CountedSite {
    std::uint64_t address = 0;
    std::string text;
    std::vector<unsigned> frames; ///< innermost first, as indexes of the record's `frames`
    Counters per_execution;
};
CKIT_DECLARE_JSON(CountedSite);

/// The counts of a memory instruction that depend on its addresses.
struct CountedAccesses {
    std::uint64_t address = 0;
    Counters counters;
    std::vector<LdsPattern> lds_patterns; ///< a sample, where there are too many

    bool operator==(const CountedAccesses&) const = default;
};
CKIT_DECLARE_JSON(CountedAccesses);

struct DispatchCounts {
    std::uint64_t waves = 0;
    std::vector<std::array<std::uint64_t, 3>> executions; ///< address, executions, and active lanes of VALU work
    std::vector<CountedAccesses> accesses;

    bool operator==(const DispatchCounts&) const = default;
};
CKIT_DECLARE_JSON(DispatchCounts);

struct CountersRecord {
    int version = counters_format_version;
    std::uint64_t kernel_number = 0; ///< tells the kernels of one process apart
    std::optional<Kernel> kernel;    ///< in its first record only
    unsigned workgroup_size = 0;
    unsigned lds_bytes = 0; ///< static and dynamic
    std::vector<Frame> frames;
    std::vector<CountedSite> sites;
    std::optional<DispatchCounts> counts; ///< nothing: the same as in the kernel's record before this
};
CKIT_DECLARE_JSON(CountersRecord);

struct InstructionCounters {
    std::string text;
    std::vector<unsigned> frames; ///< as indexes of the kernel's `frames`
    Counters counters;
    std::vector<LdsPattern> lds_patterns;
};

/// The sum over all dispatches of a kernel in one process.
struct KernelCounters {
    Kernel kernel;
    std::uint64_t dispatches = 0;
    std::uint64_t waves = 0;
    unsigned workgroup_size = 0; ///< the largest of its dispatches, like `lds_bytes`
    unsigned lds_bytes = 0;
    std::vector<Frame> frames;
    std::map<std::uint64_t, InstructionCounters> instructions; ///< by address
};

/// `records` are those of Records::counters, in their order. Throws Error for another version of the format.
std::vector<KernelCounters> sum_counters(const std::vector<Json>& records);

} // namespace ckit::report
