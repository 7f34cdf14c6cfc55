#include "explore/layout/ownership.hpp"

#include "support/columns.hpp"

#include <fmt/format.h>

namespace ckit::explore {
namespace {

constexpr unsigned shown_rows = 34;
constexpr unsigned shown_columns = 8;

bool is_run(const Ownership& ownership, Run run) {
    for (unsigned row = 0; row < ownership.rows(); ++row) {
        for (unsigned column = 0; column < ownership.columns(); ++column) {
            const unsigned step = row % run.rows + column % run.columns;
            auto expected = ownership.at(row - row % run.rows, column - column % run.columns);
            if (expected) {
                expected->slot += step;
            }
            if (ownership.at(row, column) != expected) {
                return false;
            }
        }
    }
    return true;
}

/// How far the first lane's slots follow each other from the corner, in steps of (rows, columns).
unsigned reach(const Ownership& ownership, unsigned row_step, unsigned column_step) {
    const Owner first = ownership.at(0, 0).value_or(Owner{});
    unsigned length = 1;
    while (length * row_step < ownership.rows() && length * column_step < ownership.columns() &&
           ownership.at(length * row_step, length * column_step) ==
               Owner{first.wave, first.lane, first.slot + length}) {
        ++length;
    }
    return length;
}

std::string cell_text(const Ownership& ownership, unsigned row, unsigned column, Run run) {
    const auto& owner = ownership.at(row, column);
    if (!owner) {
        return "-";
    }
    const std::string wave = ownership.waves() > 1 ? fmt::format("w{} ", owner->wave) : "";
    return fmt::format("{}L{} r{}", wave, owner->lane, range_text(owner->slot, run.length()));
}

} // namespace

void Ownership::add(unsigned row, unsigned column, const Owner& owner) {
    auto& known = owners_[row * columns_ + column];
    known = known.value_or(owner);
    waves_ = std::max(waves_, owner.wave + 1);
}

Run longest_run(const Ownership& ownership) {
    for (const Run run : {Run{1, reach(ownership, 0, 1)}, Run{reach(ownership, 1, 0), 1}}) {
        if (run.length() > 1 && is_run(ownership, run)) {
            return run;
        }
    }
    return {};
}

std::string range_text(unsigned first, unsigned length) {
    return length == 1 ? std::to_string(first) : fmt::format("{}-{}", first, first + length - 1);
}

std::string to_text(const Ownership& ownership) {
    const Run run = longest_run(ownership);
    const unsigned rows = std::min(ownership.rows(), shown_rows * run.rows);
    const unsigned columns = std::min(ownership.columns(), shown_columns * run.columns);
    std::vector<Strings> table = {{"row\\col"}};
    for (unsigned column = 0; column < columns; column += run.columns) {
        table.back().push_back(range_text(column, run.columns));
    }
    for (unsigned row = 0; row < rows; row += run.rows) {
        table.push_back({range_text(row, run.rows)});
        for (unsigned column = 0; column < columns; column += run.columns) {
            table.back().push_back(cell_text(ownership, row, column, run));
        }
    }
    const bool all = rows == ownership.rows() && columns == ownership.columns();
    return aligned(table) + (all ? ""
                                 : fmt::format("(the first {} x {} of {} x {} elements; --svg draws all)\n", rows,
                                               columns, ownership.rows(), ownership.columns()));
}

} // namespace ckit::explore
