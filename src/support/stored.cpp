#include "support/stored.hpp"

#include "support/error.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace ckit {

Json StoredFormat::load(const Path& path) const {
    auto json = Json::parse(read_file(path), nullptr, false);
    if (const auto& stated = member(json, "version"); stated.is_number() && stated > version) {
        throw Error(Status::usage, path.string() + " is from a later ckit", "upgrade ckit");
    }
    auto problem = fmt::format("it lacks {}", essentials);
    try {
        if (is_sound(json)) {
            return json;
        }
    } catch (const Json::exception& error) {
        problem = json.is_discarded() ? "it is not JSON" : error.what();
    }
    throw Error(Status::usage, fmt::format("{} is not {}: {}", path.string(), name, problem),
                fmt::format("`{}` writes one", writer));
}

void StoredFormat::require_replaceable(const std::optional<Path>& path) const {
    if (path && fs::exists(*path)) {
        load(*path);
    }
}

Path StoredFormat::save(const Json& json, const std::optional<Path>& path) const {
    require_replaceable(path);
    const auto text = json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
    auto file = path ? *path : state_directory() / fmt::format("{}-{:.8}.json", usual_place, short_hash(text));
    write_file(file, text);
    return file;
}

} // namespace ckit
