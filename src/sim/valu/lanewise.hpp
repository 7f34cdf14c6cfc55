// Makes an Operation of a function of one lane, such as `float add(float a, float b)`.
//
// A parameter or result is an integer, a float or double, a bool (the lane's bit of a mask), or Two of them packed. A
// result may also be Flagged. A last parameter of type Context is no operand.
#pragma once

#include "sim/valu/lanes.hpp"

#include <utility>

namespace ckit::sim::valu {

template <typename T>
struct Two {
    T low;
    T high;
};

/// A value, and a bit for the instruction's second result.
template <typename T>
struct Flagged {
    T value;
    bool flag;
};

struct Context {
    Mode mode;
    u32 immediate; ///< Operation::immediate
    u32 lane;
};

namespace detail {

enum class Denormals { keep, flush_f32 };

template <typename T>
constexpr Kind kind_of() {
    if constexpr (std::is_same_v<T, bool>) {
        return Kind::mask;
    } else if constexpr (std::is_floating_point_v<T>) {
        return sizeof(T) == 4 ? Kind::f32 : Kind::f64;
    } else if constexpr (sizeof(T) == 8) {
        return std::is_signed_v<T> ? Kind::i64 : Kind::b64;
    } else {
        return sizeof(T) == 1 ? Kind::b8 : sizeof(T) == 2 ? Kind::b16 : Kind::b32;
    }
}

/// How a type lies in the dwords of a Frame, from dword `at`.
template <typename T>
struct Layout {
    static constexpr Slot slot{kind_of<T>()};
    static constexpr unsigned dwords = sizeof(T) == 8 ? 2 : 1;

    template <Denormals denormals>
    CKIT_INLINE static T load(const Frame& frame, unsigned at, unsigned lane) {
        const u32 bits = (*frame.sources[at])[lane];
        if constexpr (dwords == 2) {
            return std::bit_cast<T>(join_dwords(bits, (*frame.sources[at + 1])[lane]));
        } else if constexpr (slot.kind == Kind::f32) {
            return denormals == Denormals::keep ? std::bit_cast<T>(bits) : flushed(std::bit_cast<T>(bits));
        } else {
            return static_cast<T>(bits);
        }
    }

    template <Denormals denormals>
    CKIT_INLINE static void store(const Frame& frame, unsigned at, unsigned lane, T value) {
        u32& to = (*frame.results[at])[lane];
        if constexpr (dwords == 2) {
            to = low_dword(bits_of(value));
            (*frame.results[at + 1])[lane] = high_dword(bits_of(value));
        } else if constexpr (slot.kind == Kind::f32) {
            to = bits_of(denormals == Denormals::keep ? value : flushed(value));
        } else if constexpr (slot.kind == Kind::mask) {
            to = value ? ~0U : 0;
        } else {
            to = static_cast<std::make_unsigned_t<T>>(value);
        }
    }
};

template <typename T>
struct Layout<Two<T>> {
    static constexpr Slot slot = pair_of(kind_of<T>());
    static constexpr unsigned dwords = 2;

    template <Denormals denormals>
    CKIT_INLINE static Two<T> load(const Frame& frame, unsigned at, unsigned lane) {
        return {Layout<T>::template load<denormals>(frame, at, lane),
                Layout<T>::template load<denormals>(frame, at + 1, lane)};
    }

    template <Denormals denormals>
    CKIT_INLINE static void store(const Frame& frame, unsigned at, unsigned lane, Two<T> value) {
        Layout<T>::template store<denormals>(frame, at, lane, value.low);
        Layout<T>::template store<denormals>(frame, at + 1, lane, value.high);
    }
};

template <typename T>
struct Layout<Flagged<T>> {
    static constexpr Slot slot = Layout<T>::slot;
    static constexpr unsigned dwords = Layout<T>::dwords + 1;

