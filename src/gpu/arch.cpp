#include "gpu/arch.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ckit::gpu {
namespace {

constexpr Target rdna(Arch arch, Generation generation, std::string_view name, std::string_view family,
                      std::string_view usual_product, unsigned vector_registers) {
    constexpr std::array generics{"", "gfx10-3-generic", "gfx11-generic", "gfx12-generic"};
    return {.arch = arch,
            .generation = generation,
            .name = name,
            .family = family,
            .generic = generics.at(static_cast<std::size_t>(generation)),
            .usual_product = usual_product,
            .simulated = generation != Generation::gfx10,
            .wave_size = 32,
            .fp8 = generation == Generation::gfx12 ? Fp8::ocp : Fp8::none,
            .agprs = Agprs::none,
            .vector_registers = vector_registers,
            .vgpr_granule = vector_registers / 64,
            .scalar_registers = 0,
            .max_sgprs = 106,
            .simds_per_cu = 2,
            .cus_per_wgp = 2,
            .max_waves_per_simd = 16};
}

using enum Generation;

// In the order of Arch. Sources: LLVM 22 (waves, registers, LDS size); rocprofiler-sdk (SGPR and LDS granules; gfx950's
// LDS granule is from a third-party wiki); rocprof-compute's counters (cache lines of CDNA). The banks, LDS granule and
// cache line of RDNA and gfx1250 are not confirmed.
constexpr std::array all_targets{
    Target{.arch = Arch::gfx908,
           .name = "gfx908",
           .family = "CDNA 1",
           .usual_product = "MI100",
           .cache_line_bytes = 64,
           .agprs = Agprs::own_file,
           .vector_registers = 256,
           .vgpr_granule = 4,
           .max_waves_per_simd = 10},
    Target{
        .arch = Arch::gfx90a, .name = "gfx90a", .family = "CDNA 2", .usual_product = "MI250X", .cache_line_bytes = 64},
    Target{.arch = Arch::gfx942,
           .name = "gfx942",
           .family = "CDNA 3",
           .generic = "gfx9-4-generic",
           .usual_product = "MI300X",
           .fp8 = Fp8::fnuz},
    Target{.arch = Arch::gfx950,
           .name = "gfx950",
           .family = "CDNA 4",
           .generic = "gfx9-4-generic",
           .usual_product = "MI355X",
           .fp8 = Fp8::ocp,
           .lds_bytes = 160 * 1024,
           .lds_banks = 64,
           .lds_granule_bytes = 1280},
    rdna(Arch::gfx1030, gfx10, "gfx1030", "RDNA 2", "RX 6900 XT", 1024),
    rdna(Arch::gfx1100, gfx11, "gfx1100", "RDNA 3", "RX 7900 XTX", 1536),
    rdna(Arch::gfx1101, gfx11, "gfx1101", "RDNA 3", "RX 7800 XT", 1536),
    rdna(Arch::gfx1102, gfx11, "gfx1102", "RDNA 3", "RX 7600", 1024),
    rdna(Arch::gfx1103, gfx11, "gfx1103", "RDNA 3", "780M", 1024),
    rdna(Arch::gfx1150, gfx11, "gfx1150", "RDNA 3.5", "890M", 1024),
    rdna(Arch::gfx1151, gfx11, "gfx1151", "RDNA 3.5", "8060S", 1536),
    rdna(Arch::gfx1200, gfx12, "gfx1200", "RDNA 4", "RX 9060 XT", 1536),
    rdna(Arch::gfx1201, gfx12, "gfx1201", "RDNA 4", "RX 9070 XT", 1536),
    Target{.arch = Arch::gfx1250,
           .generation = gfx12,
           .name = "gfx1250",
           .family = "GFX12.5",
           .simulated = false,
           .wave_size = 32,
           .fp8 = Fp8::ocp,
           .lds_bytes = 320 * 1024,
           .lds_banks = 64,
           .lds_granule_bytes = 2048,
           .agprs = Agprs::none,
           .vector_registers = 1024,
           .max_vgprs = 1024,
           .vgpr_granule = 16,
           .scalar_registers = 0,
           .max_sgprs = 106,
           .max_waves_per_simd = 16},
};

/// A WGP has four SIMDs, and the cycles of a WMMA instruction are those of AMD's matrix instruction calculator.
constexpr Product radeon(std::string_view name, Arch arch, unsigned compute_units, unsigned peak_mhz, unsigned gb,
                         double tb_per_second, unsigned l2_mib, std::string_view sources) {
    const Generation generation = all_targets.at(static_cast<std::size_t>(arch)).generation;
    const double fp16 = 1e-6 * compute_units * peak_mhz * (generation == gfx12 ? 1024 : generation == gfx11 ? 512 : 0);
    const MatrixPeaks peaks{.fp16 = fp16,
                            .bf16 = fp16,
                            .fp8 = generation == gfx12 ? 2 * fp16 : 0,
                            .int8 = generation == gfx12 ? 2 * fp16 : fp16};
    return {name, arch, compute_units, peak_mhz, gb, tb_per_second, peaks, 1, 1, l2_mib, sources};
}

constexpr auto in_rocm_specs =
    "ROCm/ROCm 671d2ace: gpu-arch-specs.rst (CUs, memory, L2); clock and bandwidth are not confirmed; the peaks are "
    "computed from the cycles in ROCm/amd_matrix_instruction_calculator 2ef91896";
constexpr auto unconfirmed = "CUs, clock, memory, bandwidth and L2 are not confirmed; the peaks are computed from the "
                             "cycles in ROCm/amd_matrix_instruction_calculator 2ef91896";

// clang-format off
constexpr std::array all_products{
    //      name      target        CUs  MHz   GB   TB/s   fp64   fp32   xf32    fp16    bf16     fp8    int8  fp6/fp4, devices, dies, L2
    Product{"MI100",  Arch::gfx908, 120, 1502,  32, 1.2, {    0,  46.1,     0,  184.6,   92.3,      0,  184.6,       0}, 1, 1, 8,
            "ROCm/ROCm 671d2ace: gpu-arch-specs.rst (CUs, memory, L2); clock and bandwidth are not confirmed; the peaks "
            "are computed from the cycles in ROCm/amd_matrix_instruction_calculator 2ef91896"},
    Product{"MI250X", Arch::gfx90a, 220, 1700, 128, 3.2, { 95.7,  95.7,     0,  383.0,  383.0,      0,  383.0,       0}, 2, 2, 8,
            "ROCm/ROCm e396b489: gpu-arch-specs.rst (CUs, memory) and gpu-arch/mi250.md (clock, bandwidth, rates per "
            "CU, from which the peaks are computed)"},
    Product{"MI300A", Arch::gfx942, 228, 2100, 128, 5.3, {122.6, 122.6, 490.3,  980.6,  980.6, 1961.2, 1961.2,       0}, 1, 6, 4,
            "ROCm/ROCm e396b489: gpu-arch-specs.rst (CUs, memory) and gpu-arch/mi300.md (rates per CU, from which the "
            "peaks are computed); rocprof-compute's sysinfo.csv (clock, bandwidth)"},
    Product{"MI300X", Arch::gfx942, 304, 2100, 192, 5.3, {163.4, 163.4, 653.7, 1307.4, 1307.4, 2614.9, 2614.9,       0}, 1, 8, 4,
            "ROCm/ROCm e396b489: gpu-arch-specs.rst (CUs, memory) and gpu-arch/mi300.md (bandwidth, peaks); "
            "rocprofv3's agent_info.csv (clock)"},
    Product{"MI308X", Arch::gfx942,  80, 1420, 192, 5.3, { 29.1,  29.1, 116.3,  232.7,  232.7,  465.3,  465.3,       0}, 1, 4, 4,
            "ROCm/aiter e4048607, aiter/configs (CUs); AMD publishes no figures: clock, memory and dies are not "
            "confirmed, and the peaks are computed from the MI300X's rates per CU"},
    Product{"MI325X", Arch::gfx942, 304, 2100, 256, 6.0, {163.4, 163.4, 653.7, 1307.4, 1307.4, 2614.9, 2614.9,       0}, 1, 8, 4,
            "ROCm/ROCm e396b489: gpu-arch-specs.rst (CUs, memory); ROCm/rocm-blogs, matrix-cores-cdna (clock, peaks); "
            "the bandwidth is from secondary web pages only"},
    Product{"MI350X", Arch::gfx950, 256, 2200, 288, 8.0, { 72.1, 144.2,     0, 2306.9, 2306.9, 4613.7, 4613.7,  9227.5}, 1, 8, 4,
            "clock, memory and bandwidth are from press reports only; the peaks are computed from the MI355X's rates "
            "per CU"},
    Product{"MI355X", Arch::gfx950, 256, 2400, 288, 8.0, { 78.6, 157.3,     0, 2516.6, 2516.6, 5033.2, 5033.2, 10066.3}, 1, 8, 4,
            "nod-ai/amd-shark-ai, optimization guide (CUs, bandwidth); the peaks are computed, and agree with "
            "ROCm/rocm-blogs, matrix-cores-cdna; clock and memory are from press reports only"},
    //     name           target         CUs  MHz   GB  TB/s  L2
    radeon("RX 6950 XT",  Arch::gfx1030, 80, 2310, 16, 0.576, 4, in_rocm_specs),
    radeon("RX 6900 XT",  Arch::gfx1030, 80, 2250, 16, 0.512, 4, in_rocm_specs),
    radeon("RX 6800 XT",  Arch::gfx1030, 72, 2250, 16, 0.512, 4, in_rocm_specs),
    radeon("RX 6800",     Arch::gfx1030, 60, 2105, 16, 0.512, 4, in_rocm_specs),
    radeon("RX 7900 XTX", Arch::gfx1100, 96, 2500, 24, 0.960, 6, in_rocm_specs),
    radeon("RX 7900 XT",  Arch::gfx1100, 84, 2400, 20, 0.800, 6, in_rocm_specs),
    radeon("RX 7900 GRE", Arch::gfx1100, 80, 2245, 16, 0.576, 6, in_rocm_specs),
    radeon("W7900",       Arch::gfx1100, 96, 2495, 48, 0.864, 6, in_rocm_specs),
    radeon("RX 7800 XT",  Arch::gfx1101, 60, 2430, 16, 0.624, 4, in_rocm_specs),
    radeon("RX 7700 XT",  Arch::gfx1101, 54, 2544, 12, 0.432, 4, in_rocm_specs),
    radeon("RX 7600",     Arch::gfx1102, 32, 2655,  8, 0.288, 2, in_rocm_specs),
    radeon("780M",        Arch::gfx1103, 12, 2700, 16, 0.090, 2, unconfirmed),
    radeon("890M",        Arch::gfx1150, 16, 2900, 16, 0.120, 2, unconfirmed),
    radeon("8060S",       Arch::gfx1151, 40, 2900, 96, 0.256, 2, unconfirmed),
    radeon("RX 9060 XT",  Arch::gfx1200, 32, 3130, 16, 0.320, 4, unconfirmed),
    radeon("RX 9070 XT",  Arch::gfx1201, 64, 2970, 16, 0.640, 8, unconfirmed),
    radeon("RX 9070",     Arch::gfx1201, 56, 2520, 16, 0.640, 8, unconfirmed),
    radeon("R9700",       Arch::gfx1201, 64, 2920, 32, 0.640, 8, unconfirmed),
};

/// Other names of a product.
constexpr std::pair<std::string_view, std::string_view> nicknames[] = {
    {"Strix Halo", "8060S"}, {"Ryzen AI Max", "8060S"}, {"Strix Point", "890M"}, {"Phoenix", "780M"}};
// clang-format on

struct PrecisionRow {
    std::string_view name;
    double MatrixPeaks::* peak;
};

// In the order of Precision.
constexpr std::array<PrecisionRow, 8> precisions{{{"fp64", &MatrixPeaks::fp64},
                                                  {"fp32", &MatrixPeaks::fp32},
                                                  {"xf32", &MatrixPeaks::xf32},
                                                  {"fp16", &MatrixPeaks::fp16},
                                                  {"bf16", &MatrixPeaks::bf16},
                                                  {"fp8", &MatrixPeaks::fp8},
                                                  {"int8", &MatrixPeaks::int8},
                                                  {"fp6/fp4", &MatrixPeaks::fp6_fp4}}};

/// CDNA's are those of ROCm/ROCm e396b489, gpu-arch/mi300.md, with fp16 taken as fp32. The others are computed from 64
/// lanes a CU, and dual issue from RDNA 3 on; their fp64 is not confirmed.
unsigned vector_flops_per_cu_and_clock(const Target& target, Precision precision) {
    const bool is_single_issue = target.arch == Arch::gfx908 || target.generation == gfx10;
    switch (precision) {
    case Precision::fp64:
        return target.arch == Arch::gfx908 ? 64 : target.is_cdna() ? 128 : target.generation == gfx10 ? 8 : 4;
    case Precision::fp32:
        return is_single_issue ? 128 : 256;
    case Precision::fp16:
        return 256;
    default:
        return 0;
    }
}

Strings words_of(std::string_view name) {
    return split(to_lower(name), " \t\r\n:_/-+()");
}

/// Whether some of the words in a row spell the name, with or without its spaces and its "RX".
bool spell(const Strings& words, std::string_view name) {
    const std::string whole = join(words_of(name), "");
    for (std::size_t first = 0; first < words.size(); ++first) {
        std::string run;
        for (std::size_t last = first; last < words.size() && run.size() < whole.size(); ++last) {
            run += words[last];
            if (run == whole || "rx" + run == whole) {
                return true;
            }
        }
    }
    return false;
}

/// Of "RX 9070" and "RX 9070 XT", the table has the longer first.
const Product* product_named(std::string_view name) {
    const Strings words = words_of(name);
    for (const auto& [nickname, product] : nicknames) {
        if (spell(words, nickname)) {
            return product_named(product);
        }
    }
    const auto* row = std::ranges::find_if(all_products, [&](const Product& each) { return spell(words, each.name); });
    return row == all_products.end() ? nullptr : row;
}

const Target* target_named(std::string_view name) {
    const Strings words = words_of(name);
    const auto* row = std::ranges::find_if(all_targets, [&](const Target& each) {
        return spell(words, each.name) || (!each.generic.empty() && spell(words, each.generic));
    });
    return row == all_targets.end() ? nullptr : row;
}

} // namespace

