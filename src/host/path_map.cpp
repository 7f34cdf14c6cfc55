#include "host/path_map.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace ckit::host {
namespace {

bool is_name_character(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' || character == '-';
}

bool starts_path(std::string_view before) {
    static const RE2 flag_or_colour(R"((?:(?:^|[\s'"=,])-[A-Za-z]+|\x1b\[[0-9;]*[mK])$)", RE2::Latin1);
    constexpr std::size_t longest_flag = 24;
    if (before.empty() || !(is_name_character(before.back()) || before.back() == '.')) {
        return true;
    }
    return RE2::PartialMatch(before.substr(before.size() - std::min(before.size(), longest_flag)), flag_or_colour);
}

bool ends_name(std::string_view after) {
    if (after.starts_with('.')) {
        after.remove_prefix(1);
    }
    return after.empty() || !is_name_character(after.front());
}

} // namespace

std::string map_paths(std::string_view text, const PathMap& map) {
    std::string result;
    std::size_t copied = 0;
    for (auto at = text.find('/'); at != std::string_view::npos; at = text.find('/', std::max(at + 1, copied))) {
        // In reverse order, a folder comes before the folders that hold it.
        for (auto entry = map.rbegin(); entry != map.rend(); ++entry) {
            const auto& [there, here] = *entry;
            if (text.substr(at).starts_with(there) && ends_name(text.substr(at + there.size())) &&
                starts_path(text.substr(0, at))) {
                result.append(text.substr(copied, at - copied)).append(here);
                copied = at + there.size();
                break;
            }
        }
    }
    return result.append(text.substr(copied));
}

} // namespace ckit::host
