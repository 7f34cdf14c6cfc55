// The types of a lane function's parameters and result, and how each lies in the dwords of a Frame.
//
// They are integers, float and double, bool (the lane's bit of a mask), or Two of them packed. A result may also be
// Flagged. A last parameter of type Context is no operand.
#pragma once

#include "sim/valu/numbers.hpp"
#include "sim/valu/operation.hpp"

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

} // namespace detail
} // namespace ckit::sim::valu
