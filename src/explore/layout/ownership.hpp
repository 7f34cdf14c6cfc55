// Who holds each element of a matrix, and its two pictures. Tile distributions and MFMA operands share them.
#pragma once

#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace ckit::explore {

struct Owner {
    unsigned wave = 0;
    unsigned lane = 0;
    unsigned slot = 0; ///< the index among the lane's own elements; a register holds one, or several narrow ones

    bool operator==(const Owner&) const = default;
};

class Ownership {
public:
    Ownership() = default;
    Ownership(unsigned rows, unsigned columns) : rows_(rows), columns_(columns), owners_(std::size_t{rows} * columns) {}

    unsigned rows() const { return rows_; }
    unsigned columns() const { return columns_; }
    unsigned waves() const { return waves_; }
    const std::optional<Owner>& at(unsigned row, unsigned column) const { return owners_[row * columns_ + column]; }

    /// Of several owners of one element, the first is kept.
    void add(unsigned row, unsigned column, const Owner& owner);

private:
    unsigned rows_ = 0;
    unsigned columns_ = 0;
    unsigned waves_ = 1;
    std::vector<std::optional<Owner>> owners_;
};

/// The block of neighbouring elements that every lane holds in consecutive slots. One of its sides is 1.
struct Run {
    unsigned rows = 1;
    unsigned columns = 1;

    unsigned length() const { return rows * columns; }
};

Run longest_run(const Ownership& ownership);

/// "3" or "3-6".
std::string range_text(unsigned first, unsigned length);

/// A table with a cell for each run, such as "w1 L5 r8-15". Of a large matrix it shows the top left corner.
std::string to_text(const Ownership& ownership);

/// The whole matrix: a box for each run, coloured by wave, or by lane where there is one wave.
std::string to_svg(const Ownership& ownership, const Strings& captions);

/// Writes the picture and returns its path. Only a file named *.svg is replaced, so that a slip cannot cost a source.
std::string write_picture(const Path& file, std::string_view svg);

} // namespace ckit::explore
