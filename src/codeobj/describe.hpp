// The kernels of a file in the types of `report`.
#pragma once

#include "codeobj/code_object.hpp"
#include "report/kernel.hpp"
#include "support/files.hpp"

namespace ckit::codeobj {

report::Kernel describe(const CodeObject& object, const Kernel& kernel);

/// Of every target. A kernel that several sources instantiate stands once.
std::vector<report::Kernel> describe_kernels(const Path& file);

report::Listing list_kernel(const Path& file, std::string_view target, std::string_view symbol);

} // namespace ckit::codeobj
