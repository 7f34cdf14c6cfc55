#include "host/toml_file.hpp"

#include <fmt/format.h>

namespace ckit::host {
namespace {

constexpr std::uintmax_t largest_file = 1 << 20;

Error wrong_type(const toml::node& node, std::string_view key, std::string_view kind, std::string_view example) {
    return toml_error(node.source(), fmt::format("{} must be {}", key, kind),
                      fmt::format("write it as {} = {}", key, example));
}

} // namespace

std::string read_toml_text(const Path& path) {
    std::error_code absent;
    if (const auto size = fs::file_size(path, absent); !absent && size > largest_file) {
        throw Error(Status::usage, fmt::format("{} is larger than 1 MiB", path.string()),
                    "check that it is the file you meant: ckit's settings are a few lines of TOML");
    }
    return read_file_if_present(path).value_or("");
}

toml::table parse_toml(std::string_view text, const Path& path) {
    toml::table table;
    try {
        table = toml::parse(text, path.string());
    } catch (const toml::parse_error& error) {
        throw toml_error(error.source(), std::string(error.description()),
                         "correct that line: the file is TOML in UTF-8, with text in double quotes");
    }
    if (const int version = count_at(table, "version").value_or(toml_format_version); version != toml_format_version) {
        throw toml_error(table.at("version").source(),
                         fmt::format("the file has version {}, and this ckit reads {}", version, toml_format_version),
                         "update ckit");
    }
    return table;
}

Error toml_error(const toml::source_region& place, const std::string& cause, std::string next_step) {
    return {Status::usage, fmt::format("{}:{}: {}", place.path ? *place.path : "", place.begin.line, cause),
            std::move(next_step)};
}

void refuse_unknown_keys(const toml::table& table, const Strings& known) {
    for (const auto& [key, value] : table) {
        if (!contains(known, key.str())) {
            const Strings close = nearest(key.str(), known, 1);
            throw toml_error(value.source(), fmt::format("unknown key '{}'", key.str()),
                             close.empty() ? "the keys are " + join(known, ", ") : "did you mean " + close[0] + "?");
        }
    }
}

std::optional<std::string> text_at(const toml::table& table, std::string_view key) {
    const toml::node* node = table.get(key);
    if (node && !node->is_string()) {
        throw wrong_type(*node, key, "text", "\"...\"");
    }
    return node && !node->as_string()->get().empty() ? node->value<std::string>() : std::nullopt;
}

std::optional<int> count_at(const toml::table& table, std::string_view key) {
    const toml::node* node = table.get(key);
    if (node && (!node->is_integer() || node->value_or(-1) < 0)) {
        throw wrong_type(*node, key, "a whole number, 0 or more", "1");
    }
    return node ? node->value<int>() : std::nullopt;
}

Strings texts_at(const toml::table& table, std::string_view key) {
    const toml::node* node = table.get(key);
    if (!node) {
        return {};
    }
    const toml::array* items = node->as_array();
    if (!items || !(items->empty() || items->is_homogeneous(toml::node_type::string))) {
        throw wrong_type(*node, key, "a list of texts", R"(["...", "..."])");
    }
    Strings texts;
    for (const toml::node& item : *items) {
        texts.push_back(item.as_string()->get());
    }
    return texts;
}

} // namespace ckit::host
