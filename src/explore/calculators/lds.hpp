// Bank conflicts of a tile in LDS, by the rule in gpu/lds.hpp. One wave's access pattern is moved over the tile until
// it has touched every element, under the user's layout and under the paddings and swizzles that might be better.
#pragma once

#include "explore/calculators/element_type.hpp"
#include "gpu/lds.hpp"
#include "support/json.hpp"

namespace ckit::explore {

struct LdsLayout {
    unsigned padding = 0; ///< elements after each row
    std::string swizzle;  ///< an expression in `row`, XORed into the index of each 16-byte chunk; empty for none
};

struct LdsQuestion {
    gpu::Arch arch = gpu::Arch::gfx942;
    unsigned rows = 0;
    unsigned columns = 0; ///< contiguous
    ElementType type;
    std::string instruction; ///< "ds_read_b128"
    /// One of `lds_patterns`, or "ROW, COLUMN": two expressions in `lane` and `vector` (elements in one access).
    std::string pattern;
    LdsLayout layout;
};

Strings lds_patterns();

struct LdsOutcome {
    unsigned padding = 0;
    std::string swizzle;
    unsigned bytes = 0;
    unsigned instructions = 0;
    unsigned conflicts = 0; ///< SQ_LDS_BANK_CONFLICT over those instructions
    unsigned cycles = 0;
    unsigned ways = 1; ///< the most different dwords that one bank serves to one group of lanes
    bool misaligned = false;
    unsigned fill_cycles = 0; ///< to write the tile along its rows, as widely as the layout's alignment allows
};
CKIT_DECLARE_JSON(LdsOutcome);

struct LdsAnswer {
    std::string gpu;
    std::string instruction;
    std::string pattern;
    std::string rule; ///< groups, banks and evidence, in words
    LdsOutcome given;
    std::vector<unsigned> banks;    ///< of each lane in the first instruction
    std::vector<LdsOutcome> better; ///< the best swizzle and the best padding, where they beat the given layout
};
void to_json(Json& json, const LdsAnswer& answer);

/// Throws a usage Error for a pattern or a swizzle that leaves the tile.
LdsAnswer analyse_lds(const LdsQuestion& question);

std::string to_text(const LdsAnswer& answer);

} // namespace ckit::explore
