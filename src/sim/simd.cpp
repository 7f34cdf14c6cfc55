#include "sim/simd.hpp"

#include <cstdlib>
#include <string_view>

namespace ckit::sim {

bool use_avx2() {
#if CKIT_HAS_AVX2
    static const bool usable = [] {
        const char* choice = std::getenv("CKIT_SIM_SIMD");
        if (choice != nullptr && std::string_view(choice) == "baseline") {
            return false;
        }
        // Every CPU with these three has the rest of CKIT_AVX2.
        __builtin_cpu_init();
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    }();
    return usable;
#else
    return false;
#endif
}

} // namespace ckit::sim
