#include "sim/instruction.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <bit>

namespace ckit::sim {
namespace {

struct Implicit {
    Effect effect;
    Operand operand;
};

constexpr Operand scalar(unsigned place, std::uint8_t count) {
    return {.kind = Operand::Kind::scalar, .count = count, .value = place};
}

constexpr Implicit implicit_reads[] = {{reads_vcc, scalar(sreg::vcc, 2)},
                                       {reads_scc, scalar(sreg::scc, 1)},
                                       {reads_m0, scalar(sreg::m0, 1)},
                                       {reads_exec, scalar(sreg::exec, 2)}};
constexpr Implicit implicit_writes[] = {
    {writes_scc, scalar(sreg::scc, 1)}, {writes_exec, scalar(sreg::exec, 2)}, {writes_m0, scalar(sreg::m0, 1)}};

void add_if_register(std::vector<Operand>& list, const Operand& operand) {
    if (operand.is_vector() || operand.is_scalar()) {
        list.push_back(operand);
    }
}

} // namespace

std::vector<Operand> registers_read(const Instruction& instruction) {
    std::vector<Operand> list;
    for (const Operand& operand : instruction.sources) {
        add_if_register(list, operand);
    }
    if (instruction.has(reads_result)) {
        add_if_register(list, instruction.result);
    }
    for (const auto& [effect, operand] : implicit_reads) {
        if (instruction.has(effect)) {
            list.push_back(operand);
        }
    }
    return list;
}

std::vector<Operand> registers_written(const Instruction& instruction) {
    std::vector<Operand> list;
    add_if_register(list, instruction.result);
    add_if_register(list, instruction.second_result);
    if (instruction.has(writes_source)) {
        add_if_register(list, instruction.sources[0]);
    }
    for (const auto& [effect, operand] : implicit_writes) {
        if (instruction.has(effect)) {
            list.push_back(operand);
        }
    }
    return list;
}

RegisterMask integer_registers(const Instruction& instruction) {
    const auto names = [&](const char* type) { return contains(instruction.description->mnemonic, type); };
    const bool computes = instruction.category == Category::salu || instruction.category == Category::valu;
    if (!computes || names("f16") || names("f32") || names("f64")) {
        return 0;
    }
    RegisterMask mask = 0;
    for (const auto& operands : {registers_read(instruction), registers_written(instruction)}) {
        for (const Operand& operand : operands) {
            mask |= std::rotl((RegisterMask{1} << operand.count) - 1, static_cast<int>(register_number(operand)));
        }
    }
    return mask;
}

WaitCounts wait_counts(const Instruction& instruction) {
    // A field of all ones does not wait.
    const unsigned vmcnt = instruction.field(0, 4) | instruction.field(14, 2) << 4;
    const unsigned lgkmcnt = instruction.field(8, 4);
    return {vmcnt == 63 ? std::nullopt : std::optional(vmcnt), lgkmcnt == 15 ? std::nullopt : std::optional(lgkmcnt)};
}

std::string register_name(Operand::Kind kind, unsigned place) {
    if (kind == Operand::Kind::vector) {
        return (place < vreg::first_agpr ? "v" : "a") + std::to_string(place % vreg::first_agpr);
    }
    const auto* named = std::ranges::find_if(named_registers, [&](const NamedRegister& candidate) {
        return candidate.place == place && candidate.count == 1;
    });
    if (named != std::end(named_registers)) {
        return std::string(named->name);
    }
    return place >= sreg::ttmp0 ? "ttmp" + std::to_string(place - sreg::ttmp0) : "s" + std::to_string(place);
}

} // namespace ckit::sim
