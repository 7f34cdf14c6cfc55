// Two profiles become one in two ways: separate processes did separate work, which adds up, but separate passes saw the
// same work again, so each figure is taken once.
#pragma once

#include "profile/profile.hpp"

namespace ckit::profile {

void add_process(Profile& sum, Profile more);

/// Takes from `pass` only the kernels and figures that `sum` lacks.
void add_pass(Profile& sum, Profile pass);

} // namespace ckit::profile
