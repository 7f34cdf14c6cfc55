// Streams and events. Work is done in the call that submits it, which is one of the orders that a GPU may choose. So
// every stream is always idle, and an event is the time at which it was recorded.
#pragma once

#include "hip/handles.hpp"

#include <chrono>
#include <optional>

namespace ckit::hip {

struct Stream {
    unsigned flags = 0;
    int priority = 0;
};

struct Event {
    unsigned flags = 0;
    std::optional<std::chrono::steady_clock::time_point> time;
};

/// Refuses a handle that is neither a live stream nor one of the default streams.
Stream require_stream(Handle stream);

void record_event(Handle event);

} // namespace ckit::hip
