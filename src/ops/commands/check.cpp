#include "check/check.hpp"
#include "ops/run_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::ops {
namespace {

constexpr std::size_t findings_shown = 20;

struct CheckArguments : RunArguments {
    Strings only;
    Strings skip;
    std::optional<std::string> suppressions;
    std::optional<std::string> accept;
};

struct CheckResult {
    runner::RunResult run;
    check::Sifted sifted;
    Path suppressions;
};

/// The GPUs on which no kernel ran.
Strings unchecked(const runner::RunResult& whole) {
    Strings gpus;
    for (const auto& run : whole.is_by_gpu ? std::span(whole.parts) : std::span(&whole, 1)) {
        append(gpus, run.launches.value_or(0) == 0 ? Strings{run.gpu} : Strings{});
    }
    return gpus;
}

Status status(const CheckResult& result) {
    const bool ok =
        result.sifted.findings.empty() && result.run.verdict == runner::Verdict::pass && unchecked(result.run).empty();
    return ok ? Status::success : Status::failed;
}

void to_json(Json& json, const CheckResult& result) {
    json = result.run;
    json["ok"] = status(result) == Status::success;
    json["findings"] = result.sifted.findings;
    json["suppressed"] = result.sifted.suppressed;
    json["dispatches"] = result.run.records.dispatches.size();
}

check::Suppressions open_suppressions(const Session& session, const CheckArguments& arguments) {
    if (arguments.accept && trim(*arguments.accept).empty()) {
        throw Error(Status::usage, "--accept needs a reason", "say why the findings are harmless");
    }
    if (!arguments.suppressions) {
        return check::Suppressions(check::Suppressions::usual_file(session.directory));
    }
    const auto file = session.path(*arguments.suppressions);
    if (!arguments.accept && !is_present(file)) {
        throw Error(Status::usage, file.string() + " does not exist", "check the path; --accept REASON makes the file");
    }
    return check::Suppressions(file);
}

void add_notices(CheckResult& result) {
    auto& run = result.run;
    const auto& findings = result.sifted.findings;
    const auto lacks_line = [](const check::Located& any) { return any.finding.line == 0 && any.finding.address != 0; };
    if (std::ranges::any_of(findings, lacks_line)) {
        run.notices.emplace_back("a kernel has no line tables: compile it with -gline-tables-only to get its lines");
    }
    if (!findings.empty() && !run.diagnoses.empty() && run.diagnoses[0].value("category", "") == "wrong-results") {
        run.diagnosis.clear(); // it guesses at what the findings tell
    }
    if (run.verdict != runner::Verdict::pass) {
        append(run.notices, report::notes_of(run.records));
    } else if (!findings.empty()) {
        run.notices.emplace_back("the check failed: the verdict says only how this one run ended");
    } else if (!unchecked(run).empty()) {
        run.notices.emplace_back("the check failed, as it saw no kernel");
    }
}

CheckResult check(const Session& session, const CheckArguments& arguments) {
    const auto kinds = check::wanted_kinds(arguments.only, arguments.skip);
    auto suppressions = open_suppressions(session, arguments);
    auto simulated = session;
    simulated.force_simulator = true;
    CheckResult result{.run = arguments.on_each_gpu(simulated, check::run_checked),
                       .suppressions = suppressions.file()};

    const auto all = check::locate_findings(result.run);
    result.sifted = check::sift(all, kinds, suppressions);
    if (arguments.accept && !result.sifted.findings.empty()) {
        suppressions.accept(result.sifted.findings, *arguments.accept);
        result.run.notices.push_back(fmt::format("added {} to {}", count_of(result.sifted.findings.size(), "finding"),
                                                 suppressions.file().string()));
        result.sifted = check::sift(all, kinds, suppressions);
    }
    for (auto& part : result.run.parts) {
        part.findings = std::ranges::count_if(result.sifted.findings, [&](const check::Located& located) {
            return result.run.is_by_gpu ? contains(located.gpus(), part.gpu) : contains(located.tests(), part.name());
        });
    }
    add_notices(result);
    arguments.write_reports(session, {result.run, result.sifted, true});
    return result;
}

std::string summary(const CheckResult& result) {
    const std::size_t launches = result.run.launches.value_or(0);
    const std::size_t count = result.sifted.findings.size();
    if (launches == 0 && count == 0) {
        return "no kernel ran, so nothing was checked\n";
    }
    Strings parts{fmt::format("{} in {} kernel {}", count == 0 ? "no findings" : count_of(count, "finding"),
                              with_commas(launches), launches == 1 ? "launch" : "launches")};
    if (count > findings_shown) {
        parts.push_back(fmt::format("--json has those past the first {}", findings_shown));
    }
    if (const auto accepted = result.sifted.suppressed.size(); accepted > 0) {
        parts.push_back(fmt::format("{} suppressed by {}", with_commas(accepted), result.suppressions.string()));
    }
    if (result.sifted.of_other_kinds > 0) {
        parts.push_back(fmt::format("{} of other kinds left out", with_commas(result.sifted.of_other_kinds)));
    }
    if (const auto gpus = unchecked(result.run); launches > 0 && !gpus.empty()) {
        parts.push_back("nothing was checked on " + join(gpus, ", "));
    }
    return join(parts, "; ") + "\n";
}

std::string render(const CheckResult& result) {
    Strings blocks = {runner::to_text(result.run)};
    const auto& findings = result.sifted.findings;
    for (std::size_t at = 0; at < std::min(findings.size(), findings_shown); ++at) {
        blocks.push_back(to_text(findings[at], result.run.is_by_gpu ? check::Gpus::several : check::Gpus::one));
    }
    blocks.push_back(summary(result));
    return join(blocks, "\n");
}

} // namespace

void add_check(Table& table) {
    table.push_back(
        define_with_run<CheckArguments>("check",
                                        "Run on the simulator, and find races, missing waits, bad addresses and NaNs")
            .option(&CheckArguments::only, "only", "report only these kinds of finding, such as lds-race,nan")
            .option(&CheckArguments::skip, "skip", "leave out these kinds")
            .option(&CheckArguments::suppressions, "suppressions",
                    "the file of accepted findings (default: the nearest .ckit-suppressions.toml)")
            .option(&CheckArguments::accept, "accept", "add this run's findings to that file, with this reason")
            .example("ckit check transpose.hip")
            .example("ckit check tile_example_gemm_basic --gpu gfx942,gfx950 -- -m=256 -n=256 -k=128")
            .example("ckit check ctest --sarif findings.sarif -- --test-dir build -j2")
            .run(check, render, status));
}

} // namespace ckit::ops
