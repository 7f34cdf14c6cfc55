#include "host/config.hpp"

#include "host/toml_file.hpp"
#include "support/paths.hpp"

namespace ckit::host {
namespace {

constexpr std::pair<std::string_view, std::optional<std::string> Config::*> text_settings[] = {
    {"host", &Config::host}, {"gpu", &Config::gpu}, {"image", &Config::image}, {"build_dir", &Config::build_dir}};

void overlay(Config& config, const Path& file) {
    const toml::table table = parse_toml(read_toml_text(file), file);
    refuse_unknown_keys(table, {"version", "host", "gpu", "image", "build_dir", "cmake_options"});
    for (const auto& [key, member] : text_settings) {
        if (auto value = text_at(table, key)) {
            config.*member = std::move(value);
        }
    }
    append(config.cmake_options, texts_at(table, "cmake_options"));
    config.files.push_back(file);
}

} // namespace

Config load_config(const Path& directory) {
    Config config;
    if (const Path file = config_directory() / "config.toml"; is_file(file)) {
        overlay(config, file);
    }
    for (Path folder = directory; folder.has_relative_path(); folder = folder.parent_path()) {
        if (const Path file = folder / ".ckit.toml"; is_file(file)) {
            overlay(config, file);
            break;
        }
    }
    return config;
}

} // namespace ckit::host
