#include "runner/target_run.hpp"

#include "aiter/prepare_script.hpp"
#include "builder/quick.hpp"
#include "builder/refresh.hpp"
#include "report/on_demand.hpp"
#include "report/timing.hpp"
#include "runner/listing.hpp"
#include "runner/plan.hpp"
#include "support/paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace ckit::runner {
namespace {

/// Each kernel that a quick program stops at costs another run, so after this many it gets them all.
constexpr std::size_t most_kernels_one_by_one = 2;

Strings wanted_kernels(const RunResult& result) {
    const auto found = result.records.others.find(report::wanted_kernel_record);
    return found == result.records.others.end() ? Strings() : Strings(found->second.begin(), found->second.end());
}

} // namespace

TargetRun::TargetRun(const workspace::Session& session, const workspace::Subject& subject, RunOptions options,
                     Building building)
    : session_(&session), subject_(&subject), options_(std::move(options)), building_(building),
      checkout_(workspace::require_checkout(session.directory)), destination_(workspace::choose_destination(session)),
      request_(request_for(session, checkout_, subject, destination_.gpu)), has_own_args_(!subject.args.empty()) {
    const auto timing = options_.environment.find(report::timing_variable);
    const bool is_sampled = timing != options_.environment.end() && timing->second == "sample";
    request_.device = !destination_.simulated ? request::Device::gpu
                      : is_sampled            ? request::Device::sampling_simulator
                                              : request::Device::simulator;
    options_.program_alone = options_.program_alone || !options_.wrapper.empty();
}

RunResult TargetRun::run_request() {
    if (names_a_test()) {
        test_names_ = {request_.text};
        return run();
    }
    const auto resolution = settle(checkout_, request_);
    const bool is_umbrella = resolution.kind == request::TargetKind::umbrella;
    if (resolution.kind == request::TargetKind::library || (is_umbrella && resolution.members.empty())) {
        throw Error(Status::usage, *resolution.target + " has no program to run", "use `ckit build` for it");
    }
    has_own_args_ = has_own_args_ || (trim(request_.text) != *resolution.target && !resolution.args.empty());
    named_ = {resolution};
    if (is_umbrella) {
        is_set_ = true;
        request_.args = resolution.args;
        implied_options_ = resolution.cmake_options;
        append(request_.cmake_options, implied_options_);
        named_ = settle_each(checkout_, request_, resolution.members);
    }
    auto result = run();
    result.target = resolution.target;
    // Notices about arguments come with the runs that had those arguments.
    const auto notices = is_umbrella || !result.built ? notices_of(resolution) : Strings();
    result.notices.insert(result.notices.begin(), notices.begin(), notices.end());
    return result;
}

RunResult TargetRun::run_named(const Strings& names) {
    is_set_ = true;
    auto targets = names;
    if (checkout_.layout != workspace::Layout::aiter) {
        const auto suite = configured_suite();
        for (const auto& test : suite.tests) {
            if (!contains(suite.targets, test.name) && std::erase(targets, test.name) > 0) {
                test_names_.push_back(test.name);
            }
        }
    }
    named_ = settle_each(checkout_, request_, targets);
    return run();
}

RunResult TargetRun::run_labelled(const std::string& label) {
    is_set_ = true;
    label_ = label;
    return run();
}

RunResult TargetRun::run_scripts(const std::vector<request::Resolution>& scripts) const {
    std::vector<RunResult> results;
    for (const auto& script : scripts) {
        aiter::ScriptRun prepared;
        if (checkout_.layout == workspace::Layout::aiter) {
            prepared = aiter::prepare_script(*session_->host, checkout_, {*script.target, script.args, script.modules},
                                             destination_.gpu.target);
        } else {
            prepared.command = {.arguments = {"python3", *script.target},
                                .directory = session_->host->sync(checkout_.root)};
            append(prepared.command.arguments, script.args);
        }
        if (auto& words = prepared.command.arguments; script.uses_pytest && words.at(1) != "-m") {
            words.insert(words.begin() + 1, {"-m", "pytest"});
        }
        Launch one{
            .target = script.target, .command = prepared.command, .notices = notices_of(script), .is_script = true};
        append(one.notices, notices_of(destination_.gpu));
        if (!prepared.stale.empty()) {
            one.notices.push_back("rebuilt, as their inputs changed: " + join(prepared.stale, ", "));
        }
        results.emplace_back(launch(*session_, destination_, {one}, options_).front()).args = script.args;
    }
    return is_set_ ? merged(std::move(results), Parts::tests) : results[0];
}

