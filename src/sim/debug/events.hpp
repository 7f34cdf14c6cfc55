// The lists by which `debug diff` compares one workgroup of two builds.
#pragma once

#include "report/wave_access.hpp"
#include "sim/debug/recording.hpp"

namespace ckit::sim::debug {

/// Of Task::events: each thread's stores to LDS and to buffers, and its part of each matrix operand. Last comes
/// one Action::lds_load for each thread, whose `byte` is a digest of all that it read from LDS.
std::vector<Event> list_events(Recording& recording, const Buffers& buffers);

std::vector<WaveAccess> list_accesses(Recording& recording, const Buffers& buffers);

/// Of Task::slice, with the conditions of all the thread's branches. The low half of a pointer is given as its buffer
/// and byte, with no data, and a condition's `byte` is a digest of what it compares.
std::vector<Event> list_slice(Recording& recording, const Buffers& buffers, const Origin& origin, std::string& type);

} // namespace ckit::sim::debug
