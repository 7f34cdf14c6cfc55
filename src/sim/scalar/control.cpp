// Jumps, calls, barriers, waits, and the hardware registers and modes of a wave.
#include "sim/dispatch.hpp"
#include "sim/fault.hpp"
#include "sim/instruction_set.hpp"
#include "sim/wave.hpp"

#include <atomic>
#include <chrono>

namespace ckit::sim {
namespace {

const Program& program_of(const Wave& wave) {
    return *wave.group->dispatch->launch.program;
}

// Every loop has a jump, so this is where a wave gives way to others.
void go_to(Wave& wave, const Instruction& target) {
    wave.next = &target;
    if (--wave.slice <= 0) {
        wave.state = Wave::State::yielded;
    }
}

void jump(Wave& wave, const Instruction& instruction) {
    const auto* target = static_cast<const Instruction*>(instruction.detail);
    go_to(wave, target != nullptr ? *target : program_of(wave).at(instruction.jump_target()));
}

template <unsigned place, bool when_zero>
void jump_if(Wave& wave, const Instruction& instruction) {
    if ((wave.pair(place) == 0) == when_zero) {
        jump(wave, instruction);
    }
}

void get_pc(Wave& wave, const Instruction& instruction) {
    wave.set_pair(instruction.result.value, program_of(wave).base() + instruction.address + instruction.size);
}

void set_pc(Wave& wave, const Instruction& instruction) {
    const Program& program = program_of(wave);
    go_to(wave, program.at(wave.read64(instruction.sources[0]) - program.base()));
}

void swap_pc(Wave& wave, const Instruction& instruction) {
    set_pc(wave, instruction);
    get_pc(wave, instruction);
}

void call(Wave& wave, const Instruction& instruction) {
    get_pc(wave, instruction);
    go_to(wave, program_of(wave).at(instruction.jump_target()));
}

/// Memory operations complete at once, and there are no caches or priorities.
void do_nothing(Wave& /*wave*/, const Instruction& /*instruction*/) {}

/// Cache maintenance is how a kernel orders its accesses for other workgroups, which run on other threads.
void fence(Wave& /*wave*/, const Instruction& /*instruction*/) {
    std::atomic_thread_fence(std::memory_order_acq_rel);
}

template <Wave::State state>
void enter(Wave& wave, const Instruction& /*instruction*/) {
    wave.state = state;
}

void sleep(Wave& wave, const Instruction& /*instruction*/) {
    wave.polled = true;
    wave.slice -= Wave::poll_cost;
}

/// The operand is the number of the other waves. One that must wait runs the instruction again in its next turn.
void meet_other_workgroups(Wave& wave, const Instruction& instruction) {
    auto& barriers = wave.group->dispatch->global_barriers;
    GlobalBarrier& barrier = barriers[((wave.scalar[sreg::m0] >> 16) + instruction.field(0, 8)) % barriers.size()];
    if (wave.awaited_round == 0) {
        const Lanes& others = wave.vector[instruction.sources[0].value];
        wave.awaited_round = barrier.arrive(std::uint64_t{others[std::countr_zero(wave.exec()) % lane_count]} + 1);
    }
    if (barrier.is_done(wave.awaited_round)) {
        wave.awaited_round = 0;
        return;
    }
    --wave.next;
    wave.polled = true;
    wave.state = Wave::State::yielded;
}

void trap(Wave& /*wave*/, const Instruction& instruction) {
    constexpr int debugger_trap = 3; // without a debugger the wave goes on
    if (instruction.immediate != debugger_trap) {
        throw Stop(FaultKind::trap, "the kernel aborted");
    }
}

void halt(Wave& /*wave*/, const Instruction& instruction) {
    if (instruction.field(0, 1) != 0) {
        throw Stop(FaultKind::trap, "the wave halted itself");
    }
}

void send_message(Wave& wave, const Instruction& instruction) {
    constexpr unsigned interrupt = 1;
    if (instruction.field(0, 4) != interrupt) {
        unimplemented("a message other than an interrupt");
    }
    if (const auto& on_interrupt = wave.group->dispatch->launch.on_interrupt) {
        on_interrupt();
    }
}

template <unsigned nanoseconds_per_tick>
void read_clock(Wave& wave, const Instruction& instruction) {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    wave.set_pair(instruction.result.value, now.count() / nanoseconds_per_tick);
}

/// The bits of a hardware register that s_getreg and s_setreg name.
struct HardwareField {
    enum Id { mode = 1, status = 2, trap_status = 3, hardware_id = 4, memory_bases = 15, die_id = 20 };

