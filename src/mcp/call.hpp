#pragma once

#include "mcp/tools.hpp"

#include <atomic>

namespace ckit::mcp {

/// One running tool call. A long operation runs as a job, so that it can outlive a client that stops waiting.
class Call {
public:
    using Report = std::function<void(const std::string& message)>;

    ops::Outcome run(const Tool& tool, Json arguments, const Report& report);

    /// Ends the work and all its processes.
    void cancel() { stop_.request_stop(); }

    /// The client's time is up: a job goes on, and job_list finds it. Other work ends.
    void abandon() {
        is_abandoned_ = true;
        cancel();
    }

    bool is_cancelled() const { return stop_.stop_requested(); }

private:
    ops::Outcome run_as_job(const ops::Operation& operation, const Json& arguments, const Report& report);

    std::stop_source stop_;
    std::atomic<bool> is_abandoned_ = false;
};

} // namespace ckit::mcp
