// The classes follow the counts in rocprof-compute's documentation and sample workloads.
#include "sim/counters/classes.hpp"

#include "gpu/mfma.hpp"

namespace ckit::sim {
namespace {

using report::Counters;

/// "FMA_F32", "INT64" or "CVT". Empty for what is in no class: moves, bit operations, and floats' minima and compares.
std::string arithmetic_class(const Traits& traits) {
    if (traits.work == Work::convert) {
        return "CVT";
    }
    const Number type = traits.result_type;
    if (type == Number::f16 || type == Number::f32 || type == Number::f64) {
        constexpr std::pair<Work, const char*> classes[] = {{Work::add, "ADD"},
                                                            {Work::multiply, "MUL"},
                                                            {Work::multiply_add, "FMA"},
                                                            {Work::division_step, "FMA"},
                                                            {Work::transcendental, "TRANS"}};
        for (const auto& [work, name] : classes) {
            if (work == traits.work) {
                return name + std::string(type == Number::f16 ? "_F16" : type == Number::f32 ? "_F32" : "_F64");
            }
        }
    }
    const auto has = [&](Number integer) { return traits.result_type == integer || traits.source_type == integer; };
    return has(Number::int64) ? "INT64" : has(Number::int32) ? "INT32" : "";
}

/// The classes count a packed instruction as its plain kind, and a dot product of floats not at all.
void add_unclassed_operations(Counters& counters, const Instruction& instruction) {
    const Traits& traits = instruction.traits;
    const bool is_packed = instruction.description->mnemonic.starts_with("v_pk_");
    const bool takes_halves = traits.source_type == Number::f16 || traits.source_type == Number::bf16;
    if (traits.work == Work::dot && takes_halves) {
        counters["SIM_PACKED_OPS_F16"] = 4;
    } else if (const std::string name = arithmetic_class(traits); is_packed && contains(name, "_F")) {
        counters["SIM_PACKED_OPS" + name.substr(name.find('_'))] = traits.work == Work::multiply_add ? 2 : 1;
    }
}

std::string counter_type(const gpu::MfmaInstruction& mfma) {
    switch (std::max(gpu::bits_of(mfma.a), gpu::bits_of(mfma.b))) {
    case 4:
    case 6:
        return mfma.a == gpu::MatrixType::i4 ? "I8" : "F6F4"; // no counter is for i4
    case 8:
        return mfma.a == gpu::MatrixType::i8 ? "I8" : "F8";
    default:
        return to_upper(gpu::to_string(mfma.a));
    }
}

void add_mfma(Counters& counters, const gpu::MfmaInstruction& mfma) {
    constexpr double operations_per_mop = 512;
    const std::string type = counter_type(mfma);
    counters.insert({{"SQ_INSTS_VALU", 1},
                     {"SQ_INSTS_MFMA", 1},
                     {"SQ_INSTS_VALU_MFMA_" + type, 1},
                     {"SQ_INSTS_VALU_MFMA_MOPS_" + type, mfma.operations() / operations_per_mop},
                     {"SQ_VALU_MFMA_BUSY_CYCLES", mfma.cycles}});
}

AccessKind kind_of(const Instruction& instruction) {
    if (!instruction.has(stores) || instruction.has(to_lds)) {
        return AccessKind::load;
    }
    return instruction.has(loads) ? AccessKind::atomic : AccessKind::store;
}

void add_vector_memory(Counters& counters, const Instruction& instruction, const std::string& encoding) {
    constexpr std::array kinds{"READ", "WRITE", "ATOMIC"};
    const AccessKind kind = kind_of(instruction);
    counters["SQ_INSTS_VMEM"] = 1;
    counters[kind == AccessKind::load ? "SQ_INSTS_VMEM_RD" : "SQ_INSTS_VMEM_WR"] = 1;
    counters["TA_" + encoding + "_" + kinds.at(static_cast<std::size_t>(kind)) + "_WAVEFRONTS_sum"] = 1;
}

void add_global_counts(Counters& counters, const Instruction& instruction, const GlobalTally& global) {
    const Footprint& total = global.total;
    counters.insert({{"TCP_TOTAL_CACHE_ACCESSES_sum", total.cache_accesses},
                     {"SIM_CACHE_LINES", total.lines},
                     {"SIM_CACHE_LINES_NEEDED", total.lines_needed}});
    if (global.scratch_bytes != 0) {
        counters.emplace("SIM_SCRATCH_BYTES", global.scratch_bytes);
    }
    const AccessKind kind = kind_of(instruction);
    counters.emplace(kind == AccessKind::load ? "SIM_BYTES_READ" : "SIM_BYTES_WRITTEN", total.bytes);
    if (kind == AccessKind::load) {
        counters.emplace("TCP_TCC_READ_REQ_sum", total.lines);
    } else if (kind == AccessKind::store) {
        counters.emplace("TCP_TCC_WRITE_REQ_sum", total.segments);
    } else {
        const bool returns = instruction.result.present();
        counters.emplace(returns ? "TCP_TCC_ATOMIC_WITH_RET_REQ_sum" : "TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum",
                         total.segments);
    }
}

void add_lds_counts(Counters& counters, const Instruction& instruction, const LdsCounts& lds) {
    counters.insert({{"SQ_LDS_BANK_CONFLICT", lds.conflicts}, {"SQ_LDS_IDX_ACTIVE", lds.cycles}});
    if (lds.misaligned != 0) {
        counters.insert({{"SQ_LDS_UNALIGNED_STALL", lds.unaligned_stall}, {"SIM_LDS_MISALIGNED", lds.misaligned}});
    }
    if (instruction.category == Category::flat) { // it is an LDS instruction only when a lane's address is there
        counters.emplace("SQ_INSTS_LDS", lds.accesses);
    }
}

} // namespace

Counters classify(const Instruction& instruction) {
    const double issues = instruction.traits.is_second_of_pair ? 0 : 1;
    Counters counters{{"SQ_INSTS", issues}};
    switch (instruction.category) {
    case Category::salu:
        counters["SQ_INSTS_SALU"] = 1;
        break;
    case Category::smem:
        counters["SQ_INSTS_SMEM"] = 1;
        break;
    case Category::branch:
        counters["SQ_INSTS_BRANCH"] = 1;
        break;
    case Category::lds:
        counters["SQ_INSTS_LDS"] = 1;
        break;
    case Category::valu:
        counters["SQ_INSTS_VALU"] = issues;
        if (const std::string name = arithmetic_class(instruction.traits); !name.empty()) {
            counters["SQ_INSTS_VALU_" + name] = 1;
        }
        add_unclassed_operations(counters, instruction);
        break;
    case Category::mfma:
        add_mfma(counters, *static_cast<const gpu::MfmaInstruction*>(instruction.detail));
        break;
    case Category::buffer:
        add_vector_memory(counters, instruction, "BUFFER");
        break;
    case Category::global:
    case Category::scratch:
    case Category::flat:
        counters["SQ_INSTS_FLAT"] = 1;
        add_vector_memory(counters, instruction, "FLAT");
        break;
    case Category::wait:
    case Category::barrier:
    case Category::control:
        break;
    }
    return counters;
}

Counters access_counters(const Instruction& instruction, const MemoryTally& memory) {
    Counters counters;
    if (memory.global.total.bytes != 0) {
        add_global_counts(counters, instruction, memory.global);
    }
    if (memory.lds) {
        add_lds_counts(counters, instruction, memory.lds->counts());
    }
    return counters;
}

} // namespace ckit::sim
