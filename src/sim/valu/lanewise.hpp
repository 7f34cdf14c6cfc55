// Makes an Operation of a function of one lane, such as `float add(float a, float b)`.
#pragma once

#include "sim/valu/lanes.hpp"
#include "sim/valu/lifted.hpp"

#include <utility>

namespace ckit::sim::valu {

/// Computes all lanes of a frame whose sources are not yet flushed, or declines and leaves them to the staged handler.
using Body = bool (*)(const Frame&);

namespace detail {

/// Apart, so that the handlers stay small.
CKIT_AVX2 [[gnu::noinline]] inline void merge_results(Lanes* to, const Lanes* from, unsigned dwords, LaneMask lanes) {
    for (unsigned dword = 0; dword < dwords; ++dword) {
        merge(to[dword], from[dword], lanes);
    }
}

template <typename Result, typename... Parameters>
auto indices_of(Result (*)(Parameters...)) -> std::index_sequence_for<Parameters...>;

template <auto function, typename = decltype(function), typename = decltype(indices_of(function))>
class Lanewise;

template <auto function, typename Result, typename... Parameters, std::size_t... index>
class Lanewise<function, Result (*)(Parameters...), std::index_sequence<index...>> {
public:
    static Operation operation() {
        return {.kernel = simd<kernel>(),
                .sources = {Layout<Parameters>::slot...},
                .source_count = (0 + ... + (Layout<Parameters>::dwords != 0)),
                .result = Layout<Result>::slot,
                .has_flag = is_flagged<Result>};
    }

    CKIT_INLINE static void kernel(const Frame& frame) { each_lane<Denormals::keep>(frame); }

    CKIT_INLINE static bool in_usual_modes(const Frame& frame) {
        const Mode mode = frame.mode;
        const bool usual32 = mode.rounding32() == Mode::Rounding::nearest_even && mode.denormals32() % 3 == 0;
        const bool usual64 = mode.rounding16_64() == Mode::Rounding::nearest_even && mode.denormals16_64() == 3;
        if ((uses<Kind::f32> && !usual32) || (uses<Kind::f64> && !usual64)) [[unlikely]] {
            return false;
        }
        if (uses<Kind::f32> && mode.denormals32() == 0) {
            each_lane<Denormals::flush_f32>(frame);
        } else {
            each_lane<Denormals::keep>(frame);
        }
        return true;
    }

    CKIT_INLINE static bool holds_in_all_lanes(Frame frame) {
        u32 holding = 0; // a count, since clang does not vectorize a conjunction of several tests
        each_half(frame.is_wide, [&](unsigned first) __attribute__((always_inline)) {
            for (unsigned lane = first; lane < first + 32; ++lane) {
                holding += at_lane<Denormals::keep>(frame, lane) ? 1 : 0;
            }
        });
        return holding == (frame.is_wide ? 64 : 32);
    }

    /// Fetches, computes and stores in one function, which reads no Plan.
    template <Body body>
    CKIT_INLINE static void direct(Wave& wave, const Instruction& instruction) {
        std::array<Lanes, first_dword<sizeof...(Parameters)>> spare;
        Frame frame;
        frame.mode = wave.mode;
        frame.is_wide = wave.is_wide();
        frame.immediate = Summary(instruction).immediate();
        (fetch_parameter<Parameters, index, true>(wave, instruction, spare.data(), frame), ...);

        const LaneMask exec = wave.exec();
        std::array<Lanes, Layout<Result>::dwords> results;
        for (unsigned dword = 0; dword < results.size(); ++dword) {
            frame.results[dword] = &results[dword];
        }
        if (value_dwords != 0 && exec == wave.lanes) [[likely]] {
            for (unsigned dword = 0; dword != value_dwords; ++dword) {
                frame.results[dword] = &wave.vector[instruction.result.value + dword];
            }
        }
        // Hidden, or the compiler chooses between the two places again for every store.
        for (unsigned dword = 0; dword != value_dwords; ++dword) {
            frame.results[dword] = opaque(frame.results[dword]);
        }
        if (!body(frame)) {
            staged_handler()(wave, instruction);
            return;
        }
        if (value_dwords != 0 && exec != wave.lanes) [[unlikely]] {
            merge_results(&wave.vector[instruction.result.value], results.data(), value_dwords, exec);
        }
        if constexpr (gives_mask) {
            if (const Operand& mask = mask_of(instruction); mask.value != sreg::null) {
                wave.set_mask(mask.value, gather_mask(results.back(), frame.is_wide) & exec);
            }
        }
    }

