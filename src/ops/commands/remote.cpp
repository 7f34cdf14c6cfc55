#include "ops/define.hpp"
#include "ops/job_report.hpp"
#include "ops/remote_place.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

namespace ckit::ops {
namespace {

struct RunArguments {
    Strings command;
    Strings env;
    bool no_sync = false;
    bool with_gpu = false;
    bool detach = false;
};

struct SyncArguments {
    bool force = false;
};

struct Synced {
    std::string host;
    std::string tree;
    std::size_t files = 0;
    std::size_t sent = 0;
    std::size_t deleted = 0;
    Strings replaced;
    std::string backup;
};
CKIT_DEFINE_TO_JSON(Synced, host, tree, files, sent, deleted, replaced, backup)

/// Several words are a program and its arguments, verbatim. A single one that names no program is a line of sh.
Strings arguments_for(const Strings& words) {
    if (words.size() > 1) {
        return words;
    }
    return {"sh", "-c", R"(command -v -- "$1" >/dev/null && exec "$1"; eval "set --; $1")", "sh", words[0]};
}

std::map<std::string, std::string> variables_of(const Strings& assignments) {
    std::map<std::string, std::string> variables;
    for (const std::string& assignment : assignments) {
        std::string name;
        if (!RE2::PartialMatch(assignment, "^([A-Za-z_][A-Za-z0-9_]*)=", &name)) {
            throw Error(Status::usage, fmt::format("'{}' does not set a variable", assignment), "write NAME=VALUE");
        }
        variables[name] = assignment.substr(name.size() + 1);
    }
    return variables;
}

JobReport run(const Session& session, const RunArguments& arguments) {
    const auto host = host::shell_of(*session.host);
    Command command{.arguments = arguments_for(arguments.command),
                    .environment = variables_of(arguments.env),
                    .timeout = session.timeout,
                    .work = arguments.with_gpu ? Work::gpu : Work::build};
    command.directory = folder_on_host(session, *host);
    if (!arguments.no_sync) {
        host->sync(tree_to_sync(session));
    } else if (!host->exists(command.directory)) {
        command.directory.clear();
    }
    host::GpuClaim claim;
    if (arguments.with_gpu && !command.environment.contains("ROCR_VISIBLE_DEVICES")) {
        claim = host->claim_gpu(session.timeout);
        command.environment.merge(claim.environment);
    }
    const std::string title = arguments.command.size() > 1 ? shell_join(arguments.command) : arguments.command[0];
    const std::string id = host::start_job(*host, command, title);
    if (!arguments.detach) {
        return watch_job(session, *host, id, host::attend_job);
    }
    const auto state = host->settings().partition ? host::JobState::queued : host::JobState::running;
    return {summary_of({id, title, static_cast<double>(std::time(nullptr)), state})};
}

Synced sync(const Session& session, const SyncArguments& arguments) {
    const host::SyncReport report =
        host::shell_of(*session.host)
            ->sync_tree(tree_to_sync(session), arguments.force ? host::Edits::replace : host::Edits::refuse);
    return {session.host->name(), report.tree,     report.files, report.sent,
            report.deleted,       report.replaced, report.backup};
}

std::string render_synced(const Synced& synced) {
    if (synced.files == 0 && synced.deleted == 0) {
        return fmt::format("nothing to copy: {} works in {}", synced.host, synced.tree);
    }
    std::string text =
        fmt::format("{}:{} has {}: {} sent, {} deleted\n", synced.host, synced.tree, count_of(synced.files, "file"),
                    with_commas(synced.sent), with_commas(synced.deleted));
    if (!synced.replaced.empty()) {
        text += fmt::format("replaced edits of {}, and kept them in {}\n", shell_join(synced.replaced), synced.backup);
    }
    return text;
}

} // namespace

void add_remote(Table& table) {
    table.push_back(
        Define<RunArguments>("remote run", "Sync the working tree to a host, and run a command there as a job")
            .command(&RunArguments::command, "command", "a program and its arguments, or one line of sh")
            .required()
            .option(&RunArguments::env, "env", "NAME=VALUE: a variable for the command")
            .letter('e')
            .option(&RunArguments::no_sync, "no_sync", "leave the host's files as they are")
            .option(&RunArguments::with_gpu, "with_gpu", "pick and lock an idle GPU, or ask Slurm for one")
            .option(&RunArguments::detach, "detach", "return the job's id at once")
            .effect(Effect::destroys)
            .example("ckit remote run --on mi300 ninja -C build tile_example_gemm_basic")
            .example("ckit remote run --on mi300 --with-gpu --detach 'build/bin/test_gemm | tail'")
            .run(run, render_job_report, exit_status_of));
    table.push_back(Define<SyncArguments>("remote sync", "Bring a host's copy of the working tree up to date")
                        .option(&SyncArguments::force, "force", "replace files that were edited there, keeping a copy")
                        .tool("sync")
                        .effect(Effect::writes)
                        .example("ckit remote sync --on mi300")
                        .run(sync, render_synced));
}

} // namespace ckit::ops
