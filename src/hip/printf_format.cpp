#include "hip/printf_format.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace ckit::hip {
namespace {

constexpr std::size_t slot_bytes = 8;

template <typename T>
std::string host_printf(const std::string& format, T value) {
    std::string text(std::max(0, std::snprintf(nullptr, 0, format.c_str(), value)), '\0');
    std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
    return text;
}

/// One "%-8.*lld".
struct Conversion {
    std::string flags;
    std::string width;
    std::string precision; ///< with its point
    std::string length;
    char letter = 0;
};

/// Takes the values that stars stand for, and gives the conversion up to its length.
std::string resolve_stars(const Conversion& conversion, std::string_view& arguments) {
    const auto star = [&] { return static_cast<int>(take<std::uint64_t>(arguments)); };
    auto text = "%" + conversion.flags + (conversion.width == "*" ? std::to_string(star()) : conversion.width);
    if (conversion.precision != ".*") {
        return text + conversion.precision;
    }
    const int digits = star();
    return digits < 0 ? text : text + "." + std::to_string(digits);
}

std::string convert(const Conversion& conversion, std::string_view& arguments) {
    const auto start = resolve_stars(conversion, arguments);
    const char letter = conversion.letter;
    if (letter == 's') {
        return host_printf(start + letter, std::string(take_string(arguments)).c_str());
    }
    const std::uint64_t bits = take<std::uint64_t>(arguments);
    switch (letter) {
    case 'n':
        return "";
    case 'c':
        return host_printf(start + letter, static_cast<int>(bits));
    case 'p':
        return host_printf(start + letter, reinterpret_cast<void*>(bits));
    default:
        break;
    }
    if (std::strchr("diouxX", letter) == nullptr) {
        return host_printf(start + letter, std::bit_cast<double>(bits));
    }
    if (conversion.length.empty() || conversion.length.starts_with('h')) {
        return host_printf(start + conversion.length + letter, static_cast<int>(bits));
    }
    return host_printf(start + "ll" + letter, static_cast<long long>(bits));
}

} // namespace

std::string_view take_string(std::string_view& message) {
    const auto text = message.substr(0, message.find('\0'));
    message.remove_prefix(std::min(message.size(), (text.size() / slot_bytes + 1) * slot_bytes));
    return text;
}

std::string format_printf(std::string_view format, std::string_view arguments) {
    static const auto* const pattern =
        new RE2(R"(%([-+ #0]*)(\*|\d*)(\.\*|\.\d*|)(hh|ll|[hljztL]?)([diouxXcspnaAeEfFgG%]))", RE2::Latin1);
    std::string text;
    for (auto percent = format.find('%'); percent != std::string_view::npos; percent = format.find('%')) {
        text += format.substr(0, percent);
        re2::StringPiece rest(format.substr(percent));
        Conversion next;
        if (!RE2::Consume(&rest, *pattern, &next.flags, &next.width, &next.precision, &next.length, &next.letter)) {
            text += '%';
            rest.remove_prefix(1);
        } else if (next.letter == '%') {
            text += '%';
        } else if (arguments.empty()) {
            return text;
        } else {
            text += convert(next, arguments);
        }
        format = {rest.data(), rest.size()};
    }
    return text.append(format);
}

} // namespace ckit::hip
