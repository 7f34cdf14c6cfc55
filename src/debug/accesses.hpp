// How the addresses of one load or store differ between two builds, which tells what part of a window to look at.
#pragma once

#include "debug/window_history.hpp"
#include "report/wave_access.hpp"

#include <span>

namespace ckit::debug {

using report::debug::WaveAccess;
using Accesses = std::span<const WaveAccess>;

/// The one that an event of a load or store belongs to, or null.
const WaveAccess* access_of(Accesses accesses, const report::debug::Event& event, unsigned wave_size);

/// The other build's access that has as many of the same wave, memory and direction before it, or null.
const WaveAccess* counterpart_of(const WaveAccess& access, Accesses own, Accesses other);

/// Whether the wave has as many instructions of this memory and direction in both builds.
bool are_as_many(const WaveAccess& access, Accesses good, Accesses bad);

/// The first lane that is active in both, and goes to other places. One that is in range in both is preferred.
std::optional<unsigned> other_lane(const WaveAccess& good, const WaveAccess& bad);

struct Symptom {
    std::string text;
    std::vector<WindowPart> parts; ///< that can cause it, the likeliest first
};

/// Of two accesses that have an `other_lane`. Each list has its one, and the build's other accesses of that tensor.
Symptom symptom_of(const WaveAccess& good, Accesses all_good, const WaveAccess& bad, Accesses all_bad);

} // namespace ckit::debug
