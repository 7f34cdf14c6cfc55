#pragma once

#include <stop_token>
#include <thread>

namespace ckit::cli {

/// Turns SIGINT, SIGTERM and SIGHUP into a stop request, so that children are ended and locks released in order.
/// Work that does not notice the request within a few seconds is cut short. Make it before any other thread.
class StopOnSignal {
public:
    StopOnSignal();

    std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
};

} // namespace ckit::cli
