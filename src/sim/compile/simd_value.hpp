// Arithmetic that computes nothing, but emits LLVM IR for some lanes of a wave.
#pragma once

#include <cstdint>

namespace llvm {
class IRBuilderBase;
class Value;
} // namespace llvm

namespace ckit::sim::compile {

/// An unsigned dword in each lane, or a condition. One operand of each operation must be other than a bare number.
struct Simd {
    Simd(std::uint32_t constant) : number(constant) {}
    Simd(llvm::IRBuilderBase& ir, llvm::Value* vector) : builder(&ir), value(vector) {}

    llvm::IRBuilderBase* builder = nullptr;
    llvm::Value* value = nullptr; ///< null for a bare number
    std::uint32_t number = 0;
};

Simd operator+(Simd a, Simd b);
Simd operator-(Simd a, Simd b);
Simd operator*(Simd a, Simd b);
Simd operator&(Simd a, Simd b);
Simd operator|(Simd a, Simd b);
Simd operator^(Simd a, Simd b);
Simd operator~(Simd a);

/// Shifts take the low five bits of their distance, as the GPU's do.
Simd operator<<(Simd a, Simd b);
Simd operator>>(Simd a, Simd b);

enum class Sign { none, twos_complement };

Simd shift_right(Sign sign, Simd a, Simd b);
Simd high_product(Sign sign, Simd a, Simd b);
Simd is_less(Sign sign, Simd a, Simd b);
Simd is_equal(Simd a, Simd b);
Simd choose(Simd condition, Simd when_true, Simd when_false);
Simd one_where(Simd condition);

} // namespace ckit::sim::compile
