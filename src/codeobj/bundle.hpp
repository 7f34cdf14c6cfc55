// Finds the code objects in what the compiler and linker make.
//
// A bundle is "__CLANG_OFFLOAD_BUNDLE__", a table, and one ELF image per GPU target. A compressed bundle is "CCOB", a
// header, and a bundle in zlib or zstd. A program, library or object file keeps one bundle per source file in its
// .hip_fatbin section. The formats are in clang's "Clang Offload Bundler".
#pragma once

#include "codeobj/code_object.hpp"
#include "support/files.hpp"

namespace ckit::codeobj {

struct Image {
    std::string target; ///< the processor without features
    SharedBytes elf;
};

/// The images of a bundle, a compressed bundle or a lone AMDGPU ELF image. Bytes after its end are ignored.
std::vector<Image> unbundle(const SharedBytes& bytes, const std::string& origin);

/// The images of any of those, or of a program, shared library, object file or static library.
std::vector<Image> read_images(const Path& file);

/// The length of the bundle or ELF image at `start` by its own headers, since HIP passes them without one. Reads no
/// more than `readable`.
std::size_t container_size(std::string_view readable, const std::string& origin);

/// Whether code built for `target` runs on `gpu`: it is that processor, or its generic family.
bool runs_on(std::string_view target, std::string_view gpu);

} // namespace ckit::codeobj
