#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cxxabi.h>
#include <memory>
#include <numeric>
#include <random>

namespace ckit {
namespace {

template <typename Number>
std::optional<Number> parse_whole(std::string_view text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

} // namespace

std::string_view trim(std::string_view text) {
    constexpr std::string_view space = " \t\r\n\f\v";
    const auto first = text.find_first_not_of(space);
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string to_lower(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), [](unsigned char c) { return std::tolower(c); });
    return result;
}

std::string to_upper(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), [](unsigned char c) { return std::toupper(c); });
    return result;
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool contains(const Strings& list, std::string_view item) {
    return std::ranges::find(list, item) != list.end();
}

void append(Strings& list, const Strings& more) {
    list.insert(list.end(), more.begin(), more.end());
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (auto at = text.find(from); !from.empty() && at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::string join(const Strings& parts, std::string_view separator) {
    return fmt::to_string(fmt::join(parts, separator));
}

Strings split(std::string_view text, std::string_view separators) {
    Strings parts;
    for (auto start = text.find_first_not_of(separators); start != std::string_view::npos;) {
        const auto end = text.find_first_of(separators, start);
        parts.emplace_back(text.substr(start, end - start));
        start = text.find_first_not_of(separators, end);
    }
    return parts;
}

std::vector<std::string_view> split_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        const auto end = std::min(text.find('\n'), text.size());
        auto line = text.substr(0, end);
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        lines.push_back(line);
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return lines;
}

std::string each_line(const Strings& lines, std::string_view prefix) {
    std::string text;
    for (const auto& line : lines) {
        text.append(prefix).append(line).push_back('\n');
    }
    return text;
}

std::string with_line_end(std::string text) {
    if (!text.empty() && !text.ends_with('\n')) {
        text += '\n';
    }
    return text;
}

std::string_view strip_bom(std::string_view text) {
    return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

std::string strip_colours(std::string_view text) {
    static const RE2 escape(R"(\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B))", RE2::Latin1);
    std::string result(text);
    if (contains(text, "\x1b")) {
        RE2::GlobalReplace(&result, escape, "");
    }
    return result;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
    return parse_whole<std::int64_t>(text);
}

std::optional<double> parse_number(std::string_view text) {
    return parse_whole<double>(text);
}

std::string with_commas(std::uint64_t value) {
    return fmt::to_string(fmt::group_digits(value));
}

std::string count_of(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::size_t character_start(std::string_view text, std::size_t at) {
    while (at > 0 && at < text.size() && (static_cast<unsigned char>(text[at]) & 0xc0) == 0x80) {
        --at;
    }
    return at;
}

std::string cut_middle(std::string_view text, std::size_t limit) {
    if (text.size() <= limit) {
        return std::string(text);
    }
    const auto head = character_start(text, limit / 2);
    const auto tail = character_start(text, text.size() - limit / 2);
    return fmt::format("{}\n[... {} left out ...]\n{}", text.substr(0, head), count_of(tail - head, "byte"),
                       text.substr(tail));
}

std::string shell_quote(std::string_view word) {
    const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
        return std::isalnum(c) != 0 || std::string_view("_-./:,+@%=").find(c) != std::string_view::npos;
    });
    return plain ? std::string(word) : "'" + replace_all(word, "'", R"('\'')") + "'";
}

std::string shell_join(const Strings& words) {
    Strings quoted;
    std::ranges::transform(words, std::back_inserter(quoted), shell_quote);
    // A first word such as A=b would be read as an assignment.
    if (!words.empty() && quoted[0] == words[0] && contains(words[0], "=") && !words[0].starts_with('-')) {
        quoted[0] = "'" + words[0] + "'";
    }
    return join(quoted, " ");
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1);
    std::vector<std::size_t> last(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older.swap(last);
        last.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
    }
    return row.back();
}

Strings nearest(std::string_view word, const Strings& candidates, std::size_t count) {
    const auto wanted = to_lower(word);
    const auto limit = std::max<std::size_t>(2, wanted.size() / 3);
    std::vector<std::pair<std::size_t, std::string>> ranked;
    for (const auto& candidate : candidates) {
        if (candidate.size() + limit < wanted.size() || wanted.size() + limit < candidate.size()) {
            continue;
        }
        if (const auto distance = edit_distance(wanted, to_lower(candidate)); distance <= limit) {
            ranked.emplace_back(distance, candidate);
        }
    }
    std::ranges::sort(ranked);
    Strings result;
    for (auto& [distance, candidate] : ranked) {
        if (result.size() < count && !contains(result, candidate)) {
            result.push_back(std::move(candidate));
        }
    }
    return result;
}

std::string short_hash(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char byte : text) {
        hash = (hash ^ byte) * 0x100000001b3;
    }
    return fmt::format("{:016x}", hash);
}

std::string random_serial(int digits) {
    std::random_device device;
    return fmt::format("{:08x}{:08x}", device(), device()).substr(0, digits);
}

std::string demangle(std::string_view name) {
    if (!name.starts_with("_Z")) {
        return std::string(name);
    }
    // The demangler of GCC 12 knows neither _Float16 nor __bf16. Builtin types take no part in substitutions, so
    // two that kernels never use can stand in for them.
    const auto mangled = replace_all(replace_all(name, "DF16_", "Dh"), "DF16b", "Df");
    const std::unique_ptr<char, decltype(&std::free)> plain(
        abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
    if (!plain) {
        return std::string(name);
    }
    std::string text = plain.get();
    static const RE2 half(R"(\bhalf\b)");
    if (contains(name, "DF16_")) {
        RE2::GlobalReplace(&text, half, "_Float16");
    }
    return replace_all(text, "decimal32", "__bf16");
}

} // namespace ckit
