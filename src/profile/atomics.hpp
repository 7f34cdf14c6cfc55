// The timing model does not see atomics queue at one address. This finds the kernels in which that may matter.
#pragma once

#include "profile/profile.hpp"

namespace ckit::profile {

/// Of the lines whose global atomics go to few addresses, the one with the most. Null if none has a thousand in a
/// dispatch. A wide atomic on neighbouring elements, as in a split K, is not meant.
const Line* crowded_atomics(const Kernel& kernel);

std::string warning_of_atomics(const Line& line);

} // namespace ckit::profile
