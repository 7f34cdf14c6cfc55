#include "profile/read/table.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

namespace ckit::profile {
namespace {

constexpr std::size_t first_buffer_bytes = 1 << 18;

std::string column_key(std::string_view name) {
    std::string key = to_lower(name);
    std::erase_if(key, [](char c) { return c == '_' || c == ' '; });
    return key;
}

char* find_byte(char* from, char* end, char byte) {
    auto* found = static_cast<char*>(std::memchr(from, byte, end - from));
    return found ? found : end;
}

std::string_view without_spaces(const char* from, const char* end) {
    while (from != end && *from == ' ') {
        ++from;
    }
    while (from != end && end[-1] == ' ') {
        --end;
    }
    return {from, end};
}

/// Undoubles quotes in place. Returns the end of the text, and moves `at` past the closing quote. Null without one.
char* unquote(char*& at, char* end) {
    char* to = at;
    while (true) {
        char* quote = find_byte(at, end, '"');
        if (quote == end) {
            return nullptr;
        }
        to = to == at ? quote : std::copy(at, quote, to);
        at = quote + 1;
        if (at == end || *at != '"') {
            return to;
        }
        *to++ = *at++;
    }
}

/// Timestamps have more digits than a double keeps, so the whole part is read apart from the fraction.
std::optional<long double> plain_number(std::string_view text) {
    std::uint64_t whole = 0;
    const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
    const std::string_view fraction(rest, text.data() + text.size());
    if (error == std::errc() && (fraction.empty() || fraction == ".000000")) {
        return whole;
    }
    const bool has_exponent = fraction.find_first_of("eE") != std::string_view::npos;
    const bool in_parts = error == std::errc() && fraction.starts_with('.') && !has_exponent;
    const auto value = parse_number(in_parts ? fraction : text);
    if (!value || !std::isfinite(*value)) {
        return std::nullopt;
    }
    return in_parts ? static_cast<long double>(whole) + *value : *value;
}

bool is_missing(std::string_view text) {
    constexpr std::array words{"nan", "-nan", "inf", "n/a", "#n/a", "na", "null", "none", "-"};
    return std::ranges::find(words, to_lower(text)) != words.end();
}

/// Whether the first cell makes its row a comment, a code fence or a spreadsheet's totals.
bool is_remark(std::string_view cell) {
    constexpr std::array<std::string_view, 4> totals{"Total", "TOTAL", "Grand Total", "Sum"};
    return cell.starts_with('#') || cell.starts_with("```") || std::ranges::find(totals, cell) != totals.end();
}

} // namespace

Table::Table(const Path& path, const std::function<bool(const Table&)>& is_header)
    : input_(path), buffer_(first_buffer_bytes) {
    refill();
    const std::string_view head(buffer_.data(), end_);
    if (contains(head, std::string_view("\0", 1))) {
        throw UnknownFormat(path, "it is not UTF-8 text");
    }
    start_ = head.size() - strip_bom(head).size();
    line_end_ = contains(head, "\r") && !contains(head, "\n") ? '\r' : '\n';
    while (line_ < max_title_lines && read_line()) {
        if (std::ranges::any_of(std::string_view(",;\t|"), [&](char each) { return try_header(each, is_header); })) {
            truncated_ = unterminated_;
            return;
        }
    }
    throw UnknownFormat(path,
                        line_ == 0 ? "it is empty" : "no row is a header with the columns of one, such as Kernel_Name");
}

bool Table::try_header(char separator, const std::function<bool(const Table&)>& is_header) {
    std::string copy(row_.begin(), row_.end());
    separator_ = separator;
    split(copy);
    header_.assign(cells_.begin(), cells_.end());
    while (!header_.empty() && header_.back().empty()) {
        header_.pop_back();
    }
    cells_.clear();
    columns_.clear();
    for (std::size_t i = 0; i < header_.size(); ++i) {
        columns_.emplace(column_key(header_[i]), i);
    }
    return is_header(*this);
}

Column Table::find(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
        if (const auto found = columns_.find(column_key(name)); found != columns_.end()) {
            return found->second;
        }
    }
    return std::nullopt;
}

bool Table::refill() {
    std::memmove(buffer_.data(), buffer_.data() + start_, end_ - start_);
    end_ -= std::exchange(start_, 0);
    if (end_ >= max_row_bytes) {
        throw UnknownFormat(path(), fmt::format("line {} is longer than {} MB", line_ + 1, max_row_bytes >> 20));
    }
    if (end_ == buffer_.size()) {
        buffer_.resize(2 * end_);
    }
    const std::size_t count = input_.read(std::span(buffer_).subspan(end_));
    end_ += count;
    return count != 0;
}

