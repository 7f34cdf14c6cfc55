// Lane functions that are made of other lane functions.
#pragma once

#include "sim/valu/layout.hpp"

namespace ckit::sim::valu {
namespace detail {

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

/// The packed form of a function.
template <auto function>
inline constexpr auto on_both = &detail::Lifted<function>::on_both;

/// Of a function that gives an exact integer as an i64: its low bits, and the nearest value of T.
template <typename T, auto function>
inline constexpr auto wrapped = &detail::Lifted<function>::template wrapped<T>;
template <typename T, auto function>
inline constexpr auto saturated = &detail::Lifted<function>::template saturated<T>;

} // namespace ckit::sim::valu