    explicit HardwareField(const Instruction& instruction)
        : id(instruction.field(0, 6)), first(instruction.field(6, 5)),
          mask((~0U >> (31 - instruction.field(11, 5))) << first) {}

    unsigned id;
    unsigned first;
    std::uint32_t mask;
};

std::uint32_t hardware_register(const Wave& wave, unsigned id) {
    const std::uint64_t group = wave.group->number;
    switch (id) {
    case HardwareField::mode:
        return wave.mode.bits;
    case HardwareField::status:
        return wave.scalar[sreg::scc] | (wave.exec() == 0 ? 1 << 9 : 0) | (wave.vcc() == 0 ? 1 << 10 : 0);
    case HardwareField::trap_status:
        return 0;
    case HardwareField::hardware_id: // the wave's slot, SIMD, CU and shader engine
        return wave.number / 4 | (wave.number % 4) << 4 | (group / 32 % 9) << 8 | (group / 8 % 4) << 13;
    case HardwareField::memory_bases:
        return lds_aperture | scratch_aperture >> 16;
    case HardwareField::die_id: // workgroups go to the eight dies in turn
        return group % 8;
    default:
        unimplemented("reading hardware register " + std::to_string(id));
    }
}

void get_register(Wave& wave, const Instruction& instruction) {
    const HardwareField field(instruction);
    wave.scalar[instruction.result.value] = (hardware_register(wave, field.id) & field.mask) >> field.first;
}

void change_mode(Wave& wave, std::uint32_t mask, std::uint32_t bits) {
    wave.mode.bits = (wave.mode.bits & ~mask) | (bits & mask);
    wave.resume();
}

void set_register(Wave& wave, const Instruction& instruction) {
    const HardwareField field(instruction);
    if (field.id != HardwareField::mode) {
        unimplemented("writing hardware register " + std::to_string(field.id));
    }
    change_mode(wave, field.mask, wave.read32(instruction.sources[1]) << field.first);
}

void set_vector_skip(Wave& wave, const Instruction& instruction) {
    const std::uint32_t bit = wave.read32(instruction.sources[0]) >> (wave.read32(instruction.sources[1]) % 32) & 1;
    change_mode(wave, Mode::vector_skip_bit, bit != 0 ? Mode::vector_skip_bit : 0);
}

void set_index(Wave& wave, const Instruction& instruction) {
    wave.scalar[sreg::m0] = (wave.scalar[sreg::m0] & ~0xffU) | (wave.read32(instruction.sources[0]) & 0xff);
}

template <unsigned first_bit>
void set_indexed_operands(Wave& wave, const Instruction& instruction) {
    wave.scalar[sreg::m0] = (wave.scalar[sreg::m0] & ~0xf000U) | instruction.field(first_bit, 4) << 12;
}

void start_indexing(Wave& wave, const Instruction& instruction) {
    set_index(wave, instruction);
    set_indexed_operands<8>(wave, instruction);
    change_mode(wave, Mode::register_index_bit, Mode::register_index_bit);
}

void stop_indexing(Wave& wave, const Instruction& /*instruction*/) {
    change_mode(wave, Mode::register_index_bit, 0);
}

void add_jumps(InstructionSet& set) {
    const auto add = [&](const char* mnemonic, Handler execute, Effects effects) {
        set.add(mnemonic, {execute, Category::branch, 0, {}, static_cast<Effects>(effects | jumps_relative)});
    };
    add("s_branch", jump, ends_block);
    add("s_cbranch_scc0", jump_if<sreg::scc, true>, reads_scc);
    add("s_cbranch_scc1", jump_if<sreg::scc, false>, reads_scc);
    add("s_cbranch_vccz", jump_if<sreg::vcc, true>, reads_vcc);
    add("s_cbranch_vccnz", jump_if<sreg::vcc, false>, reads_vcc);
    add("s_cbranch_execz", jump_if<sreg::exec, true>, reads_exec);
    add("s_cbranch_execnz", jump_if<sreg::exec, false>, reads_exec);
    for (const char* mnemonic :
         {"s_cbranch_cdbgsys", "s_cbranch_cdbguser", "s_cbranch_cdbgsys_or_user", "s_cbranch_cdbgsys_and_user"}) {
        set.add(mnemonic, {do_nothing, Category::branch, 0}); // taken only under a debugger
    }
    set.add("s_getpc_b64", {get_pc, Category::salu});
    set.add("s_setpc_b64", {set_pc, Category::branch, 0, {Type::b64}, ends_block});
    set.add("s_swappc_b64", {swap_pc, Category::branch, 1, {Type::b64}});
    set.add("s_call_b64", {call, Category::branch});
}

void add_modes(InstructionSet& set) {
    set.add("s_getreg_b32", {get_register, Category::salu});
    set.add("s_setreg_b32", {set_register, Category::salu, 0});
    set.add("s_setreg_imm32_b32", {set_register, Category::salu, 0});
    set.add("s_setvskip", {set_vector_skip, Category::salu, 0});
    set.add("s_set_gpr_idx_on", {start_indexing, Category::salu, 0, {}, writes_m0});
    set.add("s_set_gpr_idx_idx", {set_index, Category::salu, 0, {}, writes_m0});
    set.add("s_set_gpr_idx_mode", {set_indexed_operands<0>, Category::control, 0});
    set.add("s_set_gpr_idx_off", {stop_indexing, Category::control, 0});
}

} // namespace

void add_control(InstructionSet& set) {
    add_jumps(set);
    add_modes(set);
    set.add("s_endpgm", {enter<Wave::State::ended>, Category::control, 0, {}, ends_block});
    set.add("s_barrier", {enter<Wave::State::at_barrier>, Category::barrier, 0});
    set.add("ds_gws_barrier", {meet_other_workgroups, Category::lds, 0, {}, reads_m0});
    set.add("s_waitcnt", {do_nothing, Category::wait, 0});
    set.add("s_sleep", {sleep, Category::control, 0});
    set.add("s_trap", {trap, Category::control, 0});
    set.add("s_sethalt", {halt, Category::control, 0});
    set.add("s_sendmsg", {send_message, Category::control, 0});
    set.add("s_memtime", {read_clock<1>, Category::smem});
    set.add("s_memrealtime", {read_clock<10>, Category::smem});
    for (const char* mnemonic :
         {"s_nop", "s_setprio", "s_wakeup", "s_icache_inv", "s_incperflevel", "s_decperflevel", "s_ttracedata",
          "s_atc_probe", "s_atc_probe_buffer", "s_dcache_discard", "s_dcache_discard_x2", "ds_nop"}) {
        set.add(mnemonic, {do_nothing, Category::control, 0});
    }
    for (const char* mnemonic : {"s_dcache_inv", "s_dcache_inv_vol", "s_dcache_wb", "s_dcache_wb_vol", "buffer_wbl2",
                                 "buffer_inv", "buffer_invl2", "buffer_wbinvl1", "buffer_wbinvl1_vol"}) {
        set.add(mnemonic, {fence, Category::control, 0});
    }
}

} // namespace ckit::sim
