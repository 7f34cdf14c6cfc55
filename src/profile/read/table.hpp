// A CSV file, streamed row by row in constant memory, as a profiler wrote it or a spreadsheet saved it again: with any
// usual separator and line end, a title above the header, empty rows, and the number formats of other locales.
#pragma once

#include "profile/read/input.hpp"
#include "support/text.hpp"

#include <map>

namespace ckit::profile {

/// A column's place, or nothing where the file lacks it.
using Column = std::optional<std::size_t>;

class Table {
public:
    static constexpr std::size_t max_row_bytes = 16 << 20;
    static constexpr std::size_t max_title_lines = 100;

    /// Reads up to the first row that `is_header` accepts. Throws UnknownFormat if there is none.
    Table(const Path& path, const std::function<bool(const Table&)>& is_header);

    const Strings& header() const { return header_; }

    /// The first of these names that the header has. Letter case, spaces and underscores do not matter.
    Column find(std::initializer_list<std::string_view> names) const;

    /// Moves to the next row with data. False at the end, and at a last row that was cut short.
    bool next();

    /// Empty where there is no such column. Valid until the next row.
    std::string_view text(Column column) const { return column ? cells_[*column] : std::string_view(); }

    /// Nothing for an empty cell. Throws Error for one that is not a number, or could be either of two.
    std::optional<long double> number(Column column) const;

    /// Whether the cell is in a spreadsheet's scientific notation, which drops digits.
    bool is_rounded(Column column) const;

    /// Whether the row is the last and has no line end, so that its last cell may be cut.
    bool unterminated() const { return unterminated_; }

    /// Whether the file ended within a row.
    bool truncated() const { return truncated_ || input_.cut_short(); }

    std::size_t line() const { return line_; }
    const Path& path() const { return input_.path(); }

    /// An error about the current row.
    Error error(std::string_view what, std::string next_step) const;

private:
    bool read_line();
    bool refill();
    bool split(std::span<char> line);
    bool try_header(char separator, const std::function<bool(const Table&)>& is_header);
    long double localized_number(std::size_t column) const;

    Input input_;
    std::vector<char> buffer_;
    std::size_t start_ = 0; ///< of the unread bytes in the buffer
    std::size_t end_ = 0;
    char line_end_ = '\n';
    char separator_ = ',';

    std::span<char> row_;
    std::vector<std::string_view> cells_;
    std::size_t line_ = 0;
    bool unterminated_ = false;
    bool truncated_ = false;

    Strings header_;
    std::map<std::string, std::size_t> columns_;
};

} // namespace ckit::profile
