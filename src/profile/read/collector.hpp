// Sums up the dispatches of one file as they stream by. Its memory grows with kernels and counters, not with
// dispatches.
#pragma once

#include "profile/profile.hpp"

#include <unordered_map>

namespace ckit::profile {

struct TextHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};

template <typename T>
using TextMap = std::unordered_map<std::string, T, TextHash, std::equal_to<>>;

/// The value under `key`, which is added if need be. A key that is there costs no copy.
template <typename T>
T& entry(TextMap<T>& map, std::string_view key) {
    const auto found = map.find(key);
    return found != map.end() ? found->second : map[std::string(key)];
}

struct CounterTally {
    double sum = 0;
    std::uint64_t dispatches = 0;
    std::optional<std::uint64_t> last_dispatch;

    /// Several values in a row for one dispatch are the instances of the counter.
    void add(std::uint64_t dispatch, double value);
};

struct KernelTally {
    std::uint64_t dispatches = 0;
    Timing time;
    double workgroups = 0;
    std::optional<Resources> resources;
    TextMap<CounterTally> counters;
    std::map<std::uint64_t, Instruction> instructions; ///< by address

    /// Each figure is left out where the file lacks it.
    void add_dispatch(std::optional<double> nanoseconds, double grid_threads, double workgroup_threads);
};

Kernel to_kernel(std::string_view raw_name, KernelTally& tally);

struct Collector {
    Profile profile;              ///< for what is not summed: the device and the notices
    TextMap<KernelTally> kernels; ///< by the name in the file
    TextMap<Timing> activities;

    Profile finish();
};

/// Demangled, and without the ".kd" that profilers append in three ways.
std::string kernel_name(std::string_view raw);

} // namespace ckit::profile
