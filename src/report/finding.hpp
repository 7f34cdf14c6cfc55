// What the checkers found. A finding is written as soon as it is first seen, so that it survives a crash or a timeout,
// and again whenever it changes: the last record of an `id` holds.
#pragma once

#include "report/records.hpp"

namespace ckit::report {

struct Finding {
    std::string kind;
    std::string kernel; ///< demangled
    std::string file;   ///< of the chain's own_frame; empty without line tables
    int line = 0;
    std::string message;
    std::string advice;
    std::uint64_t address = 0; ///< of the instruction, in its code object
    std::vector<Frame> chain;  ///< innermost first

    /// The other access of a race, the load of a missing wait or of uninitialized data, the store of a NaN.
    std::string other_file;
    int other_line = 0;
    std::vector<Frame> other_chain;

    std::uint64_t count = 1;
    std::array<unsigned, 3> workgroup{}; ///< where it was first seen

    std::string id;
    bool withdrawn = false; ///< a NaN that was stored, and masked before it reached the host
};
CKIT_DECLARE_JSON(Finding);

/// A run's findings, causes before their effects. A deadlock is one of them.
std::vector<Finding> findings_of(const Records& records);

/// Ends with a newline.
std::string to_text(const Finding& finding);

} // namespace ckit::report
