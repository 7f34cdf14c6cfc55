#pragma once

#include "host/host.hpp"

namespace ckit::host {

/// The files that a sync sends, each as "./PATH" with a stamp that changes whenever the file does.
using Manifest = std::map<std::string, std::string>;

/// Tracked and untracked files and links that git does not ignore, those of submodules and nested repositories too.
/// Ignore rules also hold outside a repository. Untracked CMake build folders are left out.
Manifest scan_working_tree(Host& local, const Path& root);

/// The stored form: a line with its version, then "STAMP PATH" for each file, all ended by NUL.
std::string manifest_text(const Manifest& manifest);
Manifest parse_manifest(std::string_view text);

/// The entries of a list in which each ends with NUL.
std::vector<std::string_view> nul_entries(std::string_view text);

/// The tree that holds `directory`: its repository, the outermost for a submodule; or else its top CMake project; or
/// else the folder itself.
Path project_root(const Path& directory);

} // namespace ckit::host
