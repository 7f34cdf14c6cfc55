#include "triage/wrong_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace ckit::triage {
namespace {

constexpr std::size_t sample_limit = 256;

/// Some values of a broken region are right by chance, so a region counts as wrong from this share on.
constexpr double nearly_all = 0.85;

bool fills(std::int64_t count, std::int64_t region) {
    return count <= region && static_cast<double>(count) >= nearly_all * static_cast<double>(region);
}

bool close(double a, double b, double tolerance) {
    return std::abs(a - b) <= tolerance * std::abs(b);
}

/// The wrong values run from `first` to the end. They are a partial tile only if a tile can start there and not fit.
std::string describe_edge(std::string_view place, std::int64_t first, char dimension, std::int64_t size) {
    constexpr std::int64_t smallest_tile = 16;
    constexpr std::int64_t usual_tile = 128;
    const std::int64_t rest = size - first;
    if (first % smallest_tile != 0 || rest >= std::min(first & -first, usual_tile) || size % usual_tile == 0) {
        return size % usual_tile != 0
                   ? std::string(place)
                   : fmt::format("{}; {} = {} is a multiple of {}, so look at the offsets of tiles and waves", place,
                                 dimension, size, usual_tile);
    }
    if (size % smallest_tile == 0) {
        return fmt::format("{}: a partial tile if the tile does not divide {} = {}, and otherwise a wrong offset",
                           place, dimension, size);
    }
    return fmt::format("a tile edge: {}; {} = {} needs padding", place, dimension, size);
}

/// Unlike parse_number, this takes the "-nan" and "inf" that C++ streams print.
double parse_printed(const std::string& text) {
    return std::strtod(text.c_str(), nullptr);
}

} // namespace

WrongValues::WrongValues(Scanner& scanner) {
    const auto size = [this](const Match& match) { on_size(match); };
    const auto summary = [this](const Match& match) { on_summary(match); };
    scanner.on(R"((?i)\bm ?[:=] ?(?P<rows>\d{1,9}),? +-?n ?[:=] ?(?P<columns>\d{1,9})\b)", size);
    scanner.on(R"(\b[ce]_m_n\w*: dim 2, lengths \{(?P<rows>\d{1,9}), (?P<columns>\d{1,9})\}, strides \{\d+, 1\})",
               size);
    scanner.on(R"(out\[(?P<index>\d{1,18})\] != ref\[\d+\]: *(?P<value>\S+) != (?P<expected>\S+))",
               [this](const Match& match) { on_sample(match); });
    scanner.on(R"(max err: \S+(?: number of errors: (?P<count>\d+), (?P<percent>[\d.e+-]+)% wrong)?)", summary);
    scanner.on(R"(Mismatched elements: (?P<count>\d+) / \d+ \((?P<percent>[\d.]+)%)", summary);
}

void WrongValues::on_size(const Match& match) {
    if (!ended_ && samples_.empty()) {
        Captures size = match.captures();
        rows_ = parse_integer(size["rows"]).value_or(0);
        columns_ = parse_integer(size["columns"]).value_or(0);
    }
}

void WrongValues::on_sample(const Match& match) {
    if (ended_ || samples_.size() == sample_limit) {
        return;
    }
    Captures sample = match.captures();
    const std::int64_t index = parse_integer(sample["index"]).value_or(0);
    if (samples_.empty() || index > samples_.back().index) {
        samples_.push_back({index, parse_printed(sample["value"]), parse_printed(sample["expected"])});
    }
}

void WrongValues::on_summary(const Match& match) {
    if (ended_) {
        return;
    }
    Captures summary = match.captures();
    count_ = parse_integer(summary["count"]);
    percent_ = parse_number(summary["percent"]);
    ended_ = count_ || !samples_.empty();
}

