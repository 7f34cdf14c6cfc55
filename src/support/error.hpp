#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace ckit {

/// The exit statuses of the command contract.
enum class Status { success = 0, failed = 1, usage = 2, environment = 3, interrupted = 130 };

/// The one error type: what went wrong, and what the user can do about it.
class Error : public std::runtime_error {
public:
    Error(Status status, const std::string& cause, std::string next_step)
        : std::runtime_error(cause), status_(status), next_step_(std::move(next_step)) {}

    Status status() const { return status_; }
    std::string cause() const { return what(); }
    const std::string& next_step() const { return next_step_; }

private:
    Status status_;
    std::string next_step_;
};

} // namespace ckit
