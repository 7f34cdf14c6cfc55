#include "profile/diagnose/roofline.hpp"

#include <fmt/format.h>

namespace ckit::profile {
namespace {

using gpu::Precision;

enum class Unit { vector, matrix };

struct Pipe {
    Unit unit;
    Precision precision;
    std::string_view type;    ///< as counters spell it
    std::string_view ceiling; ///< the column of roofline.csv
    bool always_counted;      ///< every GPU and every release of rocprofv3 has its counters
};

constexpr std::array pipes{
    Pipe{Unit::vector, Precision::fp32, "F32", "FP32Flops", true},
    Pipe{Unit::vector, Precision::fp16, "F16", "FP16Flops", true},
    Pipe{Unit::vector, Precision::fp64, "F64", "FP64Flops", true},
    Pipe{Unit::matrix, Precision::fp64, "F64", "MFMAF64Flops", true},
    Pipe{Unit::matrix, Precision::fp32, "F32", "MFMAF32Flops", true},
    Pipe{Unit::matrix, Precision::fp16, "F16", "MFMAF16Flops", true},
    Pipe{Unit::matrix, Precision::bf16, "BF16", "MFMABF16Flops", true},
    Pipe{Unit::matrix, Precision::int8, "I8", "MFMAI8Ops", true},
    Pipe{Unit::matrix, Precision::xf32, "XF32", "", false},
    Pipe{Unit::matrix, Precision::fp8, "F8", "MFMAF8Flops", false},
    Pipe{Unit::matrix, Precision::fp6_fp4, "F6F4", "MFMAF6F4Flops", false},
};

std::optional<double> operations_in(const Pipe& pipe, const Counters& counters, double lanes) {
    struct Term {
        Unit unit;
        std::string_view name;
        double operations;
    };
    const std::array terms{Term{Unit::vector, "ADD", lanes}, Term{Unit::vector, "MUL", lanes},
                           Term{Unit::vector, "TRANS", lanes}, Term{Unit::vector, "FMA", 2 * lanes},
                           Term{Unit::matrix, "MFMA_MOPS", 512}};
    double sum =
        pipe.unit == Unit::vector ? lanes * report::value_of(counters, fmt::format("SIM_PACKED_OPS_{}", pipe.type)) : 0;
    for (const Term& term : terms) {
        if (term.unit == pipe.unit) {
            const auto count = find_counter(counters, fmt::format("SQ_INSTS_VALU_{}_{}", term.name, pipe.type));
            if (!count) {
                return std::nullopt;
            }
            sum += *count * term.operations;
        }
    }
    return sum;
}

double peak_tflops(const Pipe& pipe, const Machine& machine) {
    if (const auto measured = find_counter(machine.ceilings, pipe.ceiling)) {
        return *measured / 1000;
    }
    const auto peak = pipe.unit == Unit::matrix ? gpu::matrix_tflops : gpu::vector_tflops;
    return peak(*machine.product, pipe.precision) * machine.compute_units / machine.product->compute_units;
}

double peak_tb_per_second(const Machine& machine) {
    const auto measured = find_counter(machine.ceilings, "HBMBw");
    return measured ? *measured / 1000 : machine.product->hbm_tb_per_second / machine.product->devices;
}

} // namespace

std::optional<Roofline> roofline_of(const Kernel& kernel, Source source, const Machine& machine) {
    const Traffic traffic = traffic_of(kernel.counters, source, machine.target());
    if (!machine.product || !traffic.read || !traffic.written || *traffic.read + *traffic.written <= 0) {
        return std::nullopt;
    }
    Roofline roofline{.source = source,
                      .bytes = *traffic.read + *traffic.written,
                      .peak_tflops = peak_tflops(pipes.front(), machine),
                      .peak_tb_per_second = peak_tb_per_second(machine)};
    double time_at_peak = 0;
    for (const Pipe& pipe : pipes) {
        const auto operations = operations_in(pipe, kernel.counters, wave_size_of(kernel, machine));
        const double peak = peak_tflops(pipe, machine);
        if ((!operations && pipe.always_counted) || (operations > 0 && peak == 0)) {
            return std::nullopt;
        }
        if (operations > 0) {
            roofline.operations += *operations;
            time_at_peak += *operations / peak;
        }
    }
    if (time_at_peak > 0) {
        roofline.peak_tflops = roofline.operations / time_at_peak;
    }
    roofline.bound = roofline.intensity() < roofline.ridge() ? "memory" : "compute";
    if (const auto seconds = counted_seconds(kernel)) {
        roofline.tflops = 1e-12 * roofline.operations / *seconds;
        roofline.tb_per_second = 1e-12 * roofline.bytes / *seconds;
    }
    return roofline;
}

std::optional<Roofline> modelled_roofline(const Kernel& kernel) {
    const Modelled& modelled = *kernel.modelled;
    // An Instinct's counters see the fabric. A Radeon's last-level cache is there to serve several times what its
    // memory can, so only the reads that miss it belong under the memory roof.
    const bool is_instinct = gpu::target(gpu::product(modelled.product).arch).is_cdna();
    const double bytes =
        (is_instinct ? modelled.bytes.fabric_reads : modelled.bytes.memory_reads) + modelled.bytes.fabric_writes;
    if (!kernel.roofline || bytes <= 0) {
        return std::nullopt;
    }
    Roofline roofline = *kernel.roofline;
    roofline.source = Source::modelled;
    roofline.operations /= kernel.counted_dispatches;
    roofline.bytes = bytes;
    roofline.bound = roofline.intensity() < roofline.ridge() ? "memory" : "compute";
    roofline.tflops = 1e-6 * roofline.operations / modelled.microseconds;
    roofline.tb_per_second = 1e-6 * bytes / modelled.microseconds;
    return roofline;
}

} // namespace ckit::profile
