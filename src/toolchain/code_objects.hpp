// Questions about compiled kernels, answered by the helper program ckit-codeobj so that ckit itself needs no LLVM.
// The helper is part of this installation: `host` is the local one, and `file` is a program, library, object file,
// bundle or code object on this machine. Each throws Error, with what to install where the helper was not built.
#pragma once

#include "host/host.hpp"
#include "report/kernel.hpp"

namespace ckit::toolchain {

bool has_code_object_helper();

/// The kernels of every GPU target in the file.
std::vector<report::Kernel> read_kernels(host::Host& host, const Path& file);

/// The instructions of one of the kernels that `read_kernels` gave.
report::Listing read_listing(host::Host& host, const Path& file, const report::Kernel& kernel);

/// The mnemonics of these GPU targets by LLVM's tables. Targets that LLVM does not know are left out.
report::Mnemonics read_mnemonics(host::Host& host, const Strings& targets);

} // namespace ckit::toolchain
