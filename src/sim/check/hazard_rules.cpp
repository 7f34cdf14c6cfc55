// Sources: the tables of "manually inserted wait states" and "dependency resolution" in the CDNA ISA guides, and LLVM
// 22's GCNHazardRecognizer. Where LLVM is stricter than the guide, and AMD's own assembly follows the guide, so do we.
#include "sim/check/hazard_rules.hpp"

#include "gpu/mfma.hpp"
#include "sim/check/instruction_info.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace ckit::sim::check {
namespace {

enum Family : std::uint8_t {
    cdna1 = 1 << 0,
    cdna2 = 1 << 1,
    cdna3 = 1 << 2,
    cdna4 = 1 << 3,
    rdna3 = 1 << 4,
    later_rdna = 1 << 5, ///< gfx1150 and on
};
constexpr unsigned cdna3_on = cdna3 | cdna4;
constexpr unsigned cdna2_on = cdna2 | cdna3_on;
constexpr unsigned cdna = cdna1 | cdna2_on;
constexpr unsigned rdna = rdna3 | later_rdna;

/// What an instruction is to the rules. It may be several of these.
enum Sort : std::uint32_t {
    salu = 1 << 0,
    simple = 1 << 1, ///< of the vector ALU, and none of the next two
    transcendental = 1 << 2,
    dot = 1 << 3,
    partial = 1 << 4, ///< writes a part of a register
    dpp = 1 << 5,
    lane_read = 1 << 6,
    lane_write = 1 << 7,
    lane_permute = 1 << 8,
    div_fmas = 1 << 9,
    fma_f64 = 1 << 10,
    accumulator_read = 1 << 11,
    accumulator_write = 1 << 12,
    vector_memory = 1 << 13,
    lds = 1 << 14,
    wide_store = 1 << 15, ///< reads its data late
    m0_reader = 1 << 16,  ///< reads M0 early
    set_register = 1 << 17,
    get_register = 1 << 18,
    xdl = 1 << 19,   ///< a matrix instruction for inputs of less than 32 bits
    sgemm = 1 << 20, ///< for f32
    dgemm_4x4 = 1 << 21,
    dgemm_16x16 = 1 << 22,
    two_passes = 1 << 23,
    longer_xdl = 1 << 24, ///< of more passes than two
};
constexpr unsigned valu = simple | transcendental | dot;
constexpr unsigned memory = vector_memory | lds;
constexpr unsigned dgemm = dgemm_4x4 | dgemm_16x16;
constexpr unsigned matrix = xdl | sgemm | dgemm;

/// The registers through which two instructions depend on each other.
enum Part : std::uint8_t {
    vector_results,
    scalar_results,
    vector_sources,
    scalar_sources,
    constants, ///< scalar sources but for a carry or a select's mask
    source_0,
    source_1,
    sources_ab,
    source_c,
    store_data,
    exec,
    vcc,
    m0,
    part_count,
    anything = part_count,
};

struct Step {
    explicit Step(const Instruction& decoded);

    const Instruction* instruction;
    unsigned sorts = 0;
    unsigned passes = 0; ///< of four cycles, for which a matrix instruction holds its unit
    std::array<RegisterSet, part_count> parts;
    std::uint64_t ready = 0; ///< the wait state in which it would issue if its unit were free
    std::uint64_t issued = 0;
};

bool same_operation(const Step& first, const Step& second) {
    return first.instruction->description->mnemonic == second.instruction->description->mnemonic;
}

/// The matrix unit forwards a result that is, whole, the next instruction's C.
bool same_accumulator(const Step& first, const Step& second) {
    const Operand& result = first.instruction->result;
    const Instruction& next = *second.instruction;
    const Operand& c = next.has(reads_result) ? next.result : next.sources[2];
    return result.value == c.value && result.count == c.count;
}

bool other_accumulator(const Step& first, const Step& second) {
    return !same_accumulator(first, second);
}

bool other_operation(const Step& first, const Step& second) {
    return !same_operation(first, second);
}

bool same_hardware_register(const Step& first, const Step& second) {
    return ((first.instruction->immediate ^ second.instruction->immediate) & 63) == 0;
}

struct States {
    int count;
    bool adds_passes = false; ///< of the first instruction

