#include "builder/build.hpp"

#include "builder/deps_log.hpp"
#include "builder/quick.hpp"
#include "builder/refresh.hpp"
#include "builder/stamp.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"
#include "triage/triage.hpp"
#include "workspace/gpu_targets.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::builder {

CKIT_DEFINE_JSON(BuiltTarget, target, program, partial, instances, instance_count, quick)
CKIT_DEFINE_JSON(BuildResult, ok, up_to_date, targets, build_dir, gpu, sources_compiled, seconds, log, notices,
                 diagnoses, failure)

namespace {

using Clock = std::chrono::steady_clock;

std::optional<std::string> find_program(const BuildTree& tree, const std::string& name) {
    const auto found =
        split(tree.host().run({{"find", tree.folder(), "-type", "f", "-perm", "-u+x", "-name", name}}).out, "\n");
    return found.empty() ? std::nullopt : std::optional(found[0]);
}

/// One build in a tree that is locked for it.
class Build {
public:
    Build(const workspace::Session& session, const workspace::Checkout& checkout, const BuildPlan& plan,
          const Snapshot& sources)
        : plan_(&plan), tree_(session, checkout, plan.tree),
          log_(plan.targets.empty() ? "build" : "build-" + plan.targets[0]), builder_(session, log_, plan.jobs),
          refresher_(tree_, sources, builder_) {}

    BuildResult run() {
        tree_.session().progress({"building " + cut_middle(join(plan_->targets, " "), 200)});
        result_.ok = refresher_.refresh_build_files(plan_->reconfigure) &&
                     (tree_.uses_ninja() ? build_with_ninja() : build_with_cmake());
        result_.up_to_date = result_.ok && builder_.steps() == 0;
        result_.sources_compiled = builder_.compiled();
        result_.build_dir = tree_.host().localize(tree_.folder().string());
        result_.gpu = tree_.gpu_list();
        result_.log = log_.path();
        result_.notices = plan_->notices;
        append(result_.notices, tree_.notices());
        append(result_.notices, builder_.notices());
        if (!result_.ok) {
            explain_failure(result_, log_);
        }
        return result_;
    }

    /// The files outside the sources that the finished build depends on. Nothing where they cannot all be known.
    std::optional<std::set<Path>> watched_files() const {
        if (!result_.ok || !tree_.uses_ninja() || !is_fully_known_) {
            return std::nullopt;
        }
        auto names = watched_;
        for (const auto& deps_log : deps_logs_) {
            const auto log = parse_deps_log(read_file_if_present(tree_.folder() / deps_log).value_or(""));
            if (!log) {
                return std::nullopt;
            }
            append(names, log->paths);
        }
        std::set<Path> files;
        for (const auto& name : names) {
            files.insert(tree_.folder() / name);
        }
        return files;
    }

private:
    Strings tool_flags() const { return plan_->verbose ? Strings{"-v"} : Strings{}; }

    bool build_with_ninja() {
        const auto targets = plan_->targets.empty() ? Strings{"all"} : plan_->targets;
        Strings whole;
        for (const auto& target : targets) {
            auto graph = refresher_.refresh_target(target);
            if (!graph || (plan_->clean && !builder_.ninja(tree_.folder(), {"-t", "clean", target}))) {
                return false;
            }
            watch(*graph);
            BuiltTarget built{target};
            if (graph->program) {
                built.program = tree_.folder() / *graph->program;
            }
            if (plan_->instances != Instances::all && may_have_instances(*graph) && !build_partly(*graph, built)) {
                return false;
            }
            if (!built.partial && plan_->likely_kernels && !build_quickly(*graph, *plan_->likely_kernels, built)) {
                return false;
            }
            if (!built.partial && !built.quick) {
                whole.push_back(target);
            }
            watched_.push_back(built.program.value_or("build.ninja"));
            result_.targets.push_back(std::move(built));
        }
        auto arguments = tool_flags();
        append(arguments, whole);
        return whole.empty() || builder_.ninja(tree_.folder(), arguments);
    }

