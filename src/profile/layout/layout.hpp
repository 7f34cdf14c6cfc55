// The ways to lay out a tile in LDS that the search tries. Each moves whole vectors only, and is one-to-one.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

namespace ckit::profile {

/// `bits` bits of a byte offset, from bit `key_bit` up, are XORed onto those from bit `low_bit` up.
struct Swizzle {
    unsigned low_bit = 0;
    unsigned bits = 0;
    unsigned key_bit = 0;

    std::uint32_t place(std::uint32_t offset) const {
        return offset ^ (((offset >> key_bit) & ((1U << bits) - 1)) << low_bit);
    }
    unsigned bytes_needed(unsigned tile_bytes) const;
};

/// Each row is followed by unused bytes.
struct Padding {
    unsigned row_bytes = 0;
    unsigned pad_bytes = 0;

    std::uint32_t place(std::uint32_t offset) const { return offset + offset / row_bytes * pad_bytes; }
    unsigned bytes_needed(unsigned tile_bytes) const;
};

using Layout = std::variant<Swizzle, Padding>;

/// The new offset as a C expression of `offset`, both in elements.
std::string formula(const Layout& layout, unsigned element_bytes);

/// A ck_tile function that gives the layout as the descriptor of a tile of Rows by Columns elements.
std::string descriptor(const Layout& layout, unsigned vector_bytes);

} // namespace ckit::profile
