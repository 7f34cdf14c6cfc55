// How the vector ALU is put together.
//
// An instruction is a row of a table: a mnemonic, and a function of one lane whose C++ types say what its operands are
// (lanewise.hpp). The function knows nothing of encodings. Its modifiers, DPP and SDWA are decoded once into a Plan
// (plan.hpp), which one handler carries out for all instructions (staged.cpp). That handler also widens 16-bit floats
// to f32 and narrows the result, so f16 instructions share the functions of f32 ones.
#pragma once

#include "sim/instruction_set.hpp"
#include "sim/wave.hpp"

#include <initializer_list>

namespace ckit::sim::valu {

struct Modifiers;

/// What an operand holds. Floats obey the denormal mode; `b` kinds and `f16_bits` are left as they are.
enum class Kind : std::uint8_t { mask, b8, b16, b32, b64, i64, f16_bits, f16, bf16, f32, f64 };

/// In bits; a lane mask counts as the 32 bits in which a lane's bit is handed to the function.
constexpr unsigned width(Kind kind) {
    switch (kind) {
    case Kind::b8:
        return 8;
    case Kind::b16:
    case Kind::f16_bits:
    case Kind::f16:
    case Kind::bf16:
        return 16;
    case Kind::b64:
    case Kind::i64:
    case Kind::f64:
        return 64;
    default:
        return 32;
    }
}

/// An operand: one value, or a packed pair of them.
struct Slot {
    Kind kind = Kind::b32;
    bool pair = false;
};

constexpr Slot pair_of(Kind kind) {
    return {kind, true};
}

inline constexpr unsigned max_source_dwords = 7; // v_div_fmas_f64
inline constexpr unsigned max_result_dwords = 3; // v_div_scale_f64

/// The operands of a lane function for a whole wave, a dword each. A result may be the same register as a source.
struct Frame {
    std::array<const Lanes*, max_source_dwords> sources;
    std::array<Lanes*, max_result_dwords> results;
    Mode mode;
    std::uint32_t immediate;
    bool is_wide; ///< otherwise only the first 32 lanes count
};

/// Applies a lane function to all lanes of the wave.
using Kernel = void (*)(const Frame&);

struct Operation {
    enum class Rounds : std::uint8_t { to_nearest, by_mode, toward_zero };

    /// For an instruction that gives the fields of its encoding a meaning of its own. It runs before they are planned.
    using Adjust = void (*)(Operation&, Modifiers&, Instruction&);

    Kernel kernel = nullptr;
    Kernel clamped_kernel = nullptr; ///< of integer instructions that saturate when `clamp` is set
    Kernel variant_kernel = nullptr; ///< of the targets for which `is_variant` holds
    bool (*is_variant)(const gpu::Target&) = nullptr;
    Handler direct = nullptr; ///< a fast path for operands whose only modifiers are abs, neg and op_sel of f32 and f64
    Handler whole_wave32 = nullptr; ///< faster ones, by the wave's size: all lanes active, and no abs or neg
    Handler whole_wave64 = nullptr;
    Adjust adjust = nullptr;

    std::array<Slot, 4> sources{};
    std::uint8_t source_count = 0;
    Slot result;
    bool has_flag = false;   ///< a lane mask is the second result
    bool keeps_rest = false; ///< a result narrower than its register leaves the other bits alone
    Rounds rounds = Rounds::to_nearest;
    Effects effects = 0;
    std::uint32_t immediate = 0;
    Work work = Work::other;
    bool is_slow = false;   ///< Rate::quarter, though it is no transcendental
    bool is_scalar = false; ///< it works on one value, whatever EXEC is, and writes an SGPR or SCC

    /// Each of these gives a changed copy.
    Operation half() const; ///< with f16 wherever the function has a float
    Operation taking(std::initializer_list<Slot> slots) const;
    Operation giving(Slot slot) const;
    Operation rounded(Rounds how = Rounds::by_mode) const;
    Operation keeping_rest() const;
    Operation accumulating() const; ///< the last source is not named: it is the result's register
    Operation adjusted(Adjust how) const;
    Operation handled_by(Handler handler) const;
    Operation with_immediate(std::uint32_t value) const;
    Operation slow() const;
};

struct Row {
    std::string mnemonic;
    Operation operation;
};
using Rows = std::vector<Row>;

/// The rows of all the groups, each with its group's work.
Rows by_work(std::initializer_list<std::pair<Work, Rows>> groups);

Rows integer_rows();
Rows bitwise_rows();
Rows compare_rows();
Rows float_rows();
Rows min_max_rows();
Rows transcendental_rows();
Rows division_rows();
Rows dot_rows();
Rows media_rows();
Rows conversion_rows();
Rows small_float_rows();

/// The scalar float instructions of RDNA 3.5 and 4, each of which computes what one of `vector_rows` does.
Rows scalar_float_rows(const Rows& vector_rows);

/// Instructions that are not a function of one lane, or whose operands are too wide for a Frame.
void add_cross_lane(InstructionSet& set);
void add_six_bit_conversions(InstructionSet& set);
void add_wide_media(InstructionSet& set);

} // namespace ckit::sim::valu