    /// Returns whether all went well. `built` says whether there was a partial program to build.
    bool build_partly(const TargetGraph& graph, BuiltTarget& built) {
        if (!refresher_.generate_sources(graph)) {
            return false;
        }
        const auto partial = PartialProgram::plan(tree_, built.target, graph, plan_->narrowing);
        if (!partial) {
            return true;
        }
        // A lone instance is likely to be wanted again, and is then built beside the main file instead of after it.
        built.instances = partial->linked_instances();
        if (plan_->instances == Instances::wanted && refresher_.was_edited(built.target) &&
            built.instances.size() > 1) {
            built.instances.clear();
        }
        std::ranges::copy_if(plan_->wanted_instances, std::back_inserter(built.instances),
                             [&](const std::string& source) { return !contains(built.instances, source); });
        built.partial = true;
        built.program = partial->program();
        built.instance_count = partial->instance_count();
        deps_logs_.push_back(partial->deps_log());
        if (!partial->build(builder_, built.instances)) {
            return false;
        }
        refresher_.note_built(built.target);
        return true;
    }

    /// Returns whether all went well. `built` says whether there is a quick program.
    bool build_quickly(const TargetGraph& graph, Strings kernels, BuiltTarget& built) {
        const auto quick = QuickProgram::plan(tree_, built.target, graph);
        if (!quick) {
            return true;
        }
        append(kernels, plan_->wanted_kernels);
        const auto outcome = quick->build(builder_, kernels, refresher_.was_edited(built.target));
        if (outcome == QuickProgram::Outcome::built) {
            built.quick = true;
            built.program = quick->program();
            deps_logs_.push_back(quick->deps_log());
            refresher_.note_built(built.target);
        }
        return outcome != QuickProgram::Outcome::failed;
    }

    void watch(const TargetGraph& graph) {
        // The outputs of a library or an umbrella are not listed, and its commands may be meant to run every time.
        is_fully_known_ = is_fully_known_ && graph.program;
        append(watched_, graph.cmake_inputs);
        std::ranges::copy_if(graph.link, std::back_inserter(watched_),
                             [](const std::string& word) { return !word.starts_with('-') && !word.ends_with(".o"); });
        for (const auto& command : graph.custom_commands) {
            std::ranges::copy_if(shell_words(command), std::back_inserter(watched_), [](const std::string& word) {
                return word.starts_with('/') && fs::is_regular_file(word);
            });
        }
    }

    /// For a tree that the user made with another generator.
    bool build_with_cmake() {
        auto arguments = tool_flags();
        if (plan_->clean) {
            arguments.emplace_back("--clean-first");
        }
        for (const auto& target : plan_->targets) {
            append(arguments, {"--target", target});
        }
        if (!builder_.run(tree_.folder(), {"cmake", "--build", "."}, arguments)) {
            return false;
        }
        for (const auto& target : plan_->targets) {
            result_.targets.push_back({target, find_program(tree_, target)});
        }
        return true;
    }

    const BuildPlan* plan_;
    BuildTree tree_;
    workspace::Log log_;
    Builder builder_;
    Refresher refresher_;
    BuildResult result_;
    Strings watched_{"build.ninja", "CMakeCache.txt"};
    Strings deps_logs_{".ninja_deps"};
    bool is_fully_known_ = true;
};

/// What decides a build besides its plan.
std::string circumstances(const workspace::Session& session, const workspace::Checkout& checkout) {
    return json_text(Json{checkout.source, session.directory, workspace::named_gpu(session), session.force_simulator,
                          session.config.cmake_options, default_build_folder(session, checkout, {})});
}

} // namespace

BuildResult build(const workspace::Session& session, const workspace::Checkout& checkout, std::string_view key,
                  const std::function<BuildPlan()>& make_plan) {
    const auto start = Clock::now();
    const Snapshot sources(checkout.source);
    const Stamp stamp(circumstances(session, checkout).append(key), sources);
    const bool may_remember = session.host->is_local() && !key.empty();

    BuildResult result;
    if (const auto remembered = may_remember ? stamp.recall() : Json(); remembered.is_object()) {
        result = remembered;
        result.up_to_date = true;
        result.sources_compiled = 0;
    } else {
        const auto plan = make_plan();
        workspace::require_known_gpu_target(checkout, join(plan.tree.gpus(), ";"));
        Build work(session, checkout, plan, sources);
        result = work.run();
        if (const auto files = may_remember ? work.watched_files() : std::nullopt) {
            stamp.keep(result, *files);
        }
    }
    result.seconds = Seconds(Clock::now() - start).count();
    return result;
}

