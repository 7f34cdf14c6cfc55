// What the digests of two builds' surveys tell.
#pragma once

#include "debug/debuggee.hpp"

namespace ckit::debug {

/// A buffer, and the launch after which it is compared in each build.
struct Moment {
    unsigned buffer = 0;
    std::uint64_t good_launch = 0;
    std::uint64_t bad_launch = 0;
};

/// Builds with as many launches are compared after each, and others by what they leave in the end. Throws Error where
/// their buffers do not correspond.
std::optional<Moment> first_difference(const Reply& good, const Reply& bad);

/// After the last launch that changes the buffer. Throws Error if it is not the same size in both.
Moment final_moment(const Reply& good, const Reply& bad, unsigned buffer);

bool ends_differently(const Reply& good, const Reply& bad, const Moment& moment);

/// The last launch that changes the buffer, or else the last during which it exists, or else 0.
std::uint64_t last_change(const Reply& survey, unsigned buffer);

/// Whether the host copies from the buffer after a launch.
bool is_read_back(const Reply& survey, unsigned buffer);

/// The buffers that kernels change, those that the host reads first.
std::vector<unsigned> outputs_of(const Reply& survey);

/// Says so if the hosts give the builds different data. Throws Error if that comes from a seed that changes.
std::optional<std::string> compare_inputs(Debuggee& good, const Reply& good_survey, const Reply& bad_survey);

/// Throws Error if the launch leaves the buffer otherwise in a second run, since a seed then decides it.
void require_repeatable(const Launch& first, const Launch& second, unsigned buffer);

} // namespace ckit::debug
