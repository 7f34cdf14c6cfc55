#pragma once

#include "support/process.hpp"

#include <condition_variable>
#include <mutex>

namespace ckit::host {

/// Sleeps. A stop request cuts it short with Status::interrupted.
inline void pause_for(Seconds time, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock guard(mutex);
    std::condition_variable_any().wait_for(guard, stop, time, [] { return false; });
    throw_if_stopped(stop);
}

} // namespace ckit::host