    /// The handler of most instructions: all `lanes` of the wave are active, and no source has abs or neg.
    template <Body body, unsigned lanes>
    CKIT_INLINE static void whole_wave(Wave& wave, const Instruction& instruction) {
        constexpr LaneMask all = first_lanes(lanes);
        if ((wave.pair(sreg::exec) & all) != all) [[unlikely]] {
            return instruction.general(wave, instruction);
        }
        std::array<Lanes, first_dword<sizeof...(Parameters)>> spare;
        Lanes flags;
        Frame frame;
        frame.mode = wave.mode;
        frame.is_wide = lanes == lane_count;
        frame.immediate = Summary(instruction).immediate();
        (fetch_parameter<Parameters, index, false>(wave, instruction, spare.data(), frame), ...);
        for (unsigned dword = 0; dword != Layout<Result>::dwords; ++dword) {
            frame.results[dword] = dword < value_dwords ? wave.vector + instruction.result.value + dword : &flags;
        }
        if (!body(frame)) [[unlikely]] {
            return instruction.general(wave, instruction);
        }
        if constexpr (gives_mask) {
            if (const Operand& mask = mask_of(instruction); lanes == lane_count || mask.value != sreg::null) {
                const LaneMask bits = gather_mask(flags, lanes == lane_count);
                std::memcpy(&wave.scalar[mask.value], &bits, lanes / 8);
            }
        }
    }

private:
    template <std::size_t parameter>
    static constexpr unsigned first_dword = (0 + ... + (index < parameter ? Layout<Parameters>::dwords : 0));
    static constexpr bool gives_mask = is_flagged<Result> || std::is_same_v<Result, bool>;
    static constexpr unsigned value_dwords = Layout<Result>::dwords - (gives_mask ? 1 : 0);

    template <Kind kind>
    static constexpr bool uses = Layout<Result>::slot.kind == kind || ((Layout<Parameters>::slot.kind == kind) || ...);

    CKIT_INLINE static const Operand& mask_of(const Instruction& instruction) {
        return is_flagged<Result> ? instruction.second_result : instruction.result;
    }

    template <typename Parameter, std::size_t number, bool may_change_sign>
    CKIT_INLINE static void fetch_parameter(const Wave& wave, const Instruction& instruction, Lanes* spare,
                                            Frame& frame) {
        constexpr Slot slot = Layout<Parameter>::slot;
        const Operand& operand = instruction.sources[number];
        const Summary summary(instruction);
        for (unsigned part = 0; part != Layout<Parameter>::dwords; ++part) {
            const unsigned at = first_dword<number> + part;
            const unsigned dword = slot.pair ? summary.dword(at) : part;
            const Lanes* lanes = slot.kind == Kind::mask ? &fetch_mask(wave, operand, frame.is_wide, spare[at])
                                                         : &fetch<Layout<Parameter>::dwords>(wave, operand, dword,
                                                                                             frame.is_wide, spare[at]);
            if (may_change_sign && (slot.kind == Kind::f32 || slot.kind == Kind::f64) && summary.changes_sign(at)) {
                transform(*lanes, spare[at], [=](u32 bits) { return summary.with_sign(at, bits); });
                lanes = &spare[at];
            }
            frame.sources[at] = lanes;
        }
    }

