#include "builder/tree.hpp"

#include "gpu/arch.hpp"
#include "gpu/names.hpp"
#include "host/shell_host.hpp"
#include "support/error.hpp"
#include "support/lexical.hpp"
#include "support/paths.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace ckit::builder {
namespace {

constexpr auto marker = ".ckit/made-by-ckit";

/// NAME and VALUE of "NAME:TYPE=VALUE" or "NAME=VALUE".
std::pair<std::string, std::string> split_definition(std::string_view text) {
    const auto equals = text.find('=');
    return {std::string(text.substr(0, text.find_first_of(":="))),
            std::string(equals == std::string_view::npos ? "" : text.substr(equals + 1))};
}

bool same_value(std::string_view a, std::string_view b) {
    static const RE2 on("(?i)1|on|yes|true|y");
    static const RE2 off("(?i)0|off|no|false|n");
    return a == b || (RE2::FullMatch(a, on) && RE2::FullMatch(b, on)) ||
           (RE2::FullMatch(a, off) && RE2::FullMatch(b, off));
}

} // namespace

Strings TreeSettings::gpus() const {
    Strings all{gpu.target};
    append(all, more_gpus);
    return all;
}

Path default_build_folder(const workspace::Session& session, const workspace::Checkout& checkout,
                          const std::optional<std::string>& typed) {
    // A typed path is from where the user stands; a stored one holds for the whole checkout.
    const auto stored = environment_variable("CK_BUILD_DIR").value_or(session.config.build_dir.value_or("build"));
    return normal(typed ? session.path(*typed) : checkout.source / stored);
}

Strings target_names(std::string_view list) {
    Strings targets;
    for (auto line : split_lines(list)) {
        line.remove_prefix(line.rfind('/') + 1);
        if (line.ends_with(".dir") && !line.starts_with("tidy-target-")) {
            targets.emplace_back(line.substr(0, line.size() - 4));
        }
    }
    return targets;
}

BuildTree::BuildTree(const workspace::Session& session, const workspace::Checkout& checkout, TreeSettings settings)
    : session_(&session), checkout_(checkout), settings_(std::move(settings)) {
    const auto root = host().sync(checkout.root);
    const auto on_host = [&](const Path& local) {
        const auto inside = path_below(local, checkout.root);
        return inside ? normal(root / *inside) : local;
    };
    source_ = on_host(checkout.source);
    const auto wanted = on_host(default_build_folder(session, checkout, settings_.build_dir));
    if (wanted == source_) {
        throw Error(Status::usage, "the build folder is the source folder", "name another with --build-dir");
    }
    open(wanted);
    adopt_gpu();
    notices_ = notices_of(settings_.gpu);

    if (const auto problem = mismatch()) {
        if (settings_.build_dir) {
            throw Error(Status::usage, fmt::format("the build tree {} {}", host().localize(wanted.string()), *problem),
                        "name another folder with --build-dir, or change this one with `ckit configure -D NAME=VALUE`");
        }
        auto beside = wanted.string() + "-ckit";
        for (const auto& target : settings_.gpus()) {
            beside += "-" + gpu::without_features(target);
        }
        open(beside);
        if (mismatch()) {
            open(fmt::format("{}-{}", beside, short_hash(source_.string() + gpu_list()).substr(0, 6)));
        }
        notices_.push_back(
            fmt::format("{} {}: using {}", wanted.filename().string(), *problem, folder_.filename().string()));
    }
}

void BuildTree::open(const Path& folder) {
    folder_ = folder;
    lock_.reset();
    // The lock is outside the tree, which may not exist yet, or may be about to be erased.
    lock_ = host().lock(host().cache_directory() / "locks" / short_hash(folder.string()),
                        [&] { session_->progress({"waiting for another ckit command in " + folder.string()}); });
    read_cache();
}

void BuildTree::read_cache() {
    cache_.clear();
    const auto cache = host().read_file(folder_ / "CMakeCache.txt").value_or("");
    cache_digest_ = short_hash(cache);
    for (const auto line : split_lines(cache)) {
        if (!line.starts_with('#') && !line.starts_with("//")) {
            cache_.insert(split_definition(line));
        }
    }
    is_ours_ = host().exists(folder_ / marker);
    is_generated_ = host().exists(folder_ / (uses_ninja() ? "build.ninja" : "Makefile"));
}

