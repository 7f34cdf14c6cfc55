// What the readers of this folder share: LLVM's ELF types, and its errors turned into ours.
#pragma once

#include "support/error.hpp"

#include <llvm/Object/ELF.h>

namespace ckit::codeobj {

using ElfFile = llvm::object::ELF64LEFile;

[[noreturn]] void throw_corrupt(const std::string& origin, std::string_view detail);

template <typename T>
T checked(llvm::Expected<T> result, const std::string& origin) {
    if (!result) {
        throw_corrupt(origin, llvm::toString(result.takeError()));
    }
    return std::forward<T>(*result);
}

/// `size` bytes from `offset`. `what` names them in the error where they lie past the end.
std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size, std::string_view what,
                       const std::string& origin);

bool is_elf(std::string_view bytes);

/// Checks that the bytes start as a 64-bit little-endian ELF file.
ElfFile open_elf(std::string_view bytes, const std::string& origin);

/// The processor that an AMDGPU image's header names.
std::string elf_target(const ElfFile& elf);

} // namespace ckit::codeobj
