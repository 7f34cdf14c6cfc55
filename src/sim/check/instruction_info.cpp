#include "sim/check/instruction_info.hpp"

#include "gpu/arch.hpp"
#include "sim/check/lost_updates.hpp"
#include "sim/check/polling.hpp"

#include <algorithm>

namespace ckit::sim::check {
namespace {

FloatType float_type(Number type) {
    constexpr std::pair<Number, FloatType> types[] = {{Number::f16, FloatType::f16}, {Number::bf16, FloatType::bf16},
                                                      {Number::f32, FloatType::f32}, {Number::f64, FloatType::f64},
                                                      {Number::fp8, FloatType::fp8}, {Number::bf8, FloatType::bf8}};
    const auto* found = std::ranges::find(types, type, &std::pair<Number, FloatType>::first);
    return found == std::end(types) ? FloatType::none : found->second;
}

/// What each target's cache bits mean at the scope of the whole GPU, from the memory model in LLVM's AMDGPUUsage.
void describe_caches(InstructionInfo& info, gpu::Arch arch) {
    constexpr unsigned device_scope = 2;
    const Instruction& instruction = info.instruction;
    const Fields& fields = instruction.fields();
    const Work work = instruction.traits.work;
    const bool has_several_l2 = arch == gpu::Arch::gfx942 || arch == gpu::Arch::gfx950;
    const gpu::Target& target = gpu::target(arch);
    const bool has_scopes =
        target.generation == gpu::Generation::gfx12 || (!target.is_cdna() && work == Work::invalidate_vector_cache);

    bool is_device_wide = fields.sc0 != 0 || work == Work::write_back_l2 || work == Work::invalidate_vector_cache;
    if (has_scopes) {
        is_device_wide = fields.scope >= device_scope;
    } else if (has_several_l2 && instruction.category != Category::smem) {
        is_device_wide = fields.sc1 != 0;
    }
    info.passes_caches = is_device_wide || info.is_atomic();
    info.stays_in_l2 = has_several_l2 && !info.passes_caches;
    info.writes_back = work == Work::write_back_l2 && is_device_wide;
    info.invalidates =
        (work == Work::invalidate_vector_cache && is_device_wide) || work == Work::invalidate_scalar_cache;
}

} // namespace

RegisterSet::RegisterSet(const std::vector<Operand>& operands) {
    for (const Operand& operand : operands) {
        for (unsigned offset = 0; offset < operand.count; ++offset) {
            set(register_number(operand) + offset, true);
        }
    }
}

InstructionInfo::InstructionInfo(const Instruction& decoded)
    : instruction(decoded), read(registers_read(decoded)), written(registers_written(decoded)) {
    reads = RegisterSet(read);
    writes = RegisterSet(written);
    touches = reads;
    touches |= writes;
    overwrites_source = reads.meets(writes);

    const Category category = instruction.category;
    const Traits& traits = instruction.traits;
    if ((category == Category::valu || category == Category::mfma) && instruction.result.is_vector()) {
        result_type = float_type(traits.result_type);
        source_type = float_type(traits.source_type);
    }
    in_vmcnt = traits.raises(Counter::vm) || traits.raises(Counter::store);
    in_lgkmcnt = category != Category::smem && traits.raises(Counter::lgkm);
    is_counted = traits.counters != 0 || category == Category::wait;
    starts_division = traits.work == Work::division_start;
    ends_division = traits.work == Work::division_end;
    compares = traits.work == Work::compare && instruction.extension != Extension::sdwa;
    accumulates = traits.work == Work::atomic_sum;
    exchanges = traits.work == Work::atomic_exchange;
    joins_grid = traits.work == Work::grid_barrier;
}

// A plain read beside an atomic is how a compare-and-swap loop starts, and how code skips an atomic maximum that would
// change nothing. Beside a sum it is a read of the unfinished total.
bool need_order(Space space, const InstructionInfo& a, bool a_writes, const InstructionInfo& b, bool b_writes) {
    // The cache bits that `volatile` sets mean nothing to LDS.
    const bool both_atomic =
        space == Space::lds ? a.is_atomic() && b.is_atomic() : a.synchronises() && b.synchronises();
    if (a.polls || b.polls || (!a_writes && !b_writes) || both_atomic) {
        return false;
    }
    const InstructionInfo& writer = a_writes ? a : b;
    return (a_writes && b_writes) || !writer.is_atomic() || writer.accumulates;
}

const InstructionInfo& InfoTable::add(const Instruction& instruction) {
    const std::lock_guard lock(mutex_);
    const std::atomic_ref slot(by_index_[instruction.index]);
    if (slot.load() == nullptr) {
        InstructionInfo& info = infos_.emplace_back(instruction);
        info.polls = is_poll(program_, instruction);
        info.dependent_stores = find_dependent_stores(program_, instruction);
        describe_caches(info, arch_);
        slot.store(&info);
    }
    return *slot.load();
}

} // namespace ckit::sim::check
