#include "gpu/arch.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ckit::gpu {
namespace {

// In the order of Arch. Sources: LLVM 22 (waves, registers, LDS size); rocprofiler-sdk (SGPR and LDS granules; gfx950's
// LDS granule is from a third-party wiki); rocprof-compute's counters (cache lines).
constexpr std::array all_targets{
    Target{.arch = Arch::gfx90a,
           .name = "gfx90a",
           .family = "CDNA 2",
           .usual_product = "MI250X",
           .lds_bytes = 64 * 1024,
           .lds_banks = 32,
           .lds_granule_bytes = 512,
           .cache_line_bytes = 64},
    Target{.arch = Arch::gfx942,
           .name = "gfx942",
           .family = "CDNA 3",
           .usual_product = "MI300X",
           .lds_bytes = 64 * 1024,
           .lds_banks = 32,
           .lds_granule_bytes = 512,
           .cache_line_bytes = 128},
    Target{.arch = Arch::gfx950,
           .name = "gfx950",
           .family = "CDNA 4",
           .usual_product = "MI355X",
           .lds_bytes = 160 * 1024,
           .lds_banks = 64,
           .lds_granule_bytes = 1280,
           .cache_line_bytes = 128},
};

// clang-format off
constexpr std::array all_products{
    //      name      target        CUs  MHz   GB   TB/s   fp64   fp32   xf32    fp16    bf16     fp8    int8  fp6/fp4
    Product{"MI250X", Arch::gfx90a, 220, 1700, 128, 3.2, { 95.7,  95.7,     0,  383.0,  383.0,      0,  383.0,       0}, 2,
            "ROCm/ROCm e396b489: gpu-arch-specs.rst (CUs, memory) and gpu-arch/mi250.md (clock, bandwidth, rates per "
            "CU, from which the peaks are computed)"},
    Product{"MI300A", Arch::gfx942, 228, 2100, 128, 5.3, {122.6, 122.6, 490.3,  980.6,  980.6, 1961.2, 1961.2,       0}, 1,
            "ROCm/ROCm e396b489: gpu-arch-specs.rst (CUs, memory) and gpu-arch/mi300.md (rates per CU, from which the "
            "peaks are computed); rocprof-compute's sysinfo.csv (clock, bandwidth)"},
    Product{"MI300X", Arch::gfx942, 304, 2100, 192, 5.3, {163.4, 163.4, 653.7, 1307.4, 1307.4, 2614.9, 2614.9,       0}, 1,
            "ROCm/ROCm e396b489: gpu-arch-specs.rst (CUs, memory) and gpu-arch/mi300.md (bandwidth, peaks); "
            "rocprofv3's agent_info.csv (clock)"},
    Product{"MI325X", Arch::gfx942, 304, 2100, 256, 6.0, {163.4, 163.4, 653.7, 1307.4, 1307.4, 2614.9, 2614.9,       0}, 1,
            "ROCm/ROCm e396b489: gpu-arch-specs.rst (CUs, memory); ROCm/rocm-blogs, matrix-cores-cdna (clock, peaks); "
            "the bandwidth is from secondary web pages only"},
    Product{"MI350X", Arch::gfx950, 256, 2200, 288, 8.0, { 72.1, 144.2,     0, 2306.9, 2306.9, 4613.7, 4613.7,  9227.5}, 1,
            "clock, memory and bandwidth are from press reports only; the peaks are computed from the MI355X's rates "
            "per CU"},
    Product{"MI355X", Arch::gfx950, 256, 2400, 288, 8.0, { 78.6, 157.3,     0, 2516.6, 2516.6, 5033.2, 5033.2, 10066.3}, 1,
            "nod-ai/amd-shark-ai, optimization guide (CUs, bandwidth); the peaks are computed, and agree with "
            "ROCm/rocm-blogs, matrix-cores-cdna; clock and memory are from press reports only"},
};
// clang-format on

struct PrecisionRow {
    std::string_view name;
    double MatrixPeaks::* peak;
    unsigned vector_flops_per_cu_and_clock = 0; ///< ROCm/ROCm e396b489, gpu-arch/mi300.md; fp16 is taken as fp32
};

// In the order of Precision.
constexpr std::array<PrecisionRow, 8> precisions{{{"fp64", &MatrixPeaks::fp64, 128},
                                                  {"fp32", &MatrixPeaks::fp32, 256},
                                                  {"xf32", &MatrixPeaks::xf32},
                                                  {"fp16", &MatrixPeaks::fp16, 256},
                                                  {"bf16", &MatrixPeaks::bf16},
                                                  {"fp8", &MatrixPeaks::fp8},
                                                  {"int8", &MatrixPeaks::int8},
                                                  {"fp6/fp4", &MatrixPeaks::fp6_fp4}}};

/// The row that one of the words of `name` names.
template <typename Rows>
const typename Rows::value_type* find_row(const Rows& rows, std::string_view name) {
    const Strings words = split(to_lower(name), " \t\r\n:_/");
    const auto row = std::ranges::find_if(rows, [&](const auto& each) { return contains(words, to_lower(each.name)); });
    return row == rows.end() ? nullptr : &*row;
}

} // namespace

std::span<const Target> targets() {
    return all_targets;
}

std::span<const Product> products() {
    return all_products;
}

const Target& target(Arch arch) {
    return all_targets.at(static_cast<std::size_t>(arch));
}

const Product& usual_product(Arch arch) {
    return *find_row(all_products, target(arch).usual_product);
}

const Product* find_product(std::string_view name) {
    if (const Product* named = find_row(all_products, name)) {
        return named;
    }
    const Target* named = find_row(all_targets, name);
    return named ? &usual_product(named->arch) : nullptr;
}

const Target* find_target(std::string_view name) {
    const Product* named = find_product(name);
    return named ? &target(named->arch) : nullptr;
}

const Product& product(std::string_view name) {
    if (const Product* named = find_product(name)) {
        return *named;
    }
    const Strings close = nearest(name, known_names());
    const std::string question = close.empty() ? "" : fmt::format("did you mean {}? ", join(close, " or "));
    throw Error(Status::usage, fmt::format("unknown GPU '{}'", name),
                fmt::format("{}ckit knows {}", question, join(known_names(), ", ")));
}

const Target& target(std::string_view name) {
    return target(product(name).arch);
}

Strings known_names() {
    Strings names;
    for (const Target& each : all_targets) {
        names.emplace_back(each.name);
    }
    for (const Product& each : all_products) {
        names.emplace_back(each.name);
    }
    return names;
}

std::string_view to_string(Precision precision) {
    return precisions.at(static_cast<std::size_t>(precision)).name;
}

double matrix_tflops(const Product& product, Precision precision) {
    return product.matrix_tflops.*precisions.at(static_cast<std::size_t>(precision)).peak;
}

double vector_tflops(const Product& product, Precision precision) {
    const unsigned rate = precisions.at(static_cast<std::size_t>(precision)).vector_flops_per_cu_and_clock;
    return 1e-6 * rate * product.compute_units * product.peak_mhz;
}

} // namespace ckit::gpu