BuildResult build(const workspace::Session& session, const workspace::Checkout& checkout, const BuildPlan& plan) {
    const auto& tree = plan.tree;
    const Json key{plan.targets,
                   tree.gpus(),
                   tree.build_dir,
                   tree.preset,
                   tree.typed_options,
                   tree.implied_options,
                   plan.instances,
                   plan.narrowing ? plan.narrowing->name : "",
                   plan.likely_kernels.has_value()};
    const bool is_forced = plan.clean || plan.verbose || plan.reconfigure || !plan.wanted_instances.empty() ||
                           !plan.wanted_kernels.empty();
    return build(session, checkout, is_forced ? "" : json_text(key), [&] { return plan; });
}

BuildResult locate(const workspace::Session& session, const workspace::Checkout& checkout, const BuildPlan& plan) {
    const BuildTree tree(session, checkout, plan.tree);
    BuildResult result{.ok = true, .gpu = tree.gpu_list(), .notices = tree.notices()};
    for (const auto& target : plan.targets) {
        const auto whole = find_program(tree, target);
        const auto program = whole ? whole : find_program(tree, target + ".partial");
        if (!program) {
            throw Error(Status::usage, target + " has not been built", "leave out --no-build");
        }
        const auto quick = QuickProgram::program_of(tree, target);
        if (plan.likely_kernels && !tree.host().run({{"find", quick, "-newer", *program}}).out.empty()) {
            result.targets.push_back({.target = target, .program = quick, .quick = true});
        } else {
            result.targets.push_back({target, program, !whole});
        }
    }
    return result;
}

BuildResult configure(const workspace::Session& session, const workspace::Checkout& checkout,
                      const TreeSettings& settings, Start start) {
    const auto began = Clock::now();
    workspace::require_known_gpu_target(checkout, join(settings.gpus(), ";"));
    BuildTree tree(session, checkout, settings);
    if (start == Start::clean) {
        tree.erase();
    }
    workspace::Log log("configure");
    Builder builder(session, log);
    const Snapshot sources(checkout.source);
    BuildResult result{.ok = Refresher(tree, sources, builder).refresh_build_files(true),
                       .build_dir = session.host->localize(tree.folder().string()),
                       .gpu = tree.gpu_list(),
                       .seconds = Seconds(Clock::now() - began).count(),
                       .log = log.path(),
                       .notices = tree.notices()};
    if (!result.ok) {
        explain_failure(result, log);
    }
    return result;
}

void explain_failure(BuildResult& result, const workspace::Log& log) {
    const auto report = triage::diagnose_file(log.path());
    result.diagnoses = report.diagnoses;
    result.failure = triage::to_text(report);
}

std::string to_text(const BuildResult& result) {
    auto text = each_line(result.notices, "note: ");
    if (!result.ok) {
        return text + fmt::format("{}the build failed\nlog: {}\n", result.failure, result.log.value_or(""));
    }
    if (result.targets.empty()) {
        return text + fmt::format("{} is ready for {} ({:.1f} s)\n", result.build_dir, result.gpu, result.seconds);
    }
    for (const auto& built : result.targets) {
        text += fmt::format("{}{}{}\n", built.target, built.program ? ": " : "", built.program.value_or(""));
        if (built.partial) {
            text += fmt::format("  a partial program, with {} of {}: `ckit test` adds those that a run needs, "
                                "and --full builds all\n",
                                built.instances.size(), count_of(built.instance_count, "instance source"));
        }
    }
    return text + (result.up_to_date ? fmt::format("up to date for {}\n", result.gpu)
                                     : fmt::format("built for {}: {} compiled in {:.1f} s\n", result.gpu,
                                                   count_of(result.sources_compiled, "source"), result.seconds));
}

} // namespace ckit::builder