    template <Denormals denormals>
    CKIT_INLINE static void store(const Frame& frame, unsigned at, unsigned lane, Flagged<T> value) {
        Layout<T>::template store<denormals>(frame, at, lane, value.value);
        Layout<bool>::store<denormals>(frame, at + dwords - 1, lane, value.flag);
    }
};

template <>
struct Layout<Context> {
    static constexpr Slot slot{};
    static constexpr unsigned dwords = 0;

    template <Denormals>
    CKIT_INLINE static Context load(const Frame& frame, unsigned /*at*/, unsigned lane) {
        return {frame.mode, frame.immediate, lane};
    }
};

template <typename T>
inline constexpr bool is_flagged = false;
template <typename T>
inline constexpr bool is_flagged<Flagged<T>> = true;

template <typename Result, typename... Parameters>
auto indices_of(Result (*)(Parameters...)) -> std::index_sequence_for<Parameters...>;

template <auto function, typename = decltype(function), typename = decltype(indices_of(function))>
class Lanewise;

template <auto function, typename Result, typename... Parameters, std::size_t... index>
class Lanewise<function, Result (*)(Parameters...), std::index_sequence<index...>> {
public:
    static Operation operation() {
        return {.kernel = kernel(),
                .sources = {Layout<Parameters>::slot...},
                .source_count = (0 + ... + (Layout<Parameters>::dwords != 0)),
                .result = Layout<Result>::slot,
                .has_flag = is_flagged<Result>};
    }

    static Kernel kernel() { return CKIT_HAS_AVX2 && use_avx2() ? avx2_kernel : baseline_kernel; }

    /// Fetches, computes and stores in one function, in the two modes that kernels run in.
    CKIT_INLINE static void direct(Wave& wave, const Instruction& instruction) {
        if (!runs_directly(wave.mode)) [[unlikely]] {
            staged_handler()(wave, instruction);
            return;
        }
        std::array<Lanes, source_dwords> spare;
        Frame frame;
        frame.mode = wave.mode;
        frame.immediate = plan_of(instruction).immediate;
        (fetch_parameter<Parameters>(wave, instruction, first_dword<index>, spare.data(), frame), ...);

        const LaneMask exec = wave.exec();
        std::array<Lanes, Layout<Result>::dwords> results;
        for (unsigned dword = 0; dword < results.size(); ++dword) {
            const bool in_place = dword < value_dwords && exec == all_lanes;
            frame.results[dword] = in_place ? &wave.vector[instruction.result.value + dword] : &results[dword];
        }
        if (uses<Kind::f32> && wave.mode.denormals32() == 0) {
            each_lane<Denormals::flush_f32>(frame);
        } else {
            each_lane<Denormals::keep>(frame);
        }
        for (unsigned dword = 0; exec != all_lanes && dword < value_dwords; ++dword) {
            merge(wave.vector[instruction.result.value + dword], results[dword], exec);
        }
        if constexpr (gives_mask) {
            const Operand& mask = is_flagged<Result> ? instruction.second_result : instruction.result;
            wave.set_pair(mask.value, gather_mask(results.back()) & exec);
        }
    }

private:
    template <std::size_t parameter>
    static constexpr unsigned first_dword = (0 + ... + (index < parameter ? Layout<Parameters>::dwords : 0));
    static constexpr unsigned source_dwords = first_dword<sizeof...(Parameters)>;
    static constexpr bool gives_mask = is_flagged<Result> || std::is_same_v<Result, bool>;
    static constexpr unsigned value_dwords = Layout<Result>::dwords - (gives_mask ? 1 : 0);

    template <Kind kind>
    static constexpr bool uses = Layout<Result>::slot.kind == kind || ((Layout<Parameters>::slot.kind == kind) || ...);

    CKIT_INLINE static bool runs_directly(Mode mode) {
        const bool usual32 = mode.rounding32() == Mode::Rounding::nearest_even && mode.denormals32() % 3 == 0;
        const bool usual64 = mode.rounding16_64() == Mode::Rounding::nearest_even && mode.denormals16_64() == 3;
        return (usual32 || !uses<Kind::f32>) && (usual64 || !uses<Kind::f64>);
    }

