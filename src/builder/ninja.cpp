#include "builder/ninja.hpp"

#include "builder/shadowing.hpp"
#include "host/shell_host.hpp"
#include "support/error.hpp"
#include "support/excerpt.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace ckit::builder {
namespace {

constexpr std::size_t longest_step = 200;

// Prints the cores, then one line of free bytes for the machine and for each limit of a container.
constexpr auto capacity_script = R"sh(
echo "${SLURM_CPUS_PER_TASK:-$(nproc)}"
awk '/^MemAvailable:/ { printf "%.0f\n", $2 * 1024 }' /proc/meminfo
cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes 2>/dev/null
[ -z "${SLURM_MEM_PER_CPU-}" ] || echo $((SLURM_MEM_PER_CPU * ${SLURM_CPUS_ON_NODE:-1} * 1048576))
[ "${SLURM_MEM_PER_NODE:-0}" = 0 ] || echo $((SLURM_MEM_PER_NODE * 1048576))
)sh";

bool tells_of_a_kill(std::string_view line) {
    static const RE2 killed(R"(unable to execute command: Killed|Killed signal terminated|failed due to signal 9|)"
                            R"(^Killed\s*$|\d+ Killed  |\[code=137\]|LLVM ERROR: out of memory|)"
                            R"(virtual memory exhausted)");
    return RE2::PartialMatch(line, killed);
}

std::string ninja_path(const Path& path) {
    return replace_all(replace_all(ninja_command(path.string()), " ", "$ "), ":", "$:");
}

} // namespace

unsigned jobs_for(unsigned cores, std::uint64_t free_bytes) {
    constexpr std::uint64_t bytes_per_job = 2'500'000'000;
    return static_cast<unsigned>(std::clamp<std::uint64_t>(free_bytes / bytes_per_job, 1, std::max(cores, 1U)));
}

unsigned Builder::affordable_jobs() const {
    auto& host = *session_->host;
    const auto figures = split(host.run({.arguments = {"sh", "-c", capacity_script},
                                         .work = host::shell_of(host)->queues_work() ? Work::build : Work::query})
                                   .out);
    if (figures.empty()) {
        return 1;
    }
    std::int64_t free_bytes = INT64_MAX;
    for (const auto& figure : std::span(figures).subspan(1)) {
        free_bytes = std::min(free_bytes, parse_integer(figure).value_or(INT64_MAX));
    }
    return jobs_for(static_cast<unsigned>(parse_integer(figures[0]).value_or(1)), free_bytes);
}

bool Builder::run(const Path& folder, const Strings& tool, const Strings& arguments) {
    static const RE2 step(R"(^\[ *(\d+)(?:/(\d+)|%)\] (.*))");
    if (jobs_ == 0) {
        jobs_ = affordable_jobs();
    }
    for (;; jobs_ /= 2) {
        Command command{.arguments = tool,
                        .directory = folder,
                        .environment = {{"NINJA_STATUS", "[%f/%t] "},
                                        {"PYTHONDONTWRITEBYTECODE", "1"},
                                        // ccache then needs no preprocessor run, which for HIP is two.
                                        {"CCACHE_DEPEND", "1"},
                                        // Huge pages for malloc take a fifth off clang's time.
                                        {"GLIBC_TUNABLES", "glibc.malloc.hugetlb=1"}},
                        .work = Work::build};
        if (const Path key = folder / shadowing_key; session_->host->exists(key)) {
            command.environment["CCACHE_EXTRAFILES"] = key;
        }
        append(command.arguments, {"-j", std::to_string(jobs_)});
        append(command.arguments, arguments);
        bool killed = false;
        const auto done = log_->run(*session_->host, command, [&](std::string_view line) {
            std::size_t finished = 0;
            std::string total;
            std::string what;
            if (RE2::FullMatch(line, step, &finished, &total, &what)) {
                ++steps_;
                compiled_ += what.starts_with("Building ") ? 1 : 0;
                // A generator's step names each of its outputs: 117 KB for FMHA.
                session_->progress({cut_end(what, longest_step), finished,
                                    static_cast<std::size_t>(parse_integer(total).value_or(100))});
            } else {
                killed = killed || tells_of_a_kill(line);
            }
        });
        if (done.status == 127 && !session_->host->find_program(tool[0])) {
            throw Error(Status::environment, tool[0] + " is not installed", "`ckit doctor` says how to get it here");
        }
        if (done.ok() || !killed || jobs_ == 1) {
            return done.ok();
        }
        notices_.push_back(fmt::format("a compiler was killed, as happens when memory runs out: went on with {}",
                                       count_of(jobs_ / 2, "job")));
    }
}

std::string ninja_command(std::string_view command) {
    if (contains(command, "\n")) {
        throw Error(Status::usage, "ninja cannot take a path or a flag with a line break in it", "rename it");
    }
    return replace_all(command, "$", "$$");
}

std::string ninja_step(const NinjaStep& step) {
    const auto rule = "step_" + short_hash(step.output.string());
    auto text = fmt::format("rule {}\n  command = {}\n  description = {}\n", rule, ninja_command(step.command),
                            ninja_command(step.description));
    if (step.has_depfile) {
        text += fmt::format("  depfile = {}.d\n  deps = gcc\n", ninja_command(step.output.string()));
    }
    text += fmt::format("build {}: {}", ninja_path(step.output), rule);
    for (const auto& input : step.inputs) {
        text += " " + ninja_path(input);
    }
    return text + "\n";
}

std::string ninja_compile(Strings command, const Path& source, const Path& object, std::string_view description) {
    append(command, {"-MD", "-MT", "object", "-MF", object.string() + ".d", "-c", source, "-o", object});
    return ninja_step({shell_join(command), {source}, object, std::string(description), true});
}

std::string ninja_link(const Strings& command, const Strings& inputs, const Path& program) {
    return ninja_step({shell_join(command), inputs, program, "Linking " + program.filename().string()});
}

void write_if_changed(host::Host& host, const Path& path, std::string_view bytes) {
    if (host.read_file(path) != bytes) {
        host.write_file(path, bytes);
    }
}

} // namespace ckit::builder
