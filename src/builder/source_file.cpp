#include "builder/source_file.hpp"

#include "cmake/macros.hpp"
#include "cmake/templates.hpp"
#include "host/git.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"
#include "workspace/find_ck.hpp"
#include "workspace/gpu_targets.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <unistd.h>

namespace ckit::builder {
namespace {

std::string standard_of(const std::optional<workspace::Checkout>& checkout) {
    static const RE2 setting(R"(set\((?:CMAKE|CK)_CXX_STANDARD "?(\d\d))");
    std::string standard = "20";
    if (checkout) {
        RE2::PartialMatch(read_file_if_present(*checkout->ck / "CMakeLists.txt").value_or(""), setting, &standard);
    }
    return "-std=c++" + standard;
}

/// The variables with which a project would be configured here.
cmake::Variables variables_for(const toolchain::Toolchain& toolchain, const std::string& gpu) {
    cmake::Variables variables{{"GPU_TARGETS", gpu}, {"CMAKE_BUILD_TYPE", "Release"}};
    if (const Strings parts = split(toolchain.hip_version, "."); parts.size() == 3) {
        variables.insert({{"hip_VERSION", toolchain.hip_version},
                          {"hip_VERSION_MAJOR", parts[0]},
                          {"hip_VERSION_MINOR", parts[1]},
                          {"hip_VERSION_PATCH", parts[2]}});
    }
    return variables;
}

/// The project's macros as flags, but for those that the user defines.
Strings macro_flags(const cmake::Project& project, const Strings& own_flags) {
    const auto name_of = [](std::string_view flag) { return flag.substr(0, flag.find('=')); };
    Strings flags;
    for (const auto& definition : project.definitions) {
        const auto flag = "-D" + definition;
        if (std::ranges::none_of(own_flags, [&](const std::string& own) { return name_of(own) == name_of(flag); })) {
            flags.push_back(flag);
        }
    }
    return flags;
}

/// What a file needs to be compiled against CK.
struct CkParts {
    Strings flags;
    std::vector<Path> sources;
};

CkParts ck_parts(const workspace::Session& session, const workspace::Checkout& checkout, const cmake::Project& project,
                 const Path& work_folder, std::string_view code) {
    const auto& local = *checkout.ck;
    const auto ck = place_on_host(session, local / "CMakeLists.txt").parent_path();
    CkParts parts{{"-I", ck / "include", "-I", ck / "library/include", "-I", work_folder / "include"}};
    if (const auto config = read_file_if_present(local / "include/ck/config.h.in")) {
        write_if_changed(*session.host, work_folder / "include/ck/config.h",
                         cmake::configured(*config, local, project.variables));
    }
    // The host helpers of the older API are not all in headers.
    if (const auto utility = local / "library/src/utility";
        contains(code, "ck/library/utility") && fs::exists(utility)) {
        for (const auto& entry : fs::directory_iterator(utility)) {
            if (entry.path().extension() == ".cpp") {
                parts.sources.push_back(ck / entry.path().lexically_relative(local));
            }
        }
    }
    return parts;
}

[[noreturn]] void needs_ck(const Path& file) {
    throw Error(Status::environment, file.filename().string() + " needs the headers of Composable Kernel",
                "point at a checkout with -C DIR or CK_DIR; to get one: git clone "
                "https://github.com/ROCm/composable_kernel");
}

} // namespace

bool is_source(const Path& path) {
    return contains(Strings{".hip", ".cpp", ".cc", ".cxx", ".cu"}, to_lower(path.extension().string()));
}

std::optional<Path> named_file(const workspace::Session& session, const std::string& text) {
    for (const auto& path : {session.path(text), (fs::current_path() / text).lexically_normal()}) {
        if (is_file(path) && (is_source(path) || access(path.c_str(), X_OK) == 0) && path.extension() != ".py") {
            return path;
        }
    }
    if ((is_source(text) && !contains(text, " ")) || text.starts_with('/') || text.starts_with("./")) {
        const bool exists = fs::exists(session.path(text));
        if (!exists || Path(text).extension() != ".py") {
            throw Error(Status::usage,
                        session.path(text).string() +
                            (exists ? " is neither a program nor a source file" : " does not exist"),
                        "give a .hip or .cpp file, an executable, a target or a request");
        }
    }
    return std::nullopt;
}

Path place_on_host(const workspace::Session& session, const Path& file) {
    if (session.host->is_local()) {
        return file;
    }
    const auto folder = file.parent_path();
    const auto checkout = workspace::find_checkout(folder);
    const auto root = checkout ? checkout->root : host::Git(*session.local, folder).top_level().value_or(folder);
    return session.host->sync(root) / file.lexically_relative(root);
}

BuildResult compile_file(const workspace::Session& session, const Path& file, const workspace::Subject& subject,
                         const workspace::GpuChoice& gpu) {
    auto& host = *session.host;
    const auto toolchain = toolchain::find_toolchain(host);
    const auto checkout = workspace::find_ck({session.directory, file.parent_path()});
    const auto code = read_file(file);

    Strings command{toolchain.compiler,   standard_of(checkout),      "-O3",
                    "-gline-tables-only", "-D__HIP_PLATFORM_AMD__=1", "--offload-arch=" + gpu.target};
    if (toolchain.kind == toolchain::Kind::rocm && toolchain.hip != "/usr") {
        command.push_back("--hip-path=" + toolchain.hip.string());
    }
    append(command, subject.cmake_options);
    append(command, subject.compile_flags);
    const auto identity = shell_join(command) + file.string() + (checkout ? checkout->ck->string() : "");
    const auto folder = host.cache_directory() / "programs" / short_hash(identity);
    const auto lock = host.lock(folder / "lock", {});

    std::vector<Path> sources{place_on_host(session, file)};
    const auto project = workspace::find_checkout(file.parent_path());
    Strings notices = notices_of(gpu);
    cmake::Project reading;
    if (const auto source = checkout  ? checkout->ck
                            : project ? std::optional(project->source)
                                      : std::nullopt;
        source && is_file(*source / "CMakeLists.txt")) {
        try {
            reading = cmake::read_for_file(*source, variables_for(toolchain, gpu.target), fs::weakly_canonical(file));
        } catch (const Error& error) {
            notices.push_back("compiled without the macros of the checkout's CMake: " + error.cause());
        }
    }
    append(command, macro_flags(reading, command));
    if (project && fs::exists(project->source / "include")) {
        append(command, {"-I", place_on_host(session, project->source / "CMakeLists.txt").parent_path() / "include"});
    }
    if (checkout) {
        const auto parts = ck_parts(session, *checkout, reading, folder, code);
        append(command, parts.flags);
        sources.insert(sources.end(), parts.sources.begin(), parts.sources.end());
    }
    static const RE2 includes_ck(R"(#\s*include\s*[<"]ck(_tile)?/)", RE2::Latin1);
    if (checkout && RE2::PartialMatch(code, includes_ck)) {
        workspace::require_known_gpu_target(*checkout, gpu.target);
    }
    append(command, {"-Wno-unused-command-line-argument", "-x", "hip"});

