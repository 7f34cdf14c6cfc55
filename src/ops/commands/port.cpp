#include "ops/define.hpp"
#include "port/apply.hpp"
#include "port/gather.hpp"
#include "support/ck_folders.hpp"

#include <fmt/format.h>

namespace ckit::ops {
namespace {

struct GatherArguments {
    std::string to;
    std::string range;
    std::optional<std::string> source;
    std::string onto = "HEAD";
    std::optional<std::string> branch;
    std::string prefix = ck_in_monorepo;
    std::optional<std::string> output;
};

struct Gathered {
    port::Plan plan;
    Path file;
};

void to_json(Json& json, const Gathered& gathered) {
    json = gathered.plan;
    json["plan"] = gathered.file;
}

Gathered gather(const Session& session, const GatherArguments& arguments) {
    auto& host = arguments.source ? *session.host : *session.local;
    const auto source = host.is_local() ? session.path(arguments.source.value_or(".")) : Path(*arguments.source);
    // -C names the source, so a path to the monorepo may also be from where the user stands.
    const auto monorepo =
        fs::exists(session.path(arguments.to)) ? session.path(arguments.to) : fs::absolute(arguments.to);
    auto plan = port::gather(host, *session.local,
                             {source, monorepo, arguments.range, arguments.onto, arguments.branch, arguments.prefix});
    auto file = port::save_plan(plan, arguments.output ? std::optional(session.path(*arguments.output)) : std::nullopt);
    return {std::move(plan), std::move(file)};
}

std::string render(const Gathered& gathered) {
    return to_text(gathered.plan) +
           (gathered.plan.commits.empty()
                ? "there is nothing to port\n"
                : fmt::format("to carry it out: ckit port apply {} --yes\n", shell_quote(gathered.file.string())));
}

struct ApplyArguments {
    std::optional<std::string> plan;
    bool yes = false;
    bool resume = false;
    bool abort = false;
};

port::Applied apply(const Session& session, const ApplyArguments& arguments) {
    using port::Step;
    const auto step = arguments.abort ? Step::abort : arguments.resume ? Step::resume : Step::start;
    const auto files = arguments.plan ? std::vector{session.path(*arguments.plan)} : port::unfinished_plans();
    if (files.size() != 1 || (!arguments.plan && step == Step::start)) {
        throw Error(Status::usage, "no plan was named", "give the file that `ckit port gather` wrote");
    }
    const auto plan = port::load_plan(files[0]);
    if (step == Step::start && !arguments.yes) {
        throw Error(Status::usage, "the plan needs your approval: " + to_text(plan), "add --yes to carry it out");
    }
    const auto source_host = host::open_host(plan.source.host, session.directory, session.local->stop_token());
    return port::apply(*source_host, *session.local, plan, step);
}

Status status(const port::Applied& applied) {
    return applied.state == "conflict" ? Status::failed : Status::success;
}

} // namespace

void add_port(Table& table) {
    table.push_back(
        Define<GatherArguments>("port gather", "Plan a port of CK commits to the monorepo, changing no branch")
            .tool("ck_port_gather")
            .option(&GatherArguments::to, "to", "the monorepo's checkout")
            .required()
            .option(&GatherArguments::range, "range", "the commits, as A..B (default: those not upstream)")
            .option(&GatherArguments::source, "source", "the source's folder on the host of --on (default: -C, here)")
            .option(&GatherArguments::onto, "onto", "the monorepo's commit to start from (default: HEAD)")
            .option(&GatherArguments::branch, "branch", "the name of the new branch")
            .option(&GatherArguments::prefix, "prefix",
                    "CK's folder in the monorepo (default: projects/composablekernel)")
            .option(&GatherArguments::output, "output", "where to write the plan")
            .effect(Effect::writes)
            .example("ckit port gather -C ~/aiter --to ~/rocm-libraries")
            .example("ckit port gather --range origin/develop..my-fix --to ~/rocm-libraries --branch my-fix")
            .run(gather, render));

    table.push_back(Define<ApplyArguments>("port apply", "Carry out an approved plan on a new branch of the monorepo")
                        .tool("ck_port_apply")
                        .positional(&ApplyArguments::plan, "plan", "the plan's file")
                        .option(&ApplyArguments::yes, "yes", "approve the plan")
                        .option(&ApplyArguments::resume, "continue", "go on after a conflict or an interruption")
                        .option(&ApplyArguments::abort, "abort", "give up, and remove the worktree")
                        .effect(Effect::needs_approval)
                        .example("ckit port apply plan.json --yes")
                        .example("ckit port apply --continue")
                        .run(apply, port::to_text, status));
}

} // namespace ckit::ops