    template <typename Parameter>
    CKIT_INLINE static void fetch_parameter(const Wave& wave, const Instruction& instruction, unsigned first,
                                            Lanes* spare, Frame& frame) {
        constexpr Kind kind = Layout<Parameter>::slot.kind;
        for (unsigned at = first; at < first + Layout<Parameter>::dwords; ++at) {
            const Read& read = plan_of(instruction).reads[at];
            const Lanes* lanes = kind == Kind::mask ? &fetch_mask(wave, instruction, read, spare[at])
                                                    : &fetch(wave, instruction, read, spare[at]);
            if ((kind == Kind::f32 || kind == Kind::f64) && read.changes_bits) {
                transform(*lanes, spare[at], [keep = read.keep, flip = read.flip](u32 x) { return (x & keep) ^ flip; });
                lanes = &spare[at];
            }
            frame.sources[at] = lanes;
        }
    }

    /// The frame is a copy, which no store to a lane can change.
    template <Denormals denormals>
    CKIT_INLINE static void each_lane(Frame frame) {
        CKIT_INDEPENDENT_LANES
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            const Result result =
                function(Layout<Parameters>::template load<denormals>(frame, first_dword<index>, lane)...);
            Layout<Result>::template store<denormals>(frame, 0, lane, result);
        }
    }

    static void baseline_kernel(const Frame& frame) { each_lane<Denormals::keep>(frame); }
    CKIT_AVX2 [[gnu::flatten]] static void avx2_kernel(const Frame& frame) { each_lane<Denormals::keep>(frame); }
};

template <auto function, typename = decltype(function)>
struct Lifted;

template <auto function, typename Result, typename... Parameters>
struct Lifted<function, Result (*)(Parameters...)> {
    template <typename T>
    using Packed = std::conditional_t<std::is_same_v<T, Context>, Context, Two<T>>;

    CKIT_INLINE static Two<Result> on_both(Packed<Parameters>... values) {
        return {function(low(values)...), function(high(values)...)};
    }

    template <typename T>
    CKIT_INLINE static T wrapped(Parameters... values) {
        return static_cast<T>(function(values...));
    }

    template <typename T>
    CKIT_INLINE static T saturated(Parameters... values) {
        return saturate<T>(function(values...));
    }

private:
    CKIT_INLINE static Context low(Context context) { return context; }
    CKIT_INLINE static Context high(Context context) { return context; }
    template <typename T>
    CKIT_INLINE static T low(Two<T> two) {
        return two.low;
    }
    template <typename T>
    CKIT_INLINE static T high(Two<T> two) {
        return two.high;
    }
};

} // namespace detail

template <auto function>
Kernel kernel_of() {
    return detail::Lanewise<function>::kernel();
}

template <auto function>
Operation of() {
    return detail::Lanewise<function>::operation();
}

/// For the instructions that kernels spend their time in: they get a handler of their own, at a cost in code size.
/// x86 processors without AVX2 do without it.
template <auto function>
Operation hot() {
    Operation operation = of<function>();
#if CKIT_HAS_AVX2
    operation.direct = use_avx2() ? with_avx2<detail::Lanewise<function>::direct> : nullptr;
#else
    operation.direct = detail::Lanewise<function>::direct;
#endif
    return operation;
}

/// The packed form of a function.
template <auto function>
inline constexpr auto on_both = &detail::Lifted<function>::on_both;

/// Of a function that gives an exact integer as an i64: its low bits, and the nearest value of T.
template <typename T, auto function>
inline constexpr auto wrapped = &detail::Lifted<function>::template wrapped<T>;
template <typename T, auto function>
inline constexpr auto saturated = &detail::Lifted<function>::template saturated<T>;

template <auto when_clamped>
Operation clamping(Operation operation) {
    operation.clamped_kernel = kernel_of<when_clamped>();
    return operation;
}

/// An instruction that computes `variant` on one target.
template <auto function, gpu::Arch target, auto variant>
Operation except_on() {
    Operation operation = of<function>();
    operation.variant_kernel = kernel_of<variant>();
    operation.variant_target = target;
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
