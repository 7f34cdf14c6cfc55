#include "lint/settings.hpp"

#include "host/toml_file.hpp"

#include <algorithm>
#include <fnmatch.h>

namespace ckit::lint {

Settings load_settings(const Path& root) {
    const auto file = root / ".ckit-lint.toml";
    const auto table = host::parse_toml(host::read_toml_text(file), file);
    host::refuse_unknown_keys(table, {"version", "aliases", "roots", "allow", "exclude"});

    Settings settings{.allow = host::texts_at(table, "allow"), .exclude = host::texts_at(table, "exclude")};
    for (const auto& other : host::texts_at(table, "roots")) {
        settings.roots.push_back((root / other).lexically_normal());
    }
    if (const auto* aliases = table["aliases"].as_table()) {
        for (const auto& [name, module] : *aliases) {
            if (const auto meaning = host::text_at(*aliases, name.str())) {
                settings.aliases.emplace(name.str(), *meaning);
            }
        }
    }
    return settings;
}

bool matches_any(const Strings& patterns, const std::string& text) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
        return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
    });
}

} // namespace ckit::lint
