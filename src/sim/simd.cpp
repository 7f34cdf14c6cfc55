#include "sim/simd.hpp"

#include <cstdlib>
#include <string_view>

namespace ckit::sim {
namespace {

enum class Level { baseline, avx2, avx512 };

Level choose_level() {
#if CKIT_HAS_AVX2
    const char* const setting = std::getenv("CKIT_SIM_SIMD");
    const std::string_view most = setting != nullptr ? setting : "";
    // Every CPU with these has the rest of CKIT_AVX2 and of CKIT_AVX512.
    __builtin_cpu_init();
    const bool has_avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    const bool has_avx512 =
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    if (has_avx2 && most != "baseline") {
        return has_avx512 && most != "avx2" ? Level::avx512 : Level::avx2;
    }
#endif
    return Level::baseline;
}

Level level() {
    static const Level chosen = choose_level();
    return chosen;
}

} // namespace

bool use_avx2() {
    return level() >= Level::avx2;
}

bool use_avx512() {
    return level() == Level::avx512;
}

} // namespace ckit::sim
