// What the config files and the sessions file share: a version, and errors that name the file and the line.
#pragma once

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <toml++/toml.h>

namespace ckit::host {

constexpr int toml_format_version = 1;

/// The file's text, which is empty where there is no such file.
std::string read_toml_text(const Path& path);

/// Refuses a version that this release does not know. A file with no version has the first.
toml::table parse_toml(std::string_view text, const Path& path);

/// An error at the line of `place`.
Error toml_error(const toml::source_region& place, const std::string& cause, std::string next_step);

void refuse_unknown_keys(const toml::table& table, const Strings& known);
std::optional<std::string> text_at(const toml::table& table, std::string_view key);
std::optional<int> count_at(const toml::table& table, std::string_view key);
Strings texts_at(const toml::table& table, std::string_view key);

} // namespace ckit::host
