#include "sim/run/execute.hpp"

#include "sim/fault.hpp"
#include "sim/observer.hpp"

namespace ckit::sim {
namespace {

using State = Wave::State;

void step_observed(Wave& wave, const Instruction& instruction) {
    const bool stores_to_lds =
        instruction.category == Category::lds && instruction.has(stores) && !instruction.has(loads);
    if ((stores_to_lds || instruction.has(to_lds)) && wave.gives_way()) {
        return;
    }
    const auto observers = wave.group->observers;
    for (const auto& observer : observers) {
        observer->before(wave, instruction);
    }
    instruction.execute(wave, instruction);
    for (const auto& observer : observers) {
        observer->after(wave, instruction);
    }
}

/// M0 has the index, and a bit for each of three sources and the result that says whether it applies.
Instruction with_indexed_registers(Instruction instruction, std::uint32_t m0) {
    const std::array operands{&instruction.sources[0], &instruction.sources[1], &instruction.sources[2],
                              &instruction.result};
    for (unsigned at = 0; at < operands.size(); ++at) {
        Operand& operand = *operands[at];
        if (operand.is_vector() && ((m0 >> (12 + at)) & 1) != 0) {
            operand.value += m0 & 0xff;
            if (operand.value + operand.count > vreg::count) {
                throw Stop(FaultKind::memory, "a register index of " + std::to_string(m0 & 0xff) + " is too large");
            }
        }
    }
    return instruction;
}

void step_modal(Wave& wave, const Instruction& instruction) {
    if (wave.mode.skips_vector() && instruction.category >= Category::valu) {
        return;
    }
    if (wave.mode.indexes_registers() && instruction.category == Category::valu) {
        step_observed(wave, with_indexed_registers(instruction, wave.scalar[sreg::m0]));
    } else {
        step_observed(wave, instruction);
    }
}

void run(Wave& wave) {
    do {
        while (wave.state == State::modal) {
            step_modal(wave, *wave.next++);
        }
        if (wave.observed) {
            while (wave.state == State::running) {
                step_observed(wave, *wave.next++);
            }
        } else {
            while (wave.state == State::running) {
                const Instruction& instruction = *wave.next++;
                __builtin_prefetch((&instruction)[lookahead].detail);
                instruction.execute(wave, instruction);
            }
        }
    } while (wave.state == State::modal);
}

} // namespace

void execute(Wave& wave) {
    wave.resume();
    try {
        run(wave);
    } catch (Stop& stop) {
        stop.site = {wave.next - 1, wave.group->id, wave.number};
        throw;
    }
}

} // namespace ckit::sim
