#include "support/columns.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit {

std::string aligned(const std::vector<Strings>& rows, std::string_view alignment, std::string_view margin) {
    std::vector<std::size_t> widths;
    for (const Strings& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths[i] = std::max(widths[i], row[i].size());
        }
    }
    std::string text;
    for (const Strings& row : rows) {
        std::string line(margin);
        for (std::size_t i = 0; i < row.size(); ++i) {
            const bool to_right = i < alignment.size() && alignment[i] == 'r';
            line += fmt::format(fmt::runtime(to_right ? "{:>{}}  " : "{:<{}}  "), row[i], widths[i]);
        }
        text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
    }
    return text;
}

} // namespace ckit