    const auto program = folder / "bin" / file.stem();
    std::string manifest;
    Strings objects;
    for (const auto& source : sources) {
        objects.push_back(folder / fmt::format("{}.o", objects.size()));
        manifest += ninja_compile(command, source, objects.back(), "Building " + source.filename().string());
    }
    Strings link{toolchain.compiler, "-o", program};
    if (const auto runtime = (toolchain.hip / "lib").string(); toolchain.hip != "/usr") {
        append(link, {"-L" + runtime, "-Wl,--enable-new-dtags", "-Wl,-rpath," + runtime});
    }
    append(link, objects);
    append(link, subject.compile_flags);
    append(link, {"-Wno-unused-command-line-argument", "-lamdhip64", "-pthread"});
    write_if_changed(host, folder / "build.ninja", manifest + ninja_link(link, objects, program));

    workspace::Log log("build-" + file.stem().string());
    Builder builder(session, log, subject.jobs);
    BuildResult result{.ok = builder.ninja(folder, {}),
                       .targets = {{file.filename(), program}},
                       .gpu = gpu.target,
                       .sources_compiled = builder.compiled(),
                       .log = log.path(),
                       .notices = notices};
    if (!result.ok) {
        static const RE2 lacks_ck(R"('ck(_tile)?/[^']*' file not found)", RE2::Latin1);
        if (!checkout && RE2::PartialMatch(read_file(log.path()), lacks_ck)) {
            needs_ck(file);
        }
        explain_failure(result, log);
    }
    return result;
}

} // namespace ckit::builder
