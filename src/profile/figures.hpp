// Numbers as a report shows them.
#pragma once

#include <string>

namespace ckit::profile {

/// "7,168", "12.4" or "0.0312": whole numbers in full, others to three digits.
std::string figure(double value);

/// "850 ns", "11.0 us", "4.25 ms" or "1.20 s".
std::string duration(double nanoseconds);

/// A figure with its unit: "33.5%", "8,388,608 bytes", "11.0 us" for "ns", or "12.4" for none.
std::string with_unit(double value, std::string_view unit);

} // namespace ckit::profile