std::span<const Target> targets() {
    return all_targets;
}

std::vector<Target> simulated_targets() {
    std::vector<Target> list;
    std::ranges::copy_if(all_targets, std::back_inserter(list), &Target::simulated);
    return list;
}

std::span<const Product> products() {
    return all_products;
}

const Target& target(Arch arch) {
    return all_targets.at(static_cast<std::size_t>(arch));
}

const Product& usual_product(Arch arch) {
    const auto* row = std::ranges::find(all_products, target(arch).usual_product, &Product::name);
    if (row == all_products.end()) {
        throw Error(
            Status::usage, fmt::format("ckit has no figures of a product with {}", target(arch).name),
            "`explore occupancy`, `explore lds` and `explore isa` answer for it; for the rest, name another GPU");
    }
    return *row;
}

const Target* find_target(std::string_view name) {
    const Product* named = product_named(name);
    return named != nullptr ? &target(named->arch) : target_named(name);
}

const Product* find_product(std::string_view name) {
    if (const Product* named = product_named(name)) {
        return named;
    }
    const Target* named = target_named(name);
    return named != nullptr && !named->usual_product.empty() ? &usual_product(named->arch) : nullptr;
}

bool is_simulated(std::string_view name) {
    const Target* named = find_target(name);
    return named != nullptr && named->simulated;
}

const Target& target(std::string_view name) {
    if (const Target* named = find_target(name)) {
        return *named;
    }
    const Strings close = nearest(name, known_names());
    const std::string question = close.empty() ? "" : fmt::format("did you mean {}? ", join(close, " or "));
    throw Error(Status::usage, fmt::format("unknown GPU '{}'", name),
                fmt::format("{}ckit knows {}", question, join(known_names(), ", ")));
}

const Product& product(std::string_view name) {
    const Product* named = product_named(name);
    return named != nullptr ? *named : usual_product(target(name).arch);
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
    const unsigned rate = vector_flops_per_cu_and_clock(target(product.arch), precision);
    return 1e-6 * rate * product.compute_units * product.peak_mhz;
}

} // namespace ckit::gpu