    States(int fixed) : count(fixed) {} // NOLINT(google-explicit-constructor): keeps the table short
    unsigned after(const Step& first) const {
        return std::max(count + static_cast<int>(adds_passes ? first.passes : 0), 0);
    }
};

States passes(int more) {
    States states(more);
    states.adds_passes = true;
    return states;
}

struct Rule {
    unsigned families;
    unsigned first;
    Part first_part;
    unsigned second;
    Part second_part;
    States states;
    bool (*condition)(const Step& first, const Step& second) = nullptr;
};

// clang-format off
const Rule rules[] = {
    {cdna,          valu, scalar_results, vector_memory, scalar_sources, 5},
    {cdna,          valu, scalar_results, lane_read | lane_write, source_1, 4},
    {cdna,          valu, scalar_results, div_fmas, vcc, 4},
    {cdna,          valu, scalar_results, dpp, exec, 5},
    {cdna,          valu, vector_results, dpp, source_0, 2},
    {cdna,          salu, scalar_results, m0_reader, m0, 1},
    {cdna,          set_register, anything, set_register | get_register, anything, 2, same_hardware_register},
    {cdna1 | cdna2, wide_store, store_data, valu | matrix, vector_results, 1},
    {cdna3_on,      wide_store, store_data, valu | matrix, vector_results, 2},
    {cdna3_on,      transcendental, vector_results, simple | dot | matrix, vector_sources, 1},
    {cdna3_on,      partial, vector_results, valu | matrix, vector_sources, 1},
    {cdna3_on,      valu, scalar_results, valu, constants, 2},
    {cdna3_on,      valu, scalar_results, lane_read | lane_write, exec, 4},
    {cdna3_on,      valu, vector_results, lane_read, source_0, 1},
    {cdna4,         valu, scalar_results, lane_permute, exec, 4},
    {cdna4,         valu, vector_results, lane_permute, vector_sources, 2},

    // Dot products.
    {cdna2_on, dot, vector_results, dot, sources_ab, 3},
    {cdna2_on, dot, vector_results, valu | memory, vector_sources, 3, other_operation},
    {cdna2_on, dot, vector_results, valu, vector_results, 3, other_operation},

    // Before a matrix instruction.
    {cdna,     valu, scalar_results, matrix, exec, 4},
    {cdna2_on, simple | transcendental, vector_results, matrix, vector_sources, 2},

    // A matrix result, used by anything but the next C.
    {cdna2,    xdl | sgemm, vector_results, matrix, sources_ab, passes(3)},
    {cdna2,    xdl | sgemm, vector_results, valu | memory, vector_sources, passes(3)},
    {cdna2,    xdl | sgemm, vector_results, valu | memory, vector_results, passes(3)},
    {cdna3_on, xdl, vector_results, matrix, sources_ab, passes(3)},
    {cdna3_on, xdl, vector_results, valu | memory, vector_sources, passes(3)},
    {cdna3_on, xdl, vector_results, valu | memory, vector_results, passes(3)},
    {cdna4,    longer_xdl, vector_results, matrix, sources_ab, passes(4)},
    {cdna4,    longer_xdl, vector_results, valu | memory, vector_sources, passes(4)},
    {cdna4,    longer_xdl, vector_results, valu | memory, vector_results, passes(4)},
    {cdna3_on, sgemm, vector_results, matrix, sources_ab, passes(2)},
    {cdna3_on, sgemm, vector_results, valu | memory, vector_sources, passes(2)},
    {cdna3_on, sgemm, vector_results, valu | memory, vector_results, passes(2)},
    {cdna2_on, dgemm_4x4, vector_results, matrix, sources_ab, 6},
    {cdna2_on, dgemm_4x4, vector_results, valu, vector_sources, 6},
    {cdna2_on, dgemm_4x4, vector_results, memory, vector_sources, 9},
    {cdna2_on, dgemm_4x4, vector_results, valu | memory, vector_results, 6},
    {cdna2_on, dgemm_16x16, vector_results, matrix, sources_ab, 11},
    {cdna2_on, dgemm_16x16, vector_results, valu, vector_sources, 11},
    {cdna4,    dgemm_16x16, vector_results, matrix, sources_ab, 19},
    {cdna4,    dgemm_16x16, vector_results, valu, vector_sources, 19},
    {cdna2_on, dgemm_16x16, vector_results, memory, vector_sources, 18},
    {cdna2_on, dgemm_16x16, vector_results, valu | memory, vector_results, 11},
    {cdna2_on, dgemm, anything, fma_f64, anything, 2},

    // A matrix result as the next C.
    {cdna2,    xdl | sgemm, vector_results, xdl | sgemm, source_c, passes(0), other_accumulator},
    {cdna2,    xdl | sgemm, vector_results, dgemm, source_c, passes(1), other_accumulator},
    {cdna2,    dgemm_4x4, vector_results, dgemm, source_c, 4, other_accumulator},
    {cdna2,    dgemm_16x16, vector_results, dgemm, source_c, 9, other_accumulator},
    {cdna2_on, dgemm_4x4, vector_results, dgemm_4x4, source_c, 4},
    {cdna3_on, two_passes, vector_results, matrix, source_c, 2, same_accumulator},
    {cdna3_on, xdl, vector_results, matrix, source_c, passes(1), other_accumulator},
    {cdna4,    xdl, vector_results, xdl, source_c, passes(2), other_accumulator},
    {cdna4,    longer_xdl, vector_results, matrix, source_c, passes(2), other_accumulator},
    {cdna3_on, sgemm, vector_results, sgemm | dgemm, source_c, passes(0), other_accumulator},
    {cdna3_on, dgemm_4x4, vector_results, sgemm | dgemm, source_c, 4, other_accumulator},
    {cdna3,    dgemm_16x16, vector_results, sgemm | dgemm, source_c, 9, other_accumulator},
    {cdna4,    dgemm_16x16, vector_results, sgemm | dgemm, source_c, 17, other_accumulator},

    // C is read pass by pass.
    {cdna2,    xdl | sgemm, source_c, valu, vector_results, passes(-1)},
    {cdna3_on, xdl, source_c, valu, vector_results, passes(-1)},

    // CDNA 1 has its accumulators in a file of their own, which only v_accvgpr_read and v_accvgpr_write reach.
    {cdna1, valu, scalar_results, accumulator_write, exec, 4},
    {cdna1, valu, vector_results, matrix, sources_ab, 2},
    {cdna1, valu, vector_results, accumulator_write, vector_sources, 2},
    {cdna1, matrix, vector_results, matrix, source_c, 2, other_accumulator},
    {cdna1, matrix, vector_results, matrix, sources_ab, 4},
    {cdna1, matrix, vector_results, accumulator_read, vector_sources, passes(2)},
    {cdna1, matrix, vector_results, accumulator_write, vector_results, passes(-1)},
    {cdna1, sgemm | longer_xdl, source_c, accumulator_write, vector_results, passes(-3)},
    {cdna1, accumulator_write, vector_results, matrix, source_c, 1},
    {cdna1, accumulator_write, vector_results, matrix, sources_ab, 3},
    {cdna1, accumulator_write, vector_results, accumulator_read, vector_sources, 3},
    {cdna1, accumulator_read, vector_results, memory, vector_sources, 2},

    // RDNA waits for nearly all results itself. Its wait states are vector instructions.
    {rdna,  matrix, vector_results, matrix, sources_ab, 1},
    {rdna,  valu, scalar_results, lane_permute, exec, 1},
    {rdna3, transcendental, vector_results, valu | matrix, vector_sources, 6},
};
// clang-format on

Family family_of(gpu::Arch arch) {
    switch (arch) {
    case gpu::Arch::gfx908:
        return cdna1;
    case gpu::Arch::gfx90a:
        return cdna2;
    case gpu::Arch::gfx942:
        return cdna3;
    case gpu::Arch::gfx950:
        return cdna4;
    default:
        return arch >= gpu::Arch::gfx1100 && arch <= gpu::Arch::gfx1103 ? rdna3 : later_rdna;
    }
}

unsigned matrix_sorts(const gpu::MfmaInstruction& row, unsigned passes) {
    if (row.a == gpu::MatrixType::f64) {
        return row.m == 4 ? dgemm_4x4 : dgemm_16x16;
    }
    const unsigned length = passes == 2 ? two_passes : 0;
    return length | (row.a == gpu::MatrixType::f32 ? sgemm : xdl | (passes > 2 ? longer_xdl : 0));
}

unsigned memory_sorts(const Instruction& instruction) {
    const bool is_buffer = instruction.category == Category::buffer;
    const bool is_wide =
        instruction.sources[source::data].count > 2 && !(is_buffer && instruction.sources[source::offset].is_scalar());
    return vector_memory | (is_wide ? wide_store : 0) | (instruction.has(to_lds) && !is_buffer ? m0_reader : 0);
}

bool is_accumulator(const Operand& operand) {
    return operand.is_vector() && operand.value >= vreg::first_agpr;
}

unsigned work_sorts(const Instruction& instruction) {
    switch (instruction.traits.work) {
    case Work::transcendental:
        return transcendental;
    case Work::dot:
        return dot;
    case Work::read_lane:
        return lane_read;
    case Work::write_lane:
        return lane_write;
    case Work::permute_lanes:
        return lane_permute;
    case Work::division_step:
        return div_fmas;
    case Work::multiply_add:
        return instruction.traits.result_type == Number::f64 ? fma_f64 : 0;
    case Work::indexed_move:
    case Work::message:
    case Work::grid_barrier:
        return m0_reader;
    case Work::set_register:
        return set_register;
    case Work::get_register:
        return get_register;
    default:
        return 0;
    }
}

unsigned sorts_of(const Instruction& instruction) {
    const unsigned sorts = work_sorts(instruction);
    if (instruction.category >= Category::buffer) {
        return memory_sorts(instruction);
    }
    if (instruction.category == Category::lds) {
        return sorts | lds | (instruction.has(reads_m0) ? m0_reader : 0);
    }
    if (instruction.category != Category::valu) {
        return sorts | (instruction.category == Category::salu ? salu : 0);
    }
    return sorts | ((sorts & (transcendental | dot)) == 0 ? simple : 0) |
           (instruction.traits.writes_upper_part ? partial : 0) | (instruction.extension == Extension::dpp ? dpp : 0) |
           (is_accumulator(instruction.sources[0]) ? accumulator_read : 0) |
           (is_accumulator(instruction.result) ? accumulator_write : 0);
}

RegisterSet set_of(std::vector<Operand> operands, std::optional<Operand::Kind> kind = {}) {
    std::erase_if(operands, [&](const Operand& operand) {
        return kind ? operand.kind != *kind : !operand.is_vector() && !operand.is_scalar();
    });
    return RegisterSet(operands);
}

RegisterSet scalar_set(unsigned place, std::uint8_t count) {
    return RegisterSet({{.kind = Operand::Kind::scalar, .count = count, .value = place}});
}

Step::Step(const Instruction& decoded) : instruction(&decoded) {
    const gpu::MfmaInstruction* row = matrix_of(decoded);
    passes = row != nullptr ? row->cycles / 4 : 0;
    sorts = row != nullptr ? matrix_sorts(*row, passes) : sorts_of(decoded);
    if (sorts == 0) {
        return;
    }
    const std::vector<Operand> read = registers_read(decoded);
    const std::vector<Operand> written = registers_written(decoded);
    const auto& sources = decoded.sources;
    parts[vector_results] = set_of(written, Operand::Kind::vector);
    parts[scalar_results] = set_of(written, Operand::Kind::scalar);
    parts[vector_sources] = set_of(read, Operand::Kind::vector);
    parts[scalar_sources] = set_of(read, Operand::Kind::scalar);
    parts[constants] = decoded.traits.source_types[2] == Number::mask
                           ? set_of({sources[0], sources[1]}, Operand::Kind::scalar)
                           : set_of({sources.begin(), sources.end()}, Operand::Kind::scalar);
    parts[source_0] = set_of({sources[0]});
    parts[source_1] = set_of({sources[1]});
    const bool is_sparse = row != nullptr && row->form == gpu::MfmaForm::sparse;
    parts[sources_ab] = set_of({sources[0], sources[1], is_sparse ? sources[2] : Operand{}, sources[3], sources[4]});
    parts[source_c] = set_of({is_sparse ? decoded.result : sources[2]});
    parts[store_data] = set_of({sources[source::data]});
    parts[exec] = scalar_set(sreg::exec, 2);
    parts[vcc] = scalar_set(sreg::vcc, 2);
    parts[m0] = scalar_set(sreg::m0, 1);
}

/// Each instruction takes one wait state, and s_nop more. A matrix instruction also waits for the one before it to
/// leave the unit. The compiler does not count that time, but hand-written code does.
void schedule_cdna(std::span<Step> steps) {
    std::uint64_t now = 0;
    std::uint64_t unit_free = 0;
    for (Step& step : steps) {
        step.ready = now;
        step.issued = step.passes != 0 ? std::max(now, unit_free) : now;
        unit_free = step.passes != 0 ? step.issued + step.passes : unit_free;
        now = step.issued + 1 + (step.instruction->traits.work == Work::nop ? step.instruction->immediate & 15 : 0);
    }
}

/// A memory or cache instruction waits for the vector ALU to drain, as s_waitcnt_depctr does with a va_vdst of 0. Two
/// transcendentals push an earlier one out of their unit.
void schedule_rdna(std::span<Step> steps) {
    std::uint64_t now = 0;
    for (Step& step : steps) {
        const Instruction& instruction = *step.instruction;
        step.ready = step.issued = now;
        const Work work = instruction.traits.work;
        const bool drains = work == Work::invalidate_vector_cache || work == Work::write_back_l2 ||
                            (work == Work::wait_alu && (instruction.immediate >> 12 & 15) == 0);
        if (drains || (step.sorts & memory) != 0) {
            now += hazard_reach;
        } else if ((step.sorts & transcendental) != 0) {
            step.issued += 2;
            now += 3;
        } else if ((step.sorts & (valu | matrix)) != 0) {
            ++now;
        }
    }
}

std::string common_register(const RegisterSet& first, const RegisterSet& second) {
    unsigned number = 0;
    while (!first.has(number) || !second.has(number)) {
        ++number;
    }
    return number < first_scalar_number ? register_name(Operand::Kind::vector, number)
                                        : register_name(Operand::Kind::scalar, number - first_scalar_number);
}

std::string dependence_of(const Rule& rule, const Step& first, const Step& second) {
    if (rule.first_part == anything) {
        return "follows";
    }
    const bool is_result = rule.first_part == vector_results || rule.first_part == scalar_results;
    return fmt::format("{} {}, {}", rule.second_part == vector_results ? "overwrites" : "reads",
                       common_register(first.parts[rule.first_part], second.parts[rule.second_part]),
                       is_result ? "a result of" : "which is still being read by");
}

std::string remedy_for(const Rule& rule, unsigned states) {
    if (rule.families == rdna3) {
        return "s_waitcnt_depctr 0xfff";
    }
    if (rule.families == rdna) {
        return rule.second == matrix ? "v_nop" : "v_mov_b32 of a register to itself";
    }
    constexpr unsigned most = 8; // that one s_nop gives on every target
    Strings nops;
    for (; states > 0; states -= std::min(states, most)) {
        nops.push_back(fmt::format("s_nop {}", std::min(states, most) - 1));
    }
    return join(nops, "; ");
}

/// Seen in aiter's kernels for gfx942 and gfx950.
bool is_undercut(const Rule& rule, const Step& first, const Step& second) {
    const bool stays_in_alu = (second.sorts & (valu | matrix)) != 0 && rule.first_part == vector_results;
    return rule.second_part == constants || rule.second_part == m0 ||
           (stays_in_alu && second.issued > first.issued + 1);
}

bool applies(const Rule& rule, const Step& first, const Step& second) {
    return (second.sorts & rule.second) != 0 &&
           (rule.first_part == anything || first.parts[rule.first_part].meets(second.parts[rule.second_part])) &&
           (rule.condition == nullptr || rule.condition(first, second));
}

} // namespace