bool Table::read_line() {
    std::size_t length = 0;
    do {
        char* first = buffer_.data() + start_;
        length = find_byte(first + length, buffer_.data() + end_, line_end_) - first;
        unterminated_ = start_ + length == end_;
    } while (unterminated_ && refill());
    if (unterminated_ && length == 0) {
        return false;
    }
    row_ = {buffer_.data() + start_, length};
    start_ += unterminated_ ? length : length + 1;
    while (!row_.empty() && row_.back() == '\r') {
        row_ = row_.first(row_.size() - 1);
    }
    ++line_;
    return true;
}

bool Table::split(std::span<char> line) {
    cells_.clear();
    char* const end = line.data() + line.size();
    for (char* at = line.data();; ++at) {
        while (at != end && *at == ' ') {
            ++at;
        }
        char* first = at;
        char* last = nullptr;
        if (at != end && *at == '"') {
            first = ++at;
            if (last = unquote(at, end); !last) {
                return false;
            }
        }
        at = std::find(at, end, separator_);
        cells_.push_back(without_spaces(first, last ? last : at));
        if (at == end) {
            return true;
        }
    }
}

bool Table::next() {
    while (read_line()) {
        const bool closed = split(row_);
        const bool whole = closed && cells_.size() >= header_.size();
        const bool blank = closed && std::ranges::all_of(cells_, &std::string_view::empty);
        const bool remark = !cells_.empty() && is_remark(cells_.front());
        if (whole && !blank && !remark && !std::equal(header_.begin(), header_.end(), cells_.begin())) {
            if (!std::all_of(cells_.begin() + header_.size(), cells_.end(), std::mem_fn(&std::string_view::empty))) {
                throw error(fmt::format("has {} cells under a header of {}", cells_.size(), header_.size()),
                            "put quotes around cells that hold the separator");
            }
            return true;
        }
        if (whole || blank || remark) {
            continue;
        }
        const Error broken = error("is truncated or is not a row of the table", "remove that line, or profile again");
        while (read_line()) {
            if (!trim({row_.data(), row_.size()}).empty()) {
                throw Error(broken);
            }
        }
        truncated_ = true;
    }
    return false;
}

std::optional<long double> Table::number(Column column) const {
    const std::string_view cell = text(column);
    if (cell.empty()) {
        return std::nullopt;
    }
    const bool may_group_thousands = separator_ != ',' && cell.size() > 4 && cell[cell.size() - 4] == '.';
    if (const auto value = may_group_thousands ? std::nullopt : plain_number(cell)) {
        return value;
    }
    return is_missing(cell) ? std::nullopt : std::optional(localized_number(*column));
}

long double Table::localized_number(std::size_t column) const {
    static const RE2 spacing("[ '\u00a0\u202f\u2019]");
    static const RE2 one_mark(R"([1-9]\d{0,2}[.,]\d{3})");
    static const RE2 comma_groups(R"([1-9]\d{0,2}(,\d{3})+(\.\d*)?)");
    static const RE2 point_groups(R"([1-9]\d{0,2}(\.\d{3})+(,\d*)?)");

    std::string digits(cells_[column]);
    RE2::GlobalReplace(&digits, spacing, "");
    if (separator_ != ',' && RE2::FullMatch(digits, one_mark)) {
        throw error(fmt::format("has '{}' as {}, where the mark may group thousands or start a fraction", digits,
                                header_[column]),
                    "save the file again without thousands separators, or with commas between its cells");
    }
    if (RE2::FullMatch(digits, comma_groups)) {
        std::erase(digits, ',');
    } else if (RE2::FullMatch(digits, point_groups)) {
        std::erase(digits, '.');
    }
    std::ranges::replace(digits, ',', '.');
    if (const auto value = plain_number(digits)) {
        return *value;
    }
    throw error(fmt::format("has '{}' as {}, which is not a number", cut_middle(cells_[column], 60), header_[column]),
                "correct the cell; if the file is truncated there, remove the line");
}

bool Table::is_rounded(Column column) const {
    constexpr std::size_t digits_of_a_double = 15;
    return text(column).find('E') <= digits_of_a_double;
}

Error Table::error(std::string_view what, std::string next_step) const {
    return {Status::usage, fmt::format("line {} of {} {}", line_, path().string(), what), std::move(next_step)};
}

} // namespace ckit::profile
