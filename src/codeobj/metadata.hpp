// The NT_AMDGPU_METADATA notes of a code object, version 3 and later: MessagePack.
#pragma once

#include "codeobj/elf.hpp"
#include "codeobj/kernel.hpp"

namespace ckit::codeobj {

struct Metadata {
    /// Without their addresses and descriptors, which are in the symbol table and the image.
    std::vector<Kernel> kernels;
    std::vector<std::string> printf_formats;
};

Metadata read_metadata(const ElfFile& elf, const std::string& origin);

} // namespace ckit::codeobj
