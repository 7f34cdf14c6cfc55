#include "mcp/result.hpp"

#include "workspace/log.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::mcp {
namespace {

// A client shows the model either the text or the structured content, but both count towards the limit.
constexpr std::size_t budget = result_limit - 1000;
constexpr std::size_t smaller_share = 3000;

/// Keeps the first `items` of every list, and the two ends of every string longer than `characters`.
Json shortened(const Json& value, std::size_t characters, std::size_t items) {
    if (value.is_string()) {
        return cut_middle(value.get_ref<const std::string&>(), characters);
    }
    if (!value.is_structured()) {
        return value;
    }
    constexpr std::size_t fewest_members = 24; // a record keeps its keys; only a large map loses some
    auto result = value.is_array() ? Json::array() : Json::object();
    for (auto item = value.begin(); item != value.end(); ++item) {
        if (value.is_array() && result.size() < items) {
            result.push_back(shortened(*item, characters, items));
        } else if (value.is_object() && result.size() < std::max(items, fewest_members)) {
            result[item.key()] = shortened(*item, characters, items);
        }
    }
    return result;
}

Json fitted(const Json& whole, std::size_t limit) {
    for (auto characters = limit; characters >= 32; characters = characters * 3 / 4) {
        auto result = Json::object();
        for (const auto& [key, value] : whole.items()) {
            result[key] = shortened(value, std::max<std::size_t>(characters, 200), characters / 48);
        }
        if (json_text(result).size() <= limit) {
            return result;
        }
    }
    return Json::object();
}

std::string fitted(const std::string& text, std::size_t limit) {
    auto length = limit;
    while (json_text(Json(cut_middle(text, length))).size() > limit) {
        length = length * 3 / 4;
    }
    return cut_middle(text, length);
}

std::string essentials_first(const Json& object) {
    std::vector<std::pair<std::size_t, std::string>> members;
    for (const auto& [key, value] : object.items()) {
        const auto text = json_text(value);
        const bool leads = key == "verdict" || key == "error" || key == "ok";
        members.emplace_back(leads ? 0 : text.size(), json_text(Json(key)) + ":" + text);
    }
    std::ranges::sort(members);
    std::string text;
    for (const auto& [size, member] : members) {
        text += (text.empty() ? "" : ",") + member;
    }
    return "{" + text + "}";
}

} // namespace

std::string result_members(const ops::Outcome& outcome) {
    const bool is_error = outcome.status != 0;
    auto json = outcome.json;
    auto text = outcome.text.empty() ? json_text(json) : outcome.text;
    const auto json_size = json_text(json).size();
    const auto text_size = json_text(Json(text)).size();
    if (json_size + text_size > budget) {
        // The model sees the text of an error, and the structured content of a success.
        const auto text_limit =
            std::min(text_size, is_error ? budget - std::min(json_size, 2 * smaller_share)
                                         : std::max(smaller_share, budget - std::min(json_size, budget)));
        workspace::Log whole("result");
        whole.write(outcome.text + "\n" + json.dump(1, ' ', false, Json::error_handler_t::replace));
        if (json_size > budget - text_limit) {
            json = fitted(json, budget - text_limit);
            json["full_result"] = whole.path();
        }
        text =
            fitted(text, text_limit) + fmt::format("\n[read_log pages through all of it: {}]", whole.path().string());
    }
    return fmt::format(R"("isError":{},"structuredContent":{},"content":[{{"type":"text","text":{}}}])", is_error,
                       essentials_first(json), json_text(Json(text)));
}

} // namespace ckit::mcp
