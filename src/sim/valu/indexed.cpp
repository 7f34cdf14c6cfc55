#include "sim/valu/indexed.hpp"

#include "sim/fault.hpp"
#include "sim/valu/lanes.hpp"

namespace ckit::sim::valu {
namespace {

struct Indexing {
    bool source;
    bool result;
};

CKIT_INLINE void move(Wave& wave, const Instruction& instruction) {
    Lanes spare;
    const Lanes values = fetch<1>(wave, instruction.sources[0], 0, wave.is_wide(), spare);
    merge(wave.vector[instruction.result.value], values, wave.exec());
}

void move_indexed(Wave& wave, const Instruction& instruction) {
    const Instruction plain = with_true_operands(wave, instruction);
    plain.execute(wave, plain);
}

void refuse_modifiers(Instruction& instruction, Binding& /*binding*/) {
    if (instruction.extension != Extension::none) {
        instruction.execute = nullptr;
    }
}

void add_index(Operand& operand, std::uint32_t index) {
    if (!operand.is_vector() || index >= vreg::first_agpr - operand.value) {
        throw Stop(FaultKind::memory, "a register index of " + std::to_string(index) + " is too large");
    }
    operand.value += index;
}

} // namespace

Instruction with_true_operands(const Wave& wave, Instruction instruction) {
    const auto [source, result] = *static_cast<const Indexing*>(instruction.detail);
    if (source) {
        add_index(instruction.sources[0], wave.scalar[sreg::m0]);
    }
    if (result) {
        add_index(instruction.result, wave.scalar[sreg::m0]);
    }
    instruction.execute = simd<move>();
    return instruction;
}

void add_indexed_moves(InstructionSet& set) {
    const auto add = [&](const char* mnemonic, Indexing indexing) {
        set.add(mnemonic, doing(Work::indexed_move, {.execute = move_indexed,
                                                     .effects = reads_m0,
                                                     .detail = set.keep(indexing),
                                                     .bind = refuse_modifiers}));
    };
    add("v_movrels_b32", {.source = true, .result = false});
    add("v_movreld_b32", {.source = false, .result = true});
    add("v_movrelsd_b32", {.source = true, .result = true});
}

} // namespace ckit::sim::valu