    template <Denormals denormals>
    CKIT_INLINE static Result at_lane(const Frame& frame, unsigned lane) {
        return function(Layout<Parameters>::template load<denormals>(frame, first_dword<index>, lane)...);
    }

    /// The frame is a copy, which no store to a lane can change.
    template <Denormals denormals>
    CKIT_INLINE static void each_lane(Frame frame) {
        each_half(frame.is_wide, [&](unsigned first) __attribute__((always_inline)) {
            CKIT_INDEPENDENT_LANES
            for (unsigned lane = first; lane < first + 32; ++lane) {
                Layout<Result>::template store<denormals>(frame, 0, lane, at_lane<denormals>(frame, lane));
            }
        });
    }
};

} // namespace detail

template <auto function>
Kernel kernel_of() {
    return simd<detail::Lanewise<function>::kernel>();
}

template <auto function>
Operation of() {
    return detail::Lanewise<function>::operation();
}

/// The Body for the two modes that kernels run in: rounding to nearest, with or without f32 denormals.
template <auto function>
CKIT_INLINE bool in_usual_modes(const Frame& frame) {
    return detail::Lanewise<function>::in_usual_modes(frame);
}

template <auto condition>
CKIT_INLINE bool in_all_lanes(const Frame& frame) {
    return detail::Lanewise<condition>::holds_in_all_lanes(frame);
}

/// x86 processors without AVX2 do without the quicker handlers.
template <Handler handler>
Handler unless_baseline() {
#if CKIT_HAS_AVX2
    return use_avx2() ? Builds<handler>::avx2 : nullptr;
#else
    return handler;
#endif
}

template <Handler handler>
Handler widest_unless_baseline() {
    return use_avx512() ? Builds<handler>::avx512 : unless_baseline<handler>();
}

/// A handler for an instruction with the operands of `function`.
template <auto function, Body body = in_usual_modes<function>>
Handler direct() {
    return unless_baseline<detail::Lanewise<function>::template direct<body>>();
}

/// For the instructions that kernels spend their time in: they get a handler of their own, at a cost in code size.
template <auto function, Body body = in_usual_modes<function>>
Operation hot() {
    using Handlers = detail::Lanewise<function>;
    Operation operation = of<function>().handled_by(direct<function, body>());
    operation.whole_wave32 = widest_unless_baseline<Handlers::template whole_wave<body, 32>>();
    operation.whole_wave64 = widest_unless_baseline<Handlers::template whole_wave<body, 64>>();
    return operation;
}

/// A Body that computes `fast_function` if every lane meets `condition`, under which it must be right in any mode.
template <auto condition, auto fast_function>
CKIT_INLINE bool where(const Frame& frame) {
    const bool usable = in_all_lanes<condition>(frame);
    if (usable) [[likely]] {
        detail::Lanewise<fast_function>::kernel(frame);
    }
    return usable;
}

template <auto when_clamped>
Operation clamping(Operation operation) {
    operation.clamped_kernel = kernel_of<when_clamped>();
    return operation;
}

/// An instruction that computes `variant` on the targets for which `is_variant` holds.
template <auto function, auto is_variant, auto variant>
Operation except_on() {
    Operation operation = of<function>();
    operation.variant_kernel = kernel_of<variant>();
    operation.is_variant = is_variant;
    return operation;
}

/// An instruction whose exact result wraps around to a T, or saturates when `clamp` is set.
template <typename T, auto function>
Operation exact() {
    return clamping<saturated<T, function>>(of<wrapped<T, function>>());
}

template <typename T, auto function>
Operation hot_exact() {
    return clamping<saturated<T, function>>(hot<wrapped<T, function>>());
}

template <typename T, auto function>
Operation packed_exact() {
    return clamping<on_both<saturated<T, function>>>(of<on_both<wrapped<T, function>>>());
}

} // namespace ckit::sim::valu
