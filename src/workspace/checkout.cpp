#include "workspace/checkout.hpp"

#include "support/ck_folders.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "workspace/installed_aiter.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

namespace ckit::workspace {
namespace {

std::string cmake_text(const Path& folder) {
    return is_present(folder / "CMakeLists.txt") ? std::string(strip_bom(read_file(folder / "CMakeLists.txt"))) : "";
}

/// The name that the folder's CMakeLists.txt gives to project().
std::optional<std::string> project_name(const Path& folder) {
    static const RE2 call(R"((?im)^\s*project\s*\(\s*"?([^\s")]+))");
    std::string name;
    return RE2::PartialMatch(cmake_text(folder), call, &name) ? std::optional(name) : std::nullopt;
}

bool is_ck(const Path& folder) {
    return project_name(folder) == "composable_kernel";
}

bool is_aiter(const Path& folder) {
    return is_present(folder / "aiter/jit") && is_present(folder / "op_tests");
}

bool adds_subdirectory(const Path& folder, const Path& inner) {
    const std::string name = RE2::QuoteMeta(inner.lexically_relative(folder).string());
    return RE2::PartialMatch(cmake_text(folder), R"((?im)^\s*add_subdirectory\s*\(\s*"?)" + name + R"(/?["\s)])");
}

Checkout monorepo_at(const Path& root) {
    return {Layout::monorepo, root, root / ck_in_monorepo, root / ck_in_monorepo};
}

Checkout ck_at(const Path& folder) {
    const Path above = folder.parent_path().parent_path();
    if (folder == above / ck_in_monorepo && !is_present(folder / ".git")) {
        return monorepo_at(above);
    }
    return {Layout::standalone, folder, folder, folder};
}

Checkout aiter_at(const Path& root) {
    const auto chosen = environment_variable("CK_DIR");
    const Path ck = chosen ? fs::absolute(*chosen).lexically_normal() : root / ck_in_aiter;
    return {Layout::aiter, root, root, is_present(ck / "include") ? std::optional(ck) : std::nullopt};
}

std::optional<Checkout> known_layout(const Path& folder) {
    if (is_ck(folder)) {
        return ck_at(folder);
    }
    if (is_aiter(folder)) {
        return aiter_at(folder);
    }
    return std::nullopt;
}

} // namespace

std::optional<Checkout> find_checkout(const Path& directory) {
    // CK and aiter win over the small CMake projects inside them. Otherwise the nearest project counts, unless one
    // further up builds it as a part of itself.
    std::optional<Path> project;
    for (Path folder = fs::weakly_canonical(fs::absolute(directory));; folder = folder.parent_path()) {
        if (auto checkout = known_layout(folder)) {
            return checkout;
        }
        if (is_ck(folder / ck_in_monorepo)) {
            if (!project || project == folder) {
                return monorepo_at(folder);
            }
            break;
        }
        if (project ? adds_subdirectory(folder, *project) : project_name(folder).has_value()) {
            project = folder;
        }
        if ((project && is_present(folder / ".git")) || folder == folder.root_path()) {
            break;
        }
    }
    return project ? std::optional(Checkout{Layout::cmake, *project, *project, std::nullopt}) : std::nullopt;
}

Checkout require_checkout(const Path& directory) {
    if (auto checkout = find_checkout(directory)) {
        return *checkout;
    }
    if (const auto ck = ck_of_installed_aiter(directory)) {
        throw Error(Status::usage,
                    fmt::format("no checkout at or above {}, only an installed amd-aiter, which has no op_tests",
                                directory.string()),
                    fmt::format("for its CK's tests and examples, add -C {} --build-dir DIR after the command; for "
                                "aiter's own: git clone --recursive https://github.com/ROCm/aiter",
                                shell_join({ck->string()})));
    }
    throw Error(Status::usage,
                fmt::format("no checkout at or above {}: looked for Composable Kernel, rocm-libraries, aiter and a "
                            "CMakeLists.txt that calls project()",
                            directory.string()),
                "run ckit inside a checkout, or name one with -C DIR");
}

std::string_view to_string(Layout layout) {
    switch (layout) {
    case Layout::standalone:
        return "standalone";
    case Layout::monorepo:
        return "monorepo";
    case Layout::aiter:
        return "aiter";
    case Layout::cmake:
        break;
    }
    return "cmake";
}

} // namespace ckit::workspace