builder::BuildPlan TargetRun::first_plan() const {
    auto plan = plan_for(*subject_, named_, destination_.gpu);
    append(plan.tree.implied_options, implied_options_);
    plan.instances = subject_->full ? builder::Instances::all : builder::Instances::wanted;
    if (const auto memory = kernel_memory()) {
        plan.likely_kernels = split(read_file_if_present(*memory).value_or(""), "\n");
    }
    return plan;
}

/// The file with the kernels that the target launched last, if it may be a quick program. That is a program in another
/// folder, which CK's tests do not mind, and another project's might.
std::optional<Path> TargetRun::kernel_memory() const {
    if (!checkout_.ck || !destination_.simulated || subject_->full || is_set_ || named_.size() != 1) {
        return std::nullopt;
    }
    return cache_directory() / "launched" /
           short_hash(json_text(Json{checkout_.source, named_[0].target, destination_.gpu.target}));
}

void TargetRun::remember_kernels(const RunResult& result) const {
    if (const auto memory = kernel_memory(); memory && !result.records.dispatches.empty()) {
        std::set<std::string> symbols(asked_kernels_.begin(), asked_kernels_.end());
        symbols.erase(report::all_kernels);
        for (const auto& dispatch : result.records.dispatches) {
            symbols.insert(dispatch.symbol);
        }
        write_file(*memory, join({symbols.begin(), symbols.end()}, "\n"));
    }
}

TestSuite TargetRun::configured_suite() {
    builder::BuildTree tree(*session_, checkout_, first_plan().tree);
    if (building_ == Building::if_needed) {
        workspace::Log log("configure");
        builder::Builder builder(*session_, log);
        const builder::Snapshot sources(checkout_.source);
        if (!builder::Refresher(tree, sources, builder).refresh_build_files(false)) {
            throw Error(Status::failed, "the tree could not be configured", "see " + log.path().string());
        }
    }
    auto suite = read_suite(tree);
    request_.configured = suite.targets;
    return suite;
}

/// A tree is not configured for this, since the word may be a slip of the hand.
bool TargetRun::names_a_test() {
    if (split(request_.text).size() != 1 || contains(request_.configured, request_.text) ||
        checkout_.layout != workspace::Layout::cmake) {
        return false;
    }
    const auto suite = read_suite(builder::BuildTree(*session_, checkout_, first_plan().tree));
    return !contains(suite.targets, request_.text) && std::ranges::count(suite.tests, request_.text, &Test::name) > 0;
}

bool TargetRun::is_wanted(const Test& test) const {
    const auto is_named = [&](const request::Resolution& named) {
        return contains(test.needed_targets, *named.target) || (is_set_ && test.name == *named.target);
    };
    // The tests that a placeholder stands for may have the label.
    return (label_ && (has_label(test.labels, *label_) || test.is_placeholder)) || contains(test_names_, test.name) ||
           std::ranges::any_of(named_, is_named);
}

bool TargetRun::build_more(const Strings& targets) {
    append(plan_.targets, targets);
    built_ = building_ == Building::never ? locate(*session_, checkout_, plan_) : build(*session_, checkout_, plan_);
    compiled_ += built_.sources_compiled;
    return built_.ok;
}

/// A script may use whatever the project builds, so that it gets the default targets too, as before any run of ctest.
Strings TargetRun::unbuilt_needs(const std::vector<Test>& tests) const {
    Strings needs;
    for (const auto& test : tests) {
        if (test.disabled || (building_ == Building::never && test.is_found)) {
            continue;
        }
        auto targets = test.needed_targets;
        if (!test.target && (label_ || targets.empty()) && building_ == Building::if_needed) {
            targets.emplace_back("all");
        }
        std::ranges::copy_if(targets, std::back_inserter(needs), [&](const std::string& target) {
            return !contains(plan_.targets, target) && !contains(needs, target);
        });
    }
    return needs;
}

std::vector<Program> TargetRun::programs(const std::vector<Test>& tests) const {
    const auto built_of = [&](const std::string& target) {
        const auto found = std::ranges::find(built_.targets, target, &builder::BuiltTarget::target);
        return found == built_.targets.end() ? builder::BuiltTarget{target} : *found;
    };
    std::vector<Program> all;
    Strings known;
    for (const auto& named : named_) {
        all.push_back({built_of(*named.target), named.args, notices_of(named), true, has_own_args_});
        known.push_back(*named.target);
    }
    Strings others;
    Strings in_fixtures;
    for (const auto& test : tests) {
        if (test.target && !contains(known, *test.target)) {
            (is_wanted(test) ? others : in_fixtures).push_back(*test.target);
            known.push_back(*test.target);
        }
    }
    const auto resolutions =
        others.empty() ? std::vector<request::Resolution>() : resolve_each(checkout_, request_, others);
    for (std::size_t at = 0; at < others.size(); ++at) {
        const auto& resolution = resolutions[at];
        const bool is_read = resolution.target == others[at];
        all.push_back({built_of(others[at]), is_read ? resolution.args : request_.args,
                       is_read ? notices_of(resolution) : Strings(), false, has_own_args_});
    }
    std::ranges::transform(in_fixtures, std::back_inserter(all),
                           [&](const auto& target) { return Program{built_of(target)}; });
    return all;
}

