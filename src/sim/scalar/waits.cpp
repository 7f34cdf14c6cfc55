// Waits and cache maintenance. Memory operations complete at once and there are no caches, so these matter mostly to
// observers, by their traits.
#include "gpu/arch.hpp"
#include "sim/instruction_set.hpp"

#include <atomic>

namespace ckit::sim {
namespace {

void do_nothing(Wave& /*wave*/, const Instruction& /*instruction*/) {}

/// Cache maintenance is how a kernel orders its accesses for other workgroups, which run on other threads.
void fence(Wave& /*wave*/, const Instruction& /*instruction*/) {
    std::atomic_thread_fence(std::memory_order_acq_rel);
}

/// A count that the counter cannot exceed waits for nothing.
void allow(Instruction& instruction, const Binding& binding, Counter counter, unsigned most) {
    if (most < most_outstanding(binding.target.generation, counter)) {
        instruction.traits.waits.at(static_cast<std::size_t>(counter)) = most;
    }
}

template <Counter first>
void bind_two_counters(Instruction& instruction, Binding& binding) {
    allow(instruction, binding, first, instruction.fields().vm_count);
    allow(instruction, binding, Counter::lgkm, instruction.fields().lgkm_count);
}

template <Counter counter>
void bind_one_counter(Instruction& instruction, Binding& binding) {
    allow(instruction, binding, counter, instruction.fields().simm16);
}

/// gfx11 adds a register to the count. Compilers give `null`.
template <Counter counter>
void bind_with_register(Instruction& instruction, Binding& binding) {
    bind_one_counter<counter>(instruction, binding);
    if (!contains(binding.description.text, " null")) {
        instruction.execute = nullptr;
    }
}

void bind_all_counters(Instruction& instruction, Binding& /*binding*/) {
    instruction.traits.waits.fill(0);
}

void add_counter_waits(InstructionSet& set) {
    const auto add = [&](const char* mnemonic, decltype(Definition::bind) bind) {
        set.add(mnemonic, {.execute = do_nothing, .category = Category::wait, .results = 0, .bind = bind});
    };
    if (set.generation() == gpu::Generation::gfx12) {
        add("s_waitcnt", bind_all_counters); // here it ignores its operand
        add("s_wait_loadcnt", bind_one_counter<Counter::vm>);
        add("s_wait_storecnt", bind_one_counter<Counter::store>);
        add("s_wait_dscnt", bind_one_counter<Counter::lgkm>);
        add("s_wait_kmcnt", bind_one_counter<Counter::km>);
        add("s_wait_loadcnt_dscnt", bind_two_counters<Counter::vm>);
        add("s_wait_storecnt_dscnt", bind_two_counters<Counter::store>);
        for (const char* of_graphics : {"s_wait_expcnt", "s_wait_samplecnt", "s_wait_bvhcnt"}) {
            add(of_graphics, nullptr);
        }
    } else {
        add("s_waitcnt", bind_two_counters<Counter::vm>);
    }
    if (set.generation() == gpu::Generation::gfx11) {
        add("s_waitcnt_vmcnt", bind_with_register<Counter::vm>);
        add("s_waitcnt_vscnt", bind_with_register<Counter::store>);
        add("s_waitcnt_lgkmcnt", bind_with_register<Counter::lgkm>);
        add("s_waitcnt_expcnt", nullptr);
    }
    if (set.is_rdna()) {
        add("s_wait_idle", bind_all_counters);
        for (const char* mnemonic : {"s_waitcnt_depctr", "s_wait_alu"}) {
            set.add(mnemonic, doing(Work::wait_alu, {do_nothing, Category::control, 0}));
        }
    }
}

void add_cache_maintenance(InstructionSet& set) {
    const auto add = [&](Work work, std::initializer_list<const char*> mnemonics) {
        for (const char* mnemonic : mnemonics) {
            set.add(mnemonic, doing(work, {fence, Category::control, 0}));
        }
    };
    if (set.is_rdna()) {
        add(Work::invalidate_scalar_cache, {"s_dcache_inv", "s_gl1_inv"});
        add(Work::write_back_l2, {"global_wb", "global_wbinv"});
        add(Work::invalidate_vector_cache, {"buffer_gl0_inv", "global_inv"});
        Definition outer = doing(Work::invalidate_vector_cache, {fence, Category::control, 0});
        outer.bind = [](Instruction& /*instruction*/, Binding& binding) { binding.description.fields.scope = 2; };
        set.add("buffer_gl1_inv", outer); // what gfx12 says by the device's scope
        return;
    }
    add(Work::invalidate_scalar_cache, {"s_dcache_inv", "s_dcache_inv_vol"});
    add(Work::write_back_scalar_cache, {"s_dcache_wb", "s_dcache_wb_vol"});
    add(Work::write_back_l2, {"buffer_wbl2"});
    add(Work::invalidate_vector_cache, {"buffer_inv", "buffer_invl2", "buffer_wbinvl1", "buffer_wbinvl1_vol"});
}

} // namespace

void add_waits(InstructionSet& set) {
    add_counter_waits(set);
    add_cache_maintenance(set);
}

} // namespace ckit::sim
