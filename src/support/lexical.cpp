#include "support/lexical.hpp"

#include <algorithm>

namespace ckit {
namespace {

bool ends_with_any(std::string_view name, std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

} // namespace

Path normal(const Path& path) {
    const Path whole = path.lexically_normal();
    return whole.has_filename() ? whole : whole.parent_path();
}

std::optional<Path> path_below(const Path& path, const Path& folder) {
    Path rest = path.lexically_relative(folder);
    return rest.empty() || *rest.begin() == ".." ? std::nullopt : std::optional(std::move(rest));
}

bool is_within(const Path& path, const Path& folder) {
    const std::string& inner = path.native();
    const std::string& outer = folder.native();
    return inner.starts_with(outer) && (inner.size() == outer.size() || inner[outer.size()] == '/');
}

bool is_translation_unit(std::string_view name) {
    return ends_with_any(name, {".cpp", ".hip", ".cu", ".cc", ".cxx", ".c"});
}

bool is_cpp_file(std::string_view name) {
    return is_translation_unit(name) ||
           ends_with_any(name, {".hpp", ".h", ".inc", ".cuh", ".hh", ".hxx", ".inl", ".ipp"});
}

} // namespace ckit
