// The simulated counters. While waves run, they only tally executions and addresses, instruction by instruction and
// with no lock. Names, classes and source lines are worked out once, when the dispatch ends.
#pragma once

#include "sim/observer.hpp"
#include "support/json.hpp"

namespace ckit::sim {

/// Calls `write` with a report::CountersRecord at the end of each dispatch.
std::shared_ptr<Observer> make_counters(std::function<void(const Json&)> write);

} // namespace ckit::sim
