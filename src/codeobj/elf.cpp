#include "codeobj/elf.hpp"

#include <fmt/format.h>

#include <map>

namespace ckit::codeobj {

void throw_corrupt(const std::string& origin, std::string_view detail) {
    throw Error(Status::failed, fmt::format("the GPU code in {} is truncated or corrupt: {}", origin, detail),
                "build or copy the file again");
}

std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size, std::string_view what,
                       const std::string& origin) {
    if (offset > bytes.size() || size > bytes.size() - offset) {
        throw_corrupt(origin, fmt::format("{} needs {} bytes from byte {}, and there are {} in all", what, size, offset,
                                          bytes.size()));
    }
    return bytes.substr(offset, size);
}

bool is_elf(std::string_view bytes) {
    return bytes.starts_with(llvm::ELF::ElfMagic);
}

ElfFile open_elf(std::string_view bytes, const std::string& origin) {
    const auto header = slice(bytes, 0, sizeof(ElfFile::Elf_Ehdr), "the ELF header", origin);
    if (!is_elf(header) || header[llvm::ELF::EI_CLASS] != llvm::ELF::ELFCLASS64 ||
        header[llvm::ELF::EI_DATA] != llvm::ELF::ELFDATA2LSB) {
        throw_corrupt(origin, "it is not a 64-bit little-endian ELF image");
    }
    return checked(ElfFile::create(bytes), origin);
}

std::string elf_target(const ElfFile& elf) {
    // LLVM's own look-up is undefined for a number that it does not know, and users have newer compilers than ours.
    static const std::map<unsigned, std::string_view> names = {
        {0x2a, "gfx803"},          {0x2c, "gfx900"},          {0x2d, "gfx902"},        {0x2e, "gfx904"},
        {0x2f, "gfx906"},          {0x30, "gfx908"},          {0x31, "gfx909"},        {0x32, "gfx90c"},
        {0x33, "gfx1010"},         {0x34, "gfx1011"},         {0x35, "gfx1012"},       {0x36, "gfx1030"},
        {0x37, "gfx1031"},         {0x38, "gfx1032"},         {0x39, "gfx1033"},       {0x3d, "gfx1035"},
        {0x3e, "gfx1034"},         {0x3f, "gfx90a"},          {0x40, "gfx940"},        {0x41, "gfx1100"},
        {0x42, "gfx1013"},         {0x43, "gfx1150"},         {0x44, "gfx1103"},       {0x45, "gfx1036"},
        {0x46, "gfx1101"},         {0x47, "gfx1102"},         {0x48, "gfx1200"},       {0x49, "gfx1250"},
        {0x4a, "gfx1151"},         {0x4b, "gfx941"},          {0x4c, "gfx942"},        {0x4e, "gfx1201"},
        {0x4f, "gfx950"},          {0x51, "gfx9-generic"},    {0x55, "gfx1152"},       {0x58, "gfx1153"},
        {0x52, "gfx10-1-generic"}, {0x53, "gfx10-3-generic"}, {0x54, "gfx11-generic"}, {0x59, "gfx12-generic"},
        {0x5a, "gfx1251"},         {0x5f, "gfx9-4-generic"},
    };
    const unsigned machine = elf.getHeader().e_flags & llvm::ELF::EF_AMDGPU_MACH;
    const auto found = names.find(machine);
    return found != names.end() ? std::string(found->second) : fmt::format("unknown-{:#x}", machine);
}

} // namespace ckit::codeobj
