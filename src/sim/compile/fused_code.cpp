#include "sim/compile/fused_code.hpp"

#include "sim/access/fast_path.hpp"
#include "sim/wave.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace ckit::sim::compile {
namespace {

constexpr std::size_t largest_group = 64; // LLVM's time grows faster than a function's length

std::bitset<sreg::count> scalars_in(const std::vector<Operand>& operands) {
    std::bitset<sreg::count> places;
    for (const Operand& operand : operands) {
        for (unsigned dword = 0; operand.is_scalar() && dword < operand.count; ++dword) {
            places.set(operand.value + dword);
        }
    }
    return places;
}

bool does_nothing(const Instruction& instruction) {
    const Work work = instruction.traits.work;
    return instruction.category == Category::wait || work == Work::nop || work == Work::delay_alu ||
           work == Work::wait_alu;
}

/// A mode may index registers or skip instructions, which must then be taken one by one.
bool may_set_mode(const Instruction& instruction) {
    return instruction.traits.work == Work::set_mode || instruction.traits.work == Work::set_register;
}

void return_to_original(Wave& wave, const Instruction& instruction) {
    wave.next = static_cast<const Instruction*>(instruction.detail);
}

void run_one_by_one(Wave& wave, const Instruction& fused) {
    for (const Instruction* instruction : static_cast<const Group*>(fused.detail)->instructions) {
        instruction->execute(wave, *instruction);
    }
}

/// Stands at the place of `original` in messages.
Instruction in_place_of(const Instruction& original, Category category) {
    return {.category = category,
            .address = original.address,
            .index = original.index,
            .description = original.description};
}

} // namespace

FusedCode::FusedCode(std::span<const Instruction> code, gpu::Generation generation) {
    std::set<const void*> is_target;
    for (const Instruction& instruction : code) {
        is_target.insert(instruction.has(jumps_relative) ? instruction.detail : nullptr);
    }
    for (const Instruction& instruction : code) {
        if (is_target.contains(&instruction)) {
            close_group();
            targets_[&instruction] = code_.size();
        }
        if (const Formula* formula = formula_of(instruction, generation)) {
            add_to_group(instruction, *formula);
        } else if (may_set_mode(instruction)) {
            close_group();
            code_.push_back(in_place_of(instruction, Category::branch));
            code_.back().execute = return_to_original;
            code_.back().detail = &instruction;
        } else if (!does_nothing(instruction)) {
            if (!may_pass_group(instruction)) {
                close_group();
            }
            code_.push_back(instruction);
        }
    }
}

void FusedCode::add_to_group(const Instruction& instruction, const Formula& formula) {
    const valu::Plan& plan = valu::plan_of(instruction);
    std::vector<Operand> data;
    for (const valu::Read& read : std::span(plan.reads).first(plan.read_count)) {
        data.push_back(read.kind != valu::Kind::mask ? instruction.sources[read.operand] : Operand());
    }
    if ((scalars_in(data) & masks_).any() || open_.instructions.size() == largest_group) {
        close_group();
    }
    open_.instructions.push_back(&instruction);
    open_.formulas.push_back(&formula);
    read_ |= scalars_in(registers_read(instruction)) | scalars_in({{Operand::Kind::scalar, 2, {}, sreg::exec}});
    masks_ |= scalars_in(registers_written(instruction));
    if (masks_.test(sreg::exec)) {
        close_group();
    }
}

bool FusedCode::may_pass_group(const Instruction& instruction) const {
    const bool is_scalar = instruction.category == Category::salu || instruction.category == Category::smem;
    return is_scalar && instruction.traits.work != Work::indexed_move &&
           (scalars_in(registers_read(instruction)) & masks_).none() &&
           (scalars_in(registers_written(instruction)) & (masks_ | read_)).none();
}

void FusedCode::close_group() {
    if (open_.instructions.size() == 1) {
        code_.push_back(*open_.instructions.front());
    } else if (!open_.instructions.empty()) {
        code_.push_back(in_place_of(*open_.instructions.front(), Category::valu));
        code_.back().general = run_one_by_one;
        groups_.push_back(open_);
    }
    open_ = {};
    read_ = masks_ = {};
}

std::size_t FusedCode::fused_instructions() const {
    return std::transform_reduce(groups_.begin(), groups_.end(), std::size_t{0}, std::plus(),
                                 [](const Group& group) { return group.instructions.size(); });
}

const Instruction* FusedCode::compile() {
    const std::vector<Handler> handlers = make_handlers(groups_);
    if (handlers.empty()) {
        return nullptr;
    }
    std::size_t group = 0;
    for (Instruction& instruction : code_) {
        instruction.next_narrow_load = nullptr;
        if (instruction.general == run_one_by_one) {
            instruction.execute = handlers[group];
            instruction.detail = &groups_[group++];
        } else if (instruction.has(jumps_relative) && targets_.contains(instruction.detail)) {
            instruction.detail = &code_[targets_[instruction.detail]];
        }
    }
    link_narrow_loads(code_);
    return code_.data();
}

} // namespace ckit::sim::compile
