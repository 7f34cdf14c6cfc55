#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ckit {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool contains(const Strings& list, std::string_view item);
void append(Strings& list, const Strings& more);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string join(const Strings& parts, std::string_view separator);

/// Splits at any of the separator characters, and drops empty parts.
Strings split(std::string_view text, std::string_view separators = " \t\r\n");

/// The lines without their LF or CRLF, empty ones included. The views point into `text`.
std::vector<std::string_view> split_lines(std::string_view text);

/// Each of the lines after the prefix, and with a line end.
std::string each_line(const Strings& lines, std::string_view prefix);

/// The text with a line end, unless it is empty or has one.
std::string with_line_end(std::string text);

std::string_view strip_bom(std::string_view text);

/// Removes terminal escape sequences such as colours.
std::string strip_colours(std::string_view text);

/// The whole text as a number, or nothing.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_number(std::string_view text);

/// 3072 as "3,072".
std::string with_commas(std::uint64_t value);

/// "1 source", "2 sources".
std::string count_of(std::uint64_t count, std::string_view noun);

/// The nearest position at or before `at` that is not inside a UTF-8 sequence.
std::size_t character_start(std::string_view text, std::size_t at);

/// Keeps the start and the end of a text longer than `limit` bytes, and says how much was left out.
std::string cut_middle(std::string_view text, std::size_t limit);

/// Quotes for a POSIX shell, so that any bytes stay one word. Plain words stay as they are.
std::string shell_quote(std::string_view word);
std::string shell_join(const Strings& words);

/// Edits between two words; swapping neighbours counts as one.
std::size_t edit_distance(std::string_view a, std::string_view b);

/// Up to `count` of the candidates that are close to `word`, closest first, ignoring letter case.
Strings nearest(std::string_view word, const Strings& candidates, std::size_t count = 3);

/// 16 hex digits that are the same on every machine and release (FNV-1a). For naming things, not for security.
std::string short_hash(std::string_view text);

/// Up to 16 hex digits that no other call will come up with.
std::string random_serial(int digits);

/// The demangled name, or the name itself where it is not mangled.
std::string demangle(std::string_view name);

} // namespace ckit
