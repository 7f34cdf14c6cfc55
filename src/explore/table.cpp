#include "explore/table.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

namespace ckit::explore {

std::string aligned(const std::vector<Strings>& rows) {
    std::vector<std::size_t> widths;
    for (const Strings& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths[i] = std::max(widths[i], row[i].size());
        }
    }
    std::string text;
    for (const Strings& row : rows) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) {
            line += fmt::format("{:<{}}", row[i], widths[i] + 2);
        }
        text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
    }
    return text;
}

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
