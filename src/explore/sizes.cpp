#include "explore/sizes.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

namespace ckit::explore {

std::vector<unsigned> parse_sizes(std::string_view text, std::string_view what, std::size_t count, unsigned least) {
    constexpr std::int64_t most = 1 << 30;
    const Strings parts = split(replace_all(text, "×", "x"), "xX*, ");
    std::vector<unsigned> sizes;
    for (const std::string& part : parts) {
        if (const auto size = parse_integer(part); size >= least && size <= most) {
            sizes.push_back(*size);
        }
    }
    if (sizes.empty() || sizes.size() != parts.size() || (count != 0 && sizes.size() != count)) {
        throw Error(Status::usage, fmt::format("'{}' is not {}", text, what),
                    fmt::format("give {}whole numbers from {} to 2^30, parted by 'x' or ','",
                                count == 0 ? "" : std::to_string(count) + " ", least));
    }
    return sizes;
}

} // namespace ckit::explore
