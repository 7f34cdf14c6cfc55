// SIMD chosen at run time. The library is compiled for the processor family's baseline, which on Arm includes NEON.
// On x86-64 a hot handler is compiled a second time for AVX2, with all that it calls inlined, and the decoder is given
// the one that this CPU can run. CKIT_SIM_SIMD=baseline forces the first.
#pragma once

#include "sim/instruction.hpp"

#if defined(__x86_64__)
#define CKIT_HAS_AVX2 1
#define CKIT_AVX2 [[gnu::target("avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt")]]
#else
#define CKIT_HAS_AVX2 0
#define CKIT_AVX2
#endif

/// For all that a handler passed to `simd` calls: what is not inlined into it stays baseline code.
#define CKIT_INLINE [[gnu::always_inline]] inline

namespace ckit::sim {

bool use_avx2();

template <auto body>
struct Avx2Build;

template <typename... Arguments, void (*body)(Arguments...)>
struct Avx2Build<body> {
    CKIT_AVX2 [[gnu::flatten]] static void call(Arguments... arguments) { body(arguments...); }
};

template <auto body>
inline constexpr decltype(body) with_avx2 = Avx2Build<body>::call;

/// The best build for this CPU of a CKIT_INLINE handler or other procedure, which is written as plain loops over lanes.
template <auto body>
decltype(body) simd() {
#if CKIT_HAS_AVX2
    if (use_avx2()) {
        return with_avx2<body>;
    }
#endif
    return body;
}

} // namespace ckit::sim
