#include "profile/figures.hpp"

#include "support/text.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace ckit::profile {

std::string figure(double value) {
    const double size = std::abs(value);
    if (size < 0x1p63 && (size >= 100 || std::trunc(size) == size)) {
        return (value < 0 ? "-" : "") + with_commas(std::llround(size));
    }
    return fmt::format("{:.3g}", value);
}

std::string duration(double nanoseconds) {
    constexpr std::array units{"ns", "us", "ms", "s"};
    std::size_t unit = 0;
    for (; nanoseconds >= 999.5 && unit + 1 < units.size(); ++unit) {
        nanoseconds /= 1000;
    }
    const int decimals = unit == 0 || nanoseconds >= 99.95 ? 0 : nanoseconds >= 9.995 ? 1 : 2;
    return fmt::format("{:.{}f} {}", nanoseconds, decimals, units[unit]);
}

std::string with_unit(double value, std::string_view unit) {
    if (unit == "ns") {
        return duration(value);
    }
    return fmt::format("{}{}{}", figure(value), unit.empty() || unit == "%" ? "" : " ", unit);
}

} // namespace ckit::profile
