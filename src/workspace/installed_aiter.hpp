// PyPI's amd-aiter is no checkout, as it has no op_tests, but it brings a whole CK.
#pragma once

#include "support/files.hpp"

namespace ckit::workspace {

/// That CK, where `directory` is in the package or is the site-packages that has it.
std::optional<Path> ck_of_installed_aiter(const Path& directory);

} // namespace ckit::workspace
