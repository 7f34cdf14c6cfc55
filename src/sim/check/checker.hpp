// The checkers of `ckit check`, as one observer of a device. docs/check.md says what they report and what they allow.
#pragma once

#include "sim/observer.hpp"

namespace ckit::report {
struct Finding;
}

namespace ckit::sim::check {

/// `write` gets each finding when it is first seen, and again after a dispatch or a copy that changed it. Its calls
/// come from any thread, but never overlap.
std::shared_ptr<Observer> make_checker(std::function<void(const report::Finding&)> write);

} // namespace ckit::sim::check