RunResult TargetRun::run() {
    if (!named_.empty() && named_[0].kind == request::TargetKind::script) {
        return run_scripts(named_);
    }
    plan_ = first_plan();
    std::vector<Test> tests;
    const auto choose = [&](const TestSuite& suite) {
        tests = in_running_order(suite.tests, [&](const Test& test) { return is_wanted(test); });
    };
    if (named_.empty()) {
        choose(configured_suite());
    }
    // Building a program may discover its tests, and those may need other programs.
    for (auto needs = unbuilt_needs(tests); !needs.empty() || built_.targets.size() < plan_.targets.size();
         needs = unbuilt_needs(tests)) {
        if (!build_more(needs)) {
            return not_built(built_, destination_);
        }
        if (!options_.program_alone || named_.empty()) {
            choose(read_suite(builder::BuildTree(*session_, checkout_, plan_.tree)));
        }
    }
    if (!built_.gpu.empty()) {
        destination_.gpu.target = split(built_.gpu, ";").at(0);
    }

    const auto launches = launches_for(tests, programs(tests));
    if (launches.empty()) {
        throw no_tests(label_.value_or(""));
    }
    auto results = launch(*session_, destination_, launches, options_);
    for (std::size_t at = 0; at < results.size(); ++at) {
        auto& result = results[at];
        result = with_wanted_code(std::move(result), launches[at]);
        const auto program = std::ranges::find(built_.targets, launches[at].target, &builder::BuiltTarget::target);
        result.partial = program != built_.targets.end() && program->partial;
        if (result.partial) {
            result.notices.push_back(
                fmt::format("a partial program: of its {}, only those that runs ask for are built (--full builds all)",
                            count_of(program->instance_count, "instance source")));
        } else if (result.program.extension() == builder::QuickProgram::extension) {
            result.notices.emplace_back("a quick program: only the launched kernels got code, and the tree's own "
                                        "program is as it was (`ckit build` or --full renews that)");
        }
    }
    auto result = is_set_ || results.size() > 1 ? merged(std::move(results), Parts::tests) : std::move(results[0]);
    append(result.notices, built_.notices);
    remember_kernels(result);
    result.sources_compiled = compiled_;
    return result;
}

/// Returns whether the program stopped to ask for a kernel or an instance.
bool TargetRun::add_wanted_code(builder::BuildPlan& plan, const RunResult& result) const {
    if (const auto kernels = wanted_kernels(result); !kernels.empty() && plan.likely_kernels) {
        if (contains(plan.wanted_kernels, report::all_kernels)) {
            plan.likely_kernels.reset(); // a plain build shows what the real program does without it
        }
        append(plan.wanted_kernels,
               plan.wanted_kernels.size() < most_kernels_one_by_one ? kernels : Strings{report::all_kernels});
        session_->progress({"the program asks for another kernel"});
        return true;
    }
    if (result.wanted_instances.empty()) {
        return false;
    }
    const auto had = plan.wanted_instances.size();
    std::ranges::copy_if(result.wanted_instances, std::back_inserter(plan.wanted_instances),
                         [&](const std::string& source) { return !contains(plan.wanted_instances, source); });
    if (plan.wanted_instances.size() == had) {
        throw Error(Status::environment, result.wanted_instances[0] + " does not define what it seemed to",
                    "build the whole program with --full");
    }
    session_->progress({"the program asks for " + Path(plan.wanted_instances.back()).filename().string()});
    return true;
}

/// Builds what the program asked for and runs it again, until it asks for no more. Each of several tests has already
/// run once, and starts from the first plan.
RunResult TargetRun::with_wanted_code(RunResult result, Launch again) {
    auto plan = plan_;
    plan.targets = {again.target.value_or("")};
    while (again.target && building_ == Building::if_needed && add_wanted_code(plan, result)) {
        append(asked_kernels_, plan.wanted_kernels);
        const auto built = build(*session_, checkout_, plan);
        compiled_ += built.sources_compiled;
        if (built.ok) {
            again.command.arguments[0] = built.targets[0].program.value_or(again.command.arguments[0]);
        }
        result = built.ok ? launch(*session_, destination_, {again}, options_).front() : not_built(built, destination_);
        result.target = again.target;
    }
    return result;
}

} // namespace ckit::runner
