// Loops over the lanes of registers that the direct and the staged handlers share.
#pragma once

#include "sim/valu/numbers.hpp"
#include "sim/valu/plan.hpp"

// A result may be the very register that is a source, which is safe lane by lane but would make the compiler fall back
// to scalar code.
#if defined(__clang__)
#define CKIT_INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define CKIT_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

namespace ckit::sim::valu {

/// Calls `visit(first)` for each 32 lanes of a wave. Each call is a loop that the compiler unrolls.
template <typename Visit>
CKIT_INLINE void each_half(bool is_wide, Visit visit) {
    visit(0U);
    if (is_wide) [[likely]] {
        visit(32U);
    }
}

/// `to` may be `from`.
template <typename Function>
CKIT_INLINE void transform(const Lanes& from, Lanes& to, Function function) {
    // A compiler that sees the two are one makes masked stores of a conditional change, and those are slow on AMD's
    // CPUs.
    u32* const out = opaque(to.data());
    CKIT_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        out[lane] = function(from[lane]);
    }
}

/// A lane becomes nonzero where its bit is set.
CKIT_INLINE void spread_mask(LaneMask mask, Lanes& to, bool is_wide) {
    each_half(is_wide, [&](unsigned first) __attribute__((always_inline)) {
        const auto bits = static_cast<u32>(mask >> first);
        for (unsigned bit = 0; bit < 32; ++bit) {
            to[first + bit] = bits & (1U << bit);
        }
    });
}

/// Of 32 lanes that are all zeros or all ones.
CKIT_INLINE u32 gather_half(const u32* flags) {
#if defined(__clang__) // which makes four sign-bit moves of this
    using Flags = i32 __attribute__((ext_vector_type(32)));
    using Bits = bool __attribute__((ext_vector_type(32)));
    Flags loaded; // its type is aligned more strictly than a register
    std::memcpy(&loaded, flags, sizeof loaded);
    return __builtin_bit_cast(u32, __builtin_convertvector(loaded < 0, Bits));
#else
    u32 half = 0;
    for (unsigned bit = 0; bit < 32; ++bit) {
        half |= flags[bit] & (1U << bit);
    }
    return half;
#endif
}

CKIT_INLINE LaneMask gather_mask(const Lanes& flags, bool is_wide) {
    return join_dwords(gather_half(&flags[0]), is_wide ? gather_half(&flags[32]) : 0);
}

/// The integers that an instruction can have inline, from -16 to 64, each in all lanes.
inline constexpr u32 negative_constants = 16;
inline constexpr auto small_constants = [] {
    std::array<Lanes, negative_constants + 65> constants{};
    for (u32 at = 0; at < constants.size(); ++at) {
        constants[at].fill(at - negative_constants);
    }
    return constants;
}();

/// Whether a source is known to have this small value in all lanes. A vector register never is.
CKIT_INLINE bool is_constant(const Frame& frame, unsigned source, unsigned value) {
    return frame.sources[source] == &small_constants[negative_constants + value];
}

/// A dword of an operand that has up to `dwords`: the register itself, a small constant, or `spare` filled.
template <unsigned dwords = 2>
CKIT_INLINE const Lanes& fetch(const Wave& wave, const Operand& operand, unsigned dword, bool is_wide, Lanes& spare) {
    if (operand.is_vector()) [[likely]] {
        return (wave.vector + operand.value)[dword];
    }
    const u32 value = operand.is_scalar() ? wave.scalar[operand.value + dword]
                      : dwords == 1       ? operand.value
                                          : low_dword(operand.constant64() >> (32 * dword));
    if (value + negative_constants < small_constants.size()) [[likely]] {
        return small_constants[value + negative_constants];
    }
    each_half(is_wide, [&](unsigned first) __attribute__((always_inline)) { std::fill_n(&spare[first], 32, value); });
    return spare;
}

/// Most carries, and most conditions, are the same in all lanes.
CKIT_INLINE const Lanes& fetch_mask(const Wave& wave, const Operand& operand, bool is_wide, Lanes& spare) {
    const LaneMask all = is_wide ? all_lanes : first_lanes(32);
    const LaneMask mask = !operand.is_scalar() ? operand.constant64() & all
                          : is_wide            ? wave.pair(operand.value)
                                               : wave.scalar[operand.value];
    if (mask == 0 || mask == all) {
        return small_constants[negative_constants + (mask & 1)];
    }
    spread_mask(mask, spare, is_wide);
    return spare;
}

/// One dword of one lane of any operand, for instructions that are too rare to be worth SIMD.
inline u32 lane_dword(const Wave& wave, const Operand& operand, unsigned dword, unsigned lane) {
    if (operand.is_vector()) {
        return wave.vector[operand.value + dword][lane];
    }
    return operand.is_scalar() ? wave.scalar[operand.value + dword] : operand.constant64() >> (32 * (dword % 2));
}

} // namespace ckit::sim::valu
