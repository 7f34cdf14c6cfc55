#include "sim/access/atomics.hpp"

#include "sim/formats.hpp"
#include "sim/valu/numbers.hpp"

#include <cmath>

namespace ckit::sim {
namespace {

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// An operation on values of type T, as one on their bits.
template <typename T, typename Operation>
Transfer on(Operation /*stateless*/) {
    return make_atomic(sizeof(T), [](std::uint64_t old, std::uint64_t first, std::uint64_t second) -> std::uint64_t {
        const auto value = [](std::uint64_t bits) { return std::bit_cast<T>(static_cast<BitsOf<T>>(bits)); };
        return std::bit_cast<BitsOf<T>>(static_cast<T>(Operation()(value(old), value(first), value(second))));
    });
}

template <typename T>
void add_integer(std::vector<Atomic>& list) {
    using S = std::make_signed_t<T>;
    const auto add = [&](const std::string& memory_name, const char* stem, char type, const Transfer& transfer) {
        const std::string suffix = sizeof(T) == 8 && !memory_name.empty() ? "_x2" : "";
        list.push_back({memory_name + suffix, stem, type + std::to_string(8 * sizeof(T)), transfer, false});
    };
    add("add", "add", 'u', on<T>([](T old, T a, T) { return old + a; }));
    add("sub", "sub", 'u', on<T>([](T old, T a, T) { return old - a; }));
    add("", "rsub", 'u', on<T>([](T old, T a, T) { return a - old; }));
    add("inc", "inc", 'u', on<T>([](T old, T a, T) { return old >= a ? 0 : old + 1; }));
    add("dec", "dec", 'u', on<T>([](T old, T a, T) { return old == 0 || old > a ? a : old - 1; }));
    add("smin", "min", 'i', on<S>([](S old, S a, S) { return std::min(old, a); }));
    add("smax", "max", 'i', on<S>([](S old, S a, S) { return std::max(old, a); }));
    add("umin", "min", 'u', on<T>([](T old, T a, T) { return std::min(old, a); }));
    add("umax", "max", 'u', on<T>([](T old, T a, T) { return std::max(old, a); }));
    add("and", "and", 'b', on<T>([](T old, T a, T) { return old & a; }));
    add("or", "or", 'b', on<T>([](T old, T a, T) { return old | a; }));
    add("xor", "xor", 'b', on<T>([](T old, T a, T) { return old ^ a; }));
    add("", "mskor", 'b', on<T>([](T old, T mask, T a) { return (old & ~mask) | a; }));
    add("swap", "wrxchg", 'b', on<T>([](T, T a, T) { return a; }));
    add("", "wrap", 'b', on<T>([](T old, T a, T b) { return old >= a ? old - a : old + b; }));
    add("cmpswap", "", 'b', on<T>([](T old, T a, T expected) { return old == expected ? a : old; }));
    add("", "cmpst", 'b', on<T>([](T old, T expected, T a) { return old == expected ? a : old; }));
}

template <typename T>
void add_float(std::vector<Atomic>& list) {
    const std::string type = sizeof(T) == 8 ? "f64" : "f32";
    const auto in_memory = [](const char* name) { return sizeof(T) == 8 ? name : ""; };
    list.push_back({in_memory("add_f64"), "add", type, on<T>([](T old, T a, T) { return old + a; })});
    list.push_back({in_memory("min_f64"), "min", type, on<T>([](T old, T a, T) { return std::fmin(old, a); })});
    list.push_back({in_memory("max_f64"), "max", type, on<T>([](T old, T a, T) { return std::fmax(old, a); })});
    list.push_back({"", "cmpst", type, on<T>([](T old, T expected, T a) { return old == expected ? a : old; })});
}

template <const FloatFormat& format>
Transfer add_pairs() {
    return on<std::uint32_t>([](std::uint32_t old, std::uint32_t a, std::uint32_t) {
        const auto sum = [&](unsigned shift) {
            return encode(format, decode(format, old >> shift) + decode(format, a >> shift)) << shift;
        };
        return sum(0) | sum(16);
    });
}

} // namespace

std::vector<Atomic> atomics() {
    std::vector<Atomic> list;
    add_integer<std::uint32_t>(list);
    add_integer<std::uint64_t>(list);
    add_float<float>(list);
    add_float<double>(list);
    using valu::flushed;
    // The L2 cache's adder of f32 takes denormal inputs as zero.
    list.push_back({"add_f32", "", "", on<float>([](float old, float a, float) { return flushed(old) + flushed(a); })});
    list.push_back({"pk_add_f16", "pk_add", "f16", add_pairs<formats::f16>()});
    list.push_back({"pk_add_bf16", "pk_add", "bf16", add_pairs<formats::bf16>()});
    return list;
}

} // namespace ckit::sim
