#include "sim/valu/plan.hpp"

#include "gpu/arch.hpp"

#include <algorithm>
#include <utility>

namespace ckit::sim::valu {
namespace {

bool bit(unsigned bits, unsigned place) {
    return (bits >> place & 1) != 0;
}

/// One value of an operand, with the modifiers that it gets.
struct Element {
    unsigned operand = 0;
    Kind kind = Kind::b32;
    unsigned dword = 0;
    Field field;
    bool abs = false;
    bool neg = false;
};

void add_read(Plan& plan, const Element& element) {
    const Field field = element.field;
    const std::uint32_t sign = 1U << (std::min(width(element.kind), 32U) - 1);
    Read& read = plan.reads[plan.read_count++];
    read.operand = element.operand;
    read.dword = element.dword;
    read.kind = element.kind;
    read.changes_bits = !field.is_whole() || element.abs || element.neg;
    read.up = 32 - field.shift - field.bits;
    read.down = 32 - field.bits;
    read.keep = (field.sign_extended ? ~0U : field.low_mask()) & ~(element.abs ? sign : 0);
    read.flip = element.neg ? sign : 0;
}

/// op_sel picks the upper of two halves, or of two dwords.
Element upper(Element element) {
    if (width(element.kind) == 16) {
        element.field = {.shift = 16, .bits = 16};
    } else {
        element.dword = 1;
    }
    return element;
}

void add_pair(Plan& plan, const Modifiers& modifiers, Element element) {
    const unsigned operand = element.operand;
    add_read(plan, modifiers.is_packed && bit(modifiers.op_sel, operand) ? upper(element) : element);
    element.neg = bit(modifiers.neg_high, operand);
    add_read(plan, bit(modifiers.op_sel_high, operand) ? upper(element) : element);
}

void add_single(Plan& plan, const Modifiers& modifiers, Element element) {
    const unsigned bits = width(element.kind);
    if (bits == 64) {
        add_read(plan, {.operand = element.operand, .kind = element.kind});
        element = upper(element);
    } else if (bits == 16 && bit(modifiers.op_sel, element.operand)) {
        element = upper(element);
    } else if (bits == 8 && modifiers.op_sel % 4 != 0) {
        element.field = {.shift = static_cast<std::uint8_t>(8 * (modifiers.op_sel % 4)), .bits = 8};
    }
    add_read(plan, element);
}

void plan_sources(Plan& plan, const Operation& operation, const Modifiers& modifiers) {
    for (unsigned operand = 0; operand < operation.source_count; ++operand) {
        const Slot slot = operation.sources[operand];
        const Element element{.operand = operand,
                              .kind = slot.kind,
                              .field = modifiers.source_fields[operand],
                              .abs = bit(modifiers.abs, operand),
                              .neg = bit(modifiers.neg, operand)};
        (slot.pair ? add_pair : add_single)(plan, modifiers, element);
    }
}

void plan_result(Plan& plan, const Operation& operation, const Modifiers& modifiers) {
    plan.result = operation.result;
    plan.has_flag = operation.has_flag;
    plan.is_scalar = operation.is_scalar;
    plan.rounds = operation.rounds;
    plan.rounds_as_f32 = operation.result.kind == Kind::f32 && operation.sources[0].kind != Kind::f64;
    plan.clamp = modifiers.clamp;
    plan.omod = modifiers.omod;
    plan.result_field = modifiers.result_field;
    plan.preserves_rest = modifiers.preserves_rest && !modifiers.result_field.is_whole();

    if (operation.keeps_rest) {
        const std::uint8_t bits = width(operation.result.kind);
        const unsigned place = modifiers.op_sel >> (bits == 8 ? 2 : 3);
        plan.result_field = {.shift = static_cast<std::uint8_t>(bits * place), .bits = bits};
        plan.preserves_rest = true;
    }
}

Kernel choose_kernel(const Operation& operation, const Modifiers& modifiers, const gpu::Target& target) {
    if (modifiers.clamp && operation.clamped_kernel != nullptr) {
        return operation.clamped_kernel;
    }
    const bool variant = operation.variant_kernel != nullptr && operation.is_variant(target);
    return variant ? operation.variant_kernel : operation.kernel;
}

/// The guides define abs, neg and SDWA for one value, and say nothing of a pair outside VOP3P.
bool modifies_pair_as_one(const Operation& operation, const Modifiers& modifiers) {
    for (unsigned operand = 0; operand < operation.source_count; ++operand) {
        const bool modified =
            bit(modifiers.abs | modifiers.neg, operand) || !modifiers.source_fields[operand].is_whole();
        if (modified && operation.sources[operand].pair && !modifiers.is_packed) {
            return true;
        }
    }
    return false;
}

/// RDNA has the two bits that pick a source's byte the other way round, keeps the other half of a 16-bit result's
/// register, and writes only EXEC in v_cmpx.
void follow_rdna(Operation& operation, Modifiers& modifiers, Instruction& instruction) {
    if (operation.sources[0].kind == Kind::b8) {
        modifiers.op_sel = (modifiers.op_sel & 1) << 1 | (modifiers.op_sel >> 1 & 1);
    }
    if (width(operation.result.kind) == 16 && !operation.result.pair && !operation.is_scalar) {
        operation.keeps_rest = true;
    }
    const auto mask_registers = static_cast<std::uint8_t>(instruction.wave_size / 32);
    if (instruction.has(writes_exec)) {
        instruction.result = {.kind = Operand::Kind::scalar, .count = mask_registers, .value = sreg::exec};
    }
    for (unsigned source = 0; source < operation.source_count; ++source) {
        if (Operand& operand = instruction.sources[source]; operation.sources[source].kind == Kind::mask) {
            operand.count = std::min(operand.count, mask_registers);
        }
    }
}

Number number_of(Kind kind) {
    constexpr std::pair<Kind, Number> types[] = {{Kind::mask, Number::mask},    {Kind::f16, Number::f16},
                                                 {Kind::f16_bits, Number::f16}, {Kind::bf16, Number::bf16},
                                                 {Kind::f32, Number::f32},      {Kind::f64, Number::f64}};
    const auto* type = std::ranges::find(types, kind, &std::pair<Kind, Number>::first);
    return type == std::end(types) ? Number::bits : type->second;
}

void add_traits(Instruction& instruction, const Operation& operation, const Plan& plan) {
    Traits& traits = instruction.traits;
    for (unsigned source = 0; source < operation.source_count; ++source) {
        traits.source_types[source] = number_of(operation.sources[source].kind);
    }
    traits.writes_upper_part =
        plan.result_field.shift != 0 || (instruction.extension == Extension::sdwa && !plan.result_field.is_whole());
    if (plan.preserves_rest) {
        instruction.effects |= reads_result;
    }
}

/// Of the fast paths that the operation has, the fastest that these operands allow.
void choose_handler(Instruction& instruction, const Operation& operation, const Plan& plan) {
    const auto summary = Summary::of(plan);
    const bool writes_two_masks = instruction.has(writes_exec) && instruction.result.value != sreg::exec;
    const bool direct = operation.direct != nullptr && summary && !writes_two_masks && !operation.is_scalar;
    instruction.execute = direct ? operation.direct : staged_handler();
    const Handler whole_wave = instruction.wave_size == 32 ? operation.whole_wave32 : operation.whole_wave64;
    if (direct && whole_wave != nullptr && std::ranges::none_of(plan.reads, &Read::changes_bits)) {
        instruction.general = std::exchange(instruction.execute, whole_wave);
    }
    instruction.immediate = summary.value_or(0);
}

} // namespace

std::optional<std::int32_t> Summary::of(const Plan& plan) {
    if (!plan.result_field.is_whole() || plan.clamp || plan.omod != 0 || plan.routing) {
        return std::nullopt;
    }
    std::uint32_t bits = plan.immediate;
    for (unsigned at = 0; at < plan.read_count; ++at) {
        const Read& read = plan.reads[at];
        if (read.changes_bits && (read.down != 0 || (read.kind != Kind::f32 && read.kind != Kind::f64))) {
            return std::nullopt;
        }
        bits |=
            (~read.keep >> 31) << place(at, abs) | (read.flip >> 31) << place(at, neg) | read.dword << place(at, upper);
    }
    return bits;
}

void bind_operation(Instruction& instruction, Binding& binding) {
    Operation operation = *static_cast<const Operation*>(instruction.detail);
    Modifiers modifiers = read_modifiers(instruction, operation);
    if (operation.adjust != nullptr) {
        operation.adjust(operation, modifiers, instruction);
    }
    if (!binding.target.is_cdna()) {
        follow_rdna(operation, modifiers, instruction);
    }
    instruction.execute = nullptr;
    if (modifies_pair_as_one(operation, modifiers)) {
        return;
    }

    const auto plan = std::make_shared<Plan>();
    if (instruction.extension == Extension::dpp) {
        const auto routing = read_routing(instruction.fields(), binding.target.generation);
        if (!routing) {
            return;
        }
        plan->routing = std::make_unique<LaneRouting>(*routing);
        instruction.effects |= crosses_lanes;
    }
    plan->immediate = operation.immediate;
    plan->kernel = choose_kernel(operation, modifiers, binding.target);
    plan_sources(*plan, operation, modifiers);
    plan_result(*plan, operation, modifiers);
    add_traits(instruction, operation, *plan);
    choose_handler(instruction, operation, *plan);
    instruction.detail = plan.get();
    binding.description.detail_owner = plan;
}

} // namespace ckit::sim::valu
