#pragma once

#include "report/records.hpp"

#include <span>

namespace ckit::report {

/// The innermost step of an inlined call chain that is not in the compiler's, HIP's or CK's plumbing: every load of a
/// ck_tile kernel ends in the same line of amd_buffer_addressing.hpp, which tells nobody anything. Null if no step
/// has a line.
const Frame* own_frame(std::span<const Frame> frames);

} // namespace ckit::report
