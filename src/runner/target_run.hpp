// A run of targets and tests of the checkout: builds what they need, and runs them as ctest defines them.
#pragma once

#include "request/resolve.hpp"
#include "runner/run.hpp"
#include "runner/test_launches.hpp"
#include "runner/test_suite.hpp"

namespace ckit::runner {

class TargetRun {
public:
    TargetRun(const workspace::Session& session, const workspace::Subject& subject, RunOptions options,
              Building building);

    /// The subject's text: a request, a target, or a test of a tree that is configured.
    RunResult run_request();
    RunResult run_named(const Strings& names);
    RunResult run_labelled(const std::string& label);

private:
    RunResult run_scripts(const std::vector<request::Resolution>& scripts) const;
    RunResult run();
    builder::BuildPlan first_plan() const;
    TestSuite configured_suite();
    bool names_a_test();
    bool is_wanted(const Test& test) const;
    bool build_more(const Strings& targets);
    Strings unbuilt_needs(const std::vector<Test>& tests) const;
    std::vector<Program> programs(const std::vector<Test>& tests) const;
    bool add_wanted_code(builder::BuildPlan& plan, const RunResult& result) const;
    RunResult with_wanted_code(RunResult result, Launch again);
    std::optional<Path> kernel_memory() const;
    void remember_kernels(const RunResult& result) const;

    const workspace::Session* session_;
    const workspace::Subject* subject_;
    RunOptions options_;
    Building building_;
    workspace::Checkout checkout_;
    workspace::Destination destination_;
    request::Request request_;
    Strings implied_options_;

    // What is to run: these targets, the tests with these names, and those with this label.
    std::vector<request::Resolution> named_;
    Strings test_names_;
    std::optional<std::string> label_;
    bool is_set_ = false;
    bool has_own_args_ = false;

    builder::BuildPlan plan_;
    builder::BuildResult built_{.ok = true};
    Strings asked_kernels_; ///< by a quick program, which need not have launched them
    unsigned compiled_ = 0;
};

} // namespace ckit::runner