std::vector<Hazard> find_hazards(gpu::Arch arch, std::span<const Instruction* const> path, std::size_t start) {
    const Family family = family_of(arch);
    std::vector<Step> steps;
    steps.reserve(path.size());
    for (const Instruction* instruction : path) {
        steps.emplace_back(*instruction);
    }
    (family & cdna) != 0 ? schedule_cdna(steps) : schedule_rdna(steps);

    std::map<std::size_t, Hazard> worst; // by the second instruction
    for (std::size_t at = 0; at < steps.size(); ++at) {
        const Step& first = steps[at];
        for (const Rule& rule : rules) {
            if ((rule.families & family) == 0 || (rule.first & first.sorts) == 0) {
                continue;
            }
            const unsigned needed = rule.states.after(first);
            RegisterSet written = first.parts[scalar_results];
            for (std::size_t next = at + 1; next < steps.size(); ++next) {
                const Step& second = steps[next];
                const unsigned found = second.ready - first.issued - 1;
                // A store that has been waited for has read its data.
                if (found >= needed ||
                    (rule.first_part == store_data && second.instruction->traits.waits_for(Counter::vm) == 0U)) {
                    break;
                }
                // The scalar ALU does wait for the vector ALU's results, which come in order.
                if ((second.sorts & valu) != 0) {
                    written |= second.parts[scalar_results];
                }
                if ((second.sorts & salu) != 0 && (first.sorts & valu) != 0 && rule.first_part == scalar_results &&
                    (written.meets(second.parts[scalar_sources]) || written.meets(second.parts[scalar_results]))) {
                    break;
                }
                if (next < start || !applies(rule, first, second)) {
                    continue;
                }
                if (Hazard& hazard = worst[next]; needed - found > hazard.needed - hazard.found) {
                    hazard = {first.instruction,
                              second.instruction,
                              dependence_of(rule, first, second),
                              needed,
                              found,
                              remedy_for(rule, needed - found),
                              is_undercut(rule, first, second)};
                }
            }
        }
    }
    std::vector<Hazard> hazards;
    hazards.reserve(worst.size());
    for (auto& [at, hazard] : worst) {
        hazards.push_back(std::move(hazard));
    }
    return hazards;
}

} // namespace ckit::sim::check
