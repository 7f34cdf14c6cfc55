#include "sim/valu/modifiers.hpp"

namespace ckit::sim::valu {
namespace {

constexpr unsigned vop3_encoding = 0b110100;
constexpr unsigned vop3p_encoding = 0b110100111;

Modifiers read_vop3(const Instruction& instruction, const Operation& operation) {
    Modifiers modifiers;
    // VOP3B has the register of the second result in the place of these two.
    if (!operation.has_flag) {
        modifiers.abs = instruction.field(8, 3);
        modifiers.op_sel = instruction.field(11, 4);
    }
    modifiers.clamp = instruction.field(15, 1) != 0;
    modifiers.omod = instruction.field(59, 2);
    modifiers.neg = instruction.field(61, 3);
    return modifiers;
}

Modifiers read_vop3p(const Instruction& instruction) {
    return {.neg = instruction.field(61, 3),
            .neg_high = instruction.field(8, 3),
            .op_sel = instruction.field(11, 3),
            .op_sel_high = instruction.field(59, 2) | instruction.field(14, 1) << 2,
            .clamp = instruction.field(15, 1) != 0,
            .is_packed = true};
}

/// BYTE_0 to BYTE_3, WORD_0, WORD_1, DWORD.
Field sdwa_field(unsigned select, unsigned sign_extended) {
    if (select >= 6) {
        return {};
    }
    const std::uint8_t bits = select < 4 ? 8 : 16;
    return {static_cast<std::uint8_t>(bits * (select % 4)), bits, sign_extended != 0};
}

Modifiers read_sdwa(const Instruction& instruction, const Operation& operation) {
    Modifiers modifiers;
    for (unsigned source = 0; source < 2; ++source) {
        const unsigned first = 48 + 8 * source;
        modifiers.source_fields[source] = sdwa_field(instruction.field(first, 3), instruction.field(first + 3, 1));
        modifiers.neg |= instruction.field(first + 4, 1) << source;
        modifiers.abs |= instruction.field(first + 5, 1) << source;
    }
    // A compare has the register of its result in the place of these.
    if (operation.result.kind != Kind::mask) {
        modifiers.result_field = sdwa_field(instruction.field(40, 3), instruction.field(43, 1));
        modifiers.preserves_rest = instruction.field(44, 1) != 0;
        modifiers.clamp = instruction.field(45, 1) != 0;
        modifiers.omod = instruction.field(46, 2);
    }
    return modifiers;
}

Modifiers read_dpp(const Instruction& instruction) {
    return {.abs = instruction.field(53, 1) | instruction.field(55, 1) << 1,
            .neg = instruction.field(52, 1) | instruction.field(54, 1) << 1};
}

constexpr int out_of_range = -1;
constexpr int reserved = -2;

int wave_source(int control, int lane) {
    switch (control) {
    case 0x130: // wave_shl:1
        return lane < 63 ? lane + 1 : out_of_range;
    case 0x134: // wave_rol:1
        return (lane + 1) % 64;
    case 0x138: // wave_shr:1
        return lane > 0 ? lane - 1 : out_of_range;
    case 0x13c: // wave_ror:1
        return (lane + 63) % 64;
    case 0x140: // row_mirror
        return lane ^ 15;
    case 0x141: // row_half_mirror
        return lane ^ 7;
    case 0x142: // row_bcast:15. In both broadcasts, lanes that receive nothing read their own value.
        return lane > 15 ? (lane & ~15) - 1 : lane;
    case 0x143: // row_bcast:31
        return lane > 31 ? 31 : lane;
    default:
        return reserved;
    }
}

int source_lane(int control, int lane) {
    if (control < 0x100) { // quad_perm
        return (lane & ~3) + (control >> (2 * (lane % 4)) & 3);
    }
    const int row = lane & ~15;
    const int column = lane % 16;
    const int amount = control % 16;
    switch (control - amount) {
    case 0x100: // row_shl
        return column + amount < 16 ? lane + amount : out_of_range;
    case 0x110: // row_shr
        return column >= amount ? lane - amount : out_of_range;
    case 0x120: // row_ror
        return row + (column + 16 - amount) % 16;
    case 0x150: // row_newbcast
        return row + amount;
    default:
        return wave_source(control, lane);
    }
}

} // namespace

Modifiers read_modifiers(const Instruction& instruction, const Operation& operation) {
    if (instruction.extension == Extension::sdwa) {
        return read_sdwa(instruction, operation);
    }
    if (instruction.extension == Extension::dpp) {
        return read_dpp(instruction);
    }
    if (instruction.field(23, 9) == vop3p_encoding) {
        return read_vop3p(instruction);
    }
    return instruction.field(26, 6) == vop3_encoding ? read_vop3(instruction, operation) : Modifiers{};
}

std::optional<LaneRouting> read_routing(const Instruction& instruction) {
    const unsigned banks = instruction.field(56, 4);
    const unsigned rows = instruction.field(60, 4);
    LaneRouting routing{.reads_zero = instruction.field(51, 1) != 0};
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const int source = source_lane(instruction.field(40, 9), lane);
        if (source == reserved) {
            return std::nullopt;
        }
        routing.source[lane] = source == out_of_range ? lane : source;
        routing.in_range |= LaneMask{source != out_of_range} << lane;
        routing.enabled |= LaneMask{(rows >> (lane / 16)) & (banks >> (lane / 4 % 4)) & 1} << lane;
    }
    return routing;
}

} // namespace ckit::sim::valu