std::string BuildTree::cached(const std::string& name) const {
    const auto entry = cache_.find(name);
    return entry == cache_.end() ? "" : entry->second;
}

bool BuildTree::uses_ninja() const {
    return cached("CMAKE_GENERATOR").empty() || cached("CMAKE_GENERATOR") == "Ninja";
}

void BuildTree::adopt_gpu() {
    const auto targets = split(cached("GPU_TARGETS"), "; ");
    if (!settings_.gpu.is_default || targets.empty() || contains(targets, settings_.gpu.target)) {
        return;
    }
    if (const auto simulated = std::ranges::find_if(targets, gpu::is_simulated); simulated != targets.end()) {
        settings_.gpu.target = *simulated;
    }
}

std::optional<std::string> BuildTree::mismatch() const {
    const auto home = cached("CMAKE_HOME_DIRECTORY");
    std::error_code elsewhere;
    if (!home.empty() && home != source_ && !(host().is_local() && fs::equivalent(home, source_, elsewhere))) {
        return "belongs to the sources in " + home;
    }
    const bool retargeted = std::ranges::any_of(
        settings_.typed_options, [](const std::string& option) { return option.starts_with("-DGPU_TARGETS"); });
    const auto targets = cached("GPU_TARGETS").empty() ? cached("CMAKE_HIP_ARCHITECTURES") : cached("GPU_TARGETS");
    const auto is_built_for = [&](const std::string& target) {
        return contains(targets, gpu::without_features(target));
    };
    if (!retargeted && !targets.empty() && !std::ranges::all_of(settings_.gpus(), is_built_for)) {
        return "is configured for " + targets;
    }
    if (const auto lacking = unmet(settings_.implied_options); is_generated_ && !is_ours_ && !lacking.empty()) {
        return "is your own, and lacks " + join(lacking, " ");
    }
    return std::nullopt;
}

Strings BuildTree::unmet(const Strings& options) const {
    Strings result;
    std::ranges::copy_if(options, std::back_inserter(result), [&](const std::string& option) {
        const auto [name, value] = split_definition(std::string_view(option).substr(2));
        const auto overrides = [&name = name](const std::string& typed) {
            return split_definition(std::string_view(typed).substr(2)).first == name;
        };
        const bool overridden =
            &options != &settings_.typed_options && std::ranges::any_of(settings_.typed_options, overrides);
        return !overridden && !same_value(cached(name), value);
    });
    return result;
}

/// The options that the tree does not have yet, the user's last so that they win.
Strings BuildTree::changes() const {
    auto options = is_ours_ || !is_generated_ ? unmet(session_->config.cmake_options) : Strings();
    append(options, unmet(settings_.implied_options));
    append(options, unmet(settings_.typed_options));
    if (settings_.preset && cached("CKIT_PRESET") != *settings_.preset) {
        options.push_back("-DCKIT_PRESET=" + *settings_.preset);
    }
    return options;
}

/// The compiler of a tree of ours is in the cache folder, which the user may clear.
bool BuildTree::lost_compiler() const {
    // A cluster's login node may lack the ROCm that its other nodes build with.
    const auto visible = host::shell_of(host())->queues_work() ? host().cache_directory().string() : "/";
    return is_ours_ && is_generated_ && cached("CMAKE_CXX_COMPILER").starts_with(visible) &&
           !host().exists(cached("CMAKE_CXX_COMPILER"));
}

bool BuildTree::needs_configure() const {
    return !is_generated_ || !changes().empty() || lost_compiler();
}