std::optional<std::string> WrongValues::describe_values() const {
    if (samples_.empty()) {
        return std::nullopt;
    }
    const auto all = [&](auto test) { return std::ranges::all_of(samples_, test); };
    const Sample& first = samples_.front();
    const double factor = first.value / first.expected;
    if (std::ranges::any_of(samples_, [](const Sample& s) { return std::isnan(s.value); })) {
        return "the output holds NaN: `ckit check` finds where it was first made";
    }
    if (all([](const Sample& s) { return std::isinf(s.value); })) {
        return "the wrong values are infinite: an overflow of the output type, or a division by zero";
    }
    if (all([](const Sample& s) { return !std::isfinite(s.expected); })) {
        return "the reference itself is not finite: the inputs or the host code are at fault";
    }
    if (all([](const Sample& s) { return s.value == 0; })) {
        return "the wrong values are 0: never written, or loaded from outside a buffer's range";
    }
    if (all([](const Sample& s) { return close(s.value, s.expected, 0.02); })) {
        return "the wrong values are within 2% of the reference: rounding, or a tolerance too tight for this type";
    }
    if (samples_.size() > 1 && all([&](const Sample& s) { return s.value == first.value; })) {
        return fmt::format("the wrong values are all {}: the buffer's earlier content, never overwritten", first.value);
    }
    if (samples_.size() > 2 && all([&](const Sample& s) { return close(s.value, factor * s.expected, 0.01); })) {
        return fmt::format("the wrong values are {:.3g} times the reference: a scale, or a sum into an output that "
                           "was not cleared between runs",
                           factor);
    }
    return std::nullopt;
}

std::optional<std::string> WrongValues::describe_extent() const {
    if (!count_ || !percent_) {
        return std::nullopt;
    }
    std::string share = fmt::format("{} wrong ({:.3g}%)", count_of(*count_, "value"), *percent_);
    if (*percent_ >= 100 * nearly_all) {
        return share + ", so all rows" +
               (describe_values() ? "" : ": often a layout or stride, or a K that the tile does not divide");
    }
    const auto total = static_cast<std::int64_t>(*percent_ > 0 ? std::min(100.0 * *count_ / *percent_, 1e18) : 0);
    if (rows_ == 0 && !samples_.empty() && fills(*count_, total + 1 - samples_[0].index)) {
        return share + ", at the end of the output: the last tile or workgroup";
    }
    return share;
}

std::optional<std::string> WrongValues::describe_place() const {
    const std::int64_t total = rows_ * columns_;
    // The percentage shows whether the size that was read is that of the compared tensor.
    const bool size_fits = total > 0 && (!count_ || !percent_ || close(100.0 * *count_ / total, *percent_, 0.01));
    if (samples_.empty() || !size_fits || samples_.back().index >= total) {
        return std::nullopt;
    }
    const std::int64_t row = samples_[0].index / columns_;
    const std::int64_t column = samples_[0].index % columns_;
    const std::int64_t count = count_.value_or(0);
    if (row == 0 && column >= 8 && fills(count, rows_ * (columns_ - column))) {
        return describe_edge(fmt::format("columns {} to {} of every row", column, columns_ - 1), column, 'N', columns_);
    }
    if (row > 0 && column == 0 && fills(count, (rows_ - row) * columns_)) {
        return describe_edge(fmt::format("rows {} to {}", row, rows_ - 1), row, 'M', rows_);
    }
    if (row > 0 && column > 0 && row % 16 == 0 && column % 16 == 0 &&
        fills(count, (rows_ - row) * (columns_ - column))) {
        return fmt::format("the last tile: rows {} to {}, columns {} to {}", row, rows_ - 1, column, columns_ - 1);
    }
    if (column == 0 && samples_.back().index / columns_ == row && fills(count, columns_)) {
        return fmt::format("one whole row, {}: look at that row of A, or at its statistics", row);
    }
    std::string place = fmt::format("the first is at row {}, column {} of {} x {}", row, column, rows_, columns_);
    if (row == 1 && column == 0 && columns_ % 16 != 0) {
        return place + ", just past the first row's end: a tile edge whose stores spill into the next row";
    }
    return place;
}

std::optional<std::string> WrongValues::describe_spacing() const {
    if (samples_.size() < 3) {
        return std::nullopt;
    }
    const std::int64_t step = samples_[1].index - samples_[0].index;
    const auto uneven = [&](const Sample& a, const Sample& b) { return b.index - a.index != step; };
    if (step == 1 || std::ranges::adjacent_find(samples_, uneven) != samples_.end()) {
        return std::nullopt;
    }
    if (step == columns_) {
        return "the wrong values lie in one column: look at that column of B, or of a bias";
    }
    return fmt::format("the wrong values are {} apart: one element of a vector access, or one lane", step);
}

Strings WrongValues::describe() const {
    Strings sentences;
    for (const auto& sentence : {describe_values(), describe_extent(), describe_place(), describe_spacing()}) {
        if (sentence) {
            sentences.push_back(*sentence);
        }
    }
    return sentences;
}

} // namespace ckit::triage
