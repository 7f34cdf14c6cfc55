#include "profile/store.hpp"

#include "profile/read/input.hpp"

#include <fmt/format.h>

namespace ckit::profile {
namespace {

constexpr const char* key = "ckit_profile";
constexpr int max_nesting = 32;

} // namespace

bool is_saved_profile(const Path& path) {
    if (!is_file(path)) {
        return false;
    }
    std::string head(64, '\0');
    Input(path).read(head);
    return contains(head, fmt::format("\"{}\"", key));
}

void require_free_for_profile(const Path& path) {
    if (std::error_code ignored; is_present(path) && !fs::is_empty(path, ignored) && !is_saved_profile(path)) {
        throw Error(Status::usage, fmt::format("{} exists and is not a saved profile", path.string()),
                    "save under another name");
    }
}

void save_profile(const Path& path, const Profile& profile) {
    require_free_for_profile(path);
    write_file(path, json_text(Json{{key, profile}}) + "\n");
}

Profile load_profile(const Path& path) {
    const auto refuse = [&](std::string_view reason, const char* next_step) {
        return Error(Status::usage, fmt::format("the saved profile {} {}", path.string(), reason), next_step);
    };
    const auto shallow = [&](int depth, Json::parse_event_t, const Json&) {
        return depth < max_nesting ? true : throw refuse("nests too deeply", "save it again");
    };
    try {
        const Json saved = Json::parse(read_file(path), shallow);
        if (const int version = saved.at(key).at("version"); version != format_version) {
            throw refuse(fmt::format("has format {}, and this ckit reads format {}", version, format_version),
                         "save it again with this ckit, or use the one that saved it");
        }
        return saved.at(key);
    } catch (const Json::exception& error) {
        throw refuse("is truncated or damaged: " + cut_middle(error.what(), 200), "save it again");
    }
}

} // namespace ckit::profile
