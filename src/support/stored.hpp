// Files of JSON that ckit writes for people to keep and pass on. Each is an object with a "version".
#pragma once

#include "support/files.hpp"
#include "support/json.hpp"

namespace ckit {

struct StoredFormat {
    std::string_view name; ///< "a port plan"
    int version;
    std::string_view writer;       ///< the command that makes one
    std::string_view essentials;   ///< what a file lacks if it is not sound
    bool (*is_sound)(const Json&); ///< may throw the JSON library's exceptions
    std::string_view usual_place;  ///< the start of a file's path in ckit's state folder

    /// Throws a usage Error for a file that is not of this format, or is of a later version.
    Json load(const Path& path) const;

    /// Throws likewise where writing to `path` would replace a file of another kind.
    void require_replaceable(const std::optional<Path>& path) const;

    /// Writes to `path`, or else to the usual place, and returns where.
    Path save(const Json& json, const std::optional<Path>& path) const;
};

} // namespace ckit
