// The GPUs that ckit knows. A target is what a compiler builds for (gfx942); a product is what one buys (MI300X).
#pragma once

#include "support/text.hpp"

namespace ckit::gpu {

inline constexpr unsigned wave_size = 64;

/// What is simulated, built for and explained where nobody names a GPU.
inline constexpr auto default_target = "gfx942";

enum class Arch { gfx90a, gfx942, gfx950 };

/// What one compute unit (CU) has, which is the same in all products of a target.
struct Target {
    Arch arch;
    std::string_view name;          ///< "gfx942"
    std::string_view family;        ///< "CDNA 3"
    std::string_view usual_product; ///< the product meant when only the target is named

    unsigned lds_bytes;         ///< of a CU, and the most for one workgroup
    unsigned lds_banks;         ///< of 4 bytes each; gpu/lds.hpp says how many an instruction sees
    unsigned lds_granule_bytes; ///< LDS is allocated in multiples of this
    unsigned cache_line_bytes;  ///< of the vector L1 cache

    unsigned vector_registers = 512; ///< per lane and SIMD: VGPRs and AGPRs share one file
    unsigned max_vgprs = 256;        ///< that a wave can name, and as many AGPRs
    unsigned vgpr_granule = 8;
    unsigned scalar_registers = 800; ///< per SIMD
    unsigned max_sgprs = 102;        ///< that a wave can name
    unsigned sgpr_granule = 16;

    unsigned simds_per_cu = 4;
    unsigned max_waves_per_simd = 8;
    unsigned max_barriers_per_cu = 16; ///< a workgroup of several waves needs one
    unsigned max_workgroup_size = 1024;

    unsigned max_waves_per_cu() const { return simds_per_cu * max_waves_per_simd; }
};

enum class Precision { fp64, fp32, xf32, fp16, bf16, fp8, int8, fp6_fp4 };

/// Peak TFLOPS (TOPS for int8) of dense matrix instructions; 0 where the product has none.
struct MatrixPeaks {
    double fp64, fp32, xf32, fp16, bf16, fp8, int8, fp6_fp4;
};

struct Product {
    std::string_view name; ///< "MI300X"
    Arch arch;
    unsigned compute_units; ///< of the whole product, like the memory, the bandwidth and the peaks
    unsigned peak_mhz;
    unsigned hbm_gb;
    double hbm_tb_per_second;
    MatrixPeaks matrix_tflops;
    unsigned devices;         ///< that software sees, which share the product evenly: 2 for the MI250X
    std::string_view sources; ///< where the figures come from, and which are not confirmed
};

std::span<const Target> targets();
std::span<const Product> products();

const Target& target(Arch arch);
const Product& usual_product(Arch arch);

/// By the name of a target or of a product, in any letter case: "gfx942", "gfx942:sramecc+:xnack-", "mi300x" or
/// "AMD Instinct MI300X". Null for an unknown name. A target's name gives its usual product.
const Target* find_target(std::string_view name);
const Product* find_product(std::string_view name);

/// The same, but an unknown name is a usage error that lists the nearest known ones.
const Target& target(std::string_view name);
const Product& product(std::string_view name);

/// The names of all targets, then of all products.
Strings known_names();

std::string_view to_string(Precision precision);

/// 0 where the product has no matrix instruction of that precision.
double matrix_tflops(const Product& product, Precision precision);

/// The peak of the vector ALU, with packed instructions. 0 but for fp64, fp32 and fp16.
double vector_tflops(const Product& product, Precision precision);

} // namespace ckit::gpu
