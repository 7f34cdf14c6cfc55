// Reads the records of a run's processes, and tells in which test each finding arose.
//
// A process's records start with {"process": {"directory", "commands"}}: its own command line, then those of its
// ancestors in the run.
// Under pytest, {"test": NAME} goes before the first record of each test.
#pragma once

#include "report/records.hpp"
#include "runner/ctest.hpp"

namespace ckit::runner {

/// The findings and faults of one test on one GPU.
struct Origin {
    std::string gpu;
    std::string test; ///< empty for the program that was started, where it is no test
    report::Records records;
};

/// `started` is the command line of the run, and `tests` are those that it may have started, if it is ctest.
std::vector<Origin> origins_of(std::string_view records, const Strings& started, const std::vector<Test>& tests);

} // namespace ckit::runner
