// SIMD chosen at run time. The library is compiled for the processor family's baseline, which on Arm includes NEON.
// On x86-64 a handler is compiled again for AVX2, with all that it calls inlined, and the hottest also for AVX-512. The
// decoder is given the best that this CPU can run, or that CKIT_SIM_SIMD allows. All give the same bits.
#pragma once

#include "sim/instruction.hpp"

#if defined(__x86_64__)
#define CKIT_HAS_AVX2 1
#define CKIT_AVX2 [[gnu::target("avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt")]]
#define CKIT_AVX512 [[gnu::target("avx512f,avx512bw,avx512dq,avx512vl,fma,f16c,bmi,bmi2,lzcnt,popcnt")]]
#else
#define CKIT_HAS_AVX2 0
#define CKIT_AVX2
#define CKIT_AVX512
#endif

/// For all that a handler passed to `simd` calls: what is not inlined into it stays baseline code.
#define CKIT_INLINE [[gnu::always_inline]] inline

namespace ckit::sim {

bool use_avx2();
bool use_avx512();

template <auto body>
struct Builds;

template <typename... Arguments, void (*body)(Arguments...)>
struct Builds<body> {
    CKIT_AVX2 [[gnu::flatten]] static void avx2(Arguments... arguments) { body(arguments...); }
    CKIT_AVX512 [[gnu::flatten]] static void avx512(Arguments... arguments) { body(arguments...); }
};

/// The best build for this CPU of a CKIT_INLINE handler or other procedure, which is written as plain loops over lanes.
template <auto body>
decltype(body) simd() {
#if CKIT_HAS_AVX2
    if (use_avx2()) {
        return Builds<body>::avx2;
    }
#endif
    return body;
}

/// The same with a build for AVX-512, for which `wide_body` may be written differently.
template <auto body, auto wide_body = body>
decltype(body) widest_simd() {
#if CKIT_HAS_AVX2
    if (use_avx512()) {
        return Builds<wide_body>::avx512;
    }
#endif
    return simd<body>();
}

} // namespace ckit::sim