Strings BuildTree::first_options(const toolchain::Toolchain& toolchain) const {
    const auto define = [](std::string_view name, std::string_view value) {
        return fmt::format("-D{}={}", name, value);
    };
    Strings options{"-GNinja",
                    "--no-warn-unused-cli",
                    define("CMAKE_PREFIX_PATH", toolchain.prefix.string()),
                    define("CMAKE_HIP_COMPILER_ROCM_ROOT", toolchain.prefix.string()),
                    define("GPU_TARGETS", gpu_list()),
                    define("CMAKE_HIP_ARCHITECTURES", gpu_list()),
                    define("CMAKE_BUILD_TYPE", "Release")};
    for (const std::string language : {"CXX", "HIP"}) {
        options.push_back(define("CMAKE_" + language + "_COMPILER", toolchain.compiler.string()));
        // Unlike CMAKE_CXX_FLAGS, this leaves room for CXXFLAGS and for a preset's or the user's flags.
        options.push_back(define("CMAKE_" + language + "_FLAGS_RELEASE", "-O3 -DNDEBUG -gline-tables-only"));
        if (toolchain.ccache) {
            options.push_back(define("CMAKE_" + language + "_COMPILER_LAUNCHER", toolchain.ccache->string()));
        }
    }
    if (toolchain.googletest) {
        options.push_back(define("FETCHCONTENT_SOURCE_DIR_GTEST", toolchain.googletest->string()));
        options.push_back(define("FETCHCONTENT_SOURCE_DIR_GOOGLETEST", toolchain.googletest->string()));
    }
    if (checkout_.ck) {
        // Some of CK's folders force a Debug build, and ck_tile's inline assembly needs optimisation.
        options.push_back(define("CMAKE_CXX_FLAGS_DEBUG", "-O3 -gline-tables-only"));
        options.push_back(define("CMAKE_MODULE_PATH", toolchain.modules.string()));
        options.push_back(define("BUILD_DEV", "OFF"));
    }
    return options;
}

/// CMake has CK's generators list their sources in these files, and nothing else reads them. Some generators append,
/// so that a second run names each source twice, which ninja refuses.
void BuildTree::drop_blob_lists() const {
    if (!cache_.empty()) {
        // Only CK's names, and only in folders that CMake made: the tree may be the user's.
        const std::string script = R"sh(for list; do [ ! -e "${list%/*}/cmake_install.cmake" ] || rm "$list"; done)sh";
        host().run({{"find", folder_ / "", "(", "-name", "blob_list.txt", "-o", "-name", "[fb]wd_blob_list.txt", ")",
                     "-type", "f", "-exec", "sh", "-c", script, "sh", "{}", "+"}});
    }
}

void BuildTree::prepare_for_ninja() const {
    if (is_ours_) {
        drop_blob_lists();
    }
}

bool BuildTree::configure(workspace::Log& log) {
    drop_blob_lists();
    Strings command{"cmake", "-S", source_, "-B", folder_};
    const bool is_new = !host().exists(folder_) || trim(host().output({{"ls", "-A", folder_}})).empty();
    if (is_new) {
        host().write_file(folder_ / marker, "1\n");
        host().write_file(folder_ / ".gitignore", "*\n");
        is_ours_ = true;
    }
    // Asks for the code model of cmake-file-api(7), which `ckit test --affected` reads.
    host().write_file(folder_ / ".cmake/api/v1/query/client-ckit/codemodel-v2", "");
    if (settings_.preset) {
        command.push_back("--preset=" + *settings_.preset);
    }
    const auto toolchain = is_ours_ || !is_generated_ ? std::optional(toolchain::find_toolchain(host())) : std::nullopt;
    if (is_ours_ && (!is_generated_ || lost_compiler())) {
        host().output({{"rm", "-f", "--", folder_ / "CMakeCache.txt"}});
        cache_.clear();
    }
    // A preset names ROCm's compiler and its own GPUs, so ours are given again after it.
    if (toolchain && (cached("CMAKE_GENERATOR").empty() || settings_.preset)) {
        append(command, first_options(*toolchain));
        cache_.clear();
    }
    append(command, changes());

    session_->progress({fmt::format("configuring {} for {}", host().localize(folder_.string()), gpu_list())});
    const auto done = log.run(host(), {.arguments = command,
                                       .directory = source_,
                                       .environment = {{"PYTHONDONTWRITEBYTECODE", "1"}},
                                       .work = Work::build});
    if (done.status == 127) {
        throw Error(Status::environment, "cmake is not installed", "`ckit doctor` says how to get it here");
    }
    read_cache();
    return done.ok();
}

void BuildTree::erase() {
    if (!host().exists(folder_)) {
        return;
    }
    if (!is_ours_) {
        throw Error(Status::usage, fmt::format("ckit did not make {}, and will not delete it", folder_.string()),
                    "delete it yourself, or name a new folder with --build-dir");
    }
    host().output({{"rm", "-rf", "--", folder_}});
    read_cache();
}

} // namespace ckit::builder
