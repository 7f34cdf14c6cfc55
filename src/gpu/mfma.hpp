// The matrix instructions of each target, and where they keep the elements of D = A × B + C.
//
// Sources: chapter 7 of the CDNA 2, 3 and 4 ISA guides. For gfx90a and gfx942 the table is tested against AMD's matrix
// instruction calculator. The layouts that are new in gfx950 agree with FlyDSL's and with those of AMD's rocjitsu.
#pragma once

#include "gpu/arch.hpp"

namespace ckit::gpu {

/// fp8 and bf8 are the FNUZ formats on gfx942, and the OCP ones on gfx950.
enum class MatrixType { f64, f32, xf32, f16, bf16, fp8, bf8, fp6, bf6, fp4, i8, i32 };

std::string_view to_string(MatrixType type);
unsigned bits_of(MatrixType type);

enum class MfmaForm {
    dense,
    sparse, ///< A has two values in each four along k, and a register of indices says which
    mixed,  ///< f8f6f4: the fields CBSZ and BLGP choose the types of A and B
    scaled, ///< the same, with a power of two for each 32 values along k
};

/// The bits of an element. They run on into the next register for f64, and for some elements of 6 bits.
struct ElementPlace {
    unsigned lane = 0;
    unsigned reg = 0; ///< from the operand's first
    unsigned first_bit = 0;
    unsigned bits = 0;

    bool operator==(const ElementPlace&) const = default;
};

struct MfmaInstruction {
    std::string name; ///< as LLVM prints it for the target: "v_mfma_f32_32x32x8_f16"
    unsigned m = 0;
    unsigned n = 0;
    unsigned k = 0;
    unsigned blocks = 1; ///< independent products of that shape
    unsigned cycles = 0;
    MatrixType a{};
    MatrixType b{};
    MatrixType d{}; ///< also of C
    MfmaForm form = MfmaForm::dense;

    /// Multiplications and additions. A sparse instruction counts as its dense equal.
    unsigned operations() const { return 2 * m * n * k * blocks; }

    unsigned a_registers() const;
    unsigned b_registers() const;
    unsigned d_registers() const;

    /// Of A[i][at_k]. For a sparse A, the two stored values of the four that `at_k` is among.
    ElementPlace a_place(unsigned i, unsigned at_k, unsigned block = 0) const;
    ElementPlace b_place(unsigned at_k, unsigned j, unsigned block = 0) const;
    ElementPlace d_place(unsigned i, unsigned j, unsigned block = 0) const;

    /// A mixed or scaled instruction, which the table lists for fp8, with other types.
    MfmaInstruction with_types(MatrixType a_type, MatrixType b_type) const;
};

std::span<const MfmaInstruction> mfma_instructions(Arch arch);

/// Null where the target has no such instruction.
const MfmaInstruction* find_mfma(Arch arch, std::string_view name);

} // namespace ckit::gpu
