// A device's printf sends its format and arguments to the host, which does the formatting. A number takes 8 bytes,
// floats as doubles. A string stands in place, with its terminator, padded to a multiple of 8 bytes.
#pragma once

#include <string>
#include <string_view>

namespace ckit::hip {

/// Takes a value from the front of `message`. What is missing reads as zeros.
template <typename T>
T take(std::string_view& message) {
    T value{};
    message.remove_prefix(message.copy(reinterpret_cast<char*>(&value), sizeof value));
    return value;
}

std::string_view take_string(std::string_view& message);

/// The text ends early where the arguments do.
std::string format_printf(std::string_view format, std::string_view arguments);

} // namespace ckit::hip
