#include "profile/render/markup.hpp"

#include <fmt/format.h>

namespace ckit::profile {

std::string escape(std::string_view text) {
    std::string safe;
    for (const char each : text) {
        if (std::string_view("&<>\"'").find(each) == std::string_view::npos) {
            safe += each;
        } else {
            safe += fmt::format("&#{};", static_cast<int>(each));
        }
    }
    return safe;
}

} // namespace ckit::profile
