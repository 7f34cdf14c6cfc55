#include "check/located.hpp"

#include <fmt/format.h>

namespace ckit::check {
namespace {

auto key_of(const report::Finding& finding) {
    return std::tuple(finding.kind, finding.kernel, finding.file, finding.line, finding.other_file, finding.other_line,
                      finding.line == 0 && finding.kernel.empty() ? finding.message : "");
}

Strings distinct(const auto& places, auto part) {
    std::set<std::string> names;
    for (const auto& place : places) {
        names.insert(place.*part);
    }
    names.erase("");
    return {names.begin(), names.end()};
}

std::string some_of(const Strings& names) {
    constexpr std::size_t shown = 3;
    return names.size() <= shown ? join(names, ", ")
                                 : fmt::format("{} and {} more", join({names.begin(), names.begin() + shown}, ", "),
                                               names.size() - shown);
}

} // namespace

Strings Located::gpus() const {
    return distinct(places, &std::pair<std::string, std::string>::first);
}

Strings Located::tests() const {
    return distinct(places, &std::pair<std::string, std::string>::second);
}

std::vector<Located> locate_findings(const runner::RunResult& run) {
    std::map<decltype(key_of({})), decltype(Located::places)> places;
    for (const auto& origin : run.origins) {
        for (const auto& finding : report::findings_of(origin.records)) {
            places[key_of(finding)].emplace(origin.gpu, origin.test);
        }
    }
    auto labels = runner::kernel_labels(run.records);
    std::vector<Located> located;
    for (const auto& finding : report::findings_of(run.records)) {
        located.push_back({finding, labels[finding.kernel], places[key_of(finding)]});
    }
    return located;
}

void to_json(Json& json, const Located& located) {
    const auto tests = located.tests();
    json = located.finding;
    json["short_kernel"] = located.short_kernel;
    json["test"] = tests.empty() ? Json() : Json(tests[0]);
    json["tests"] = tests;
    json["gpus"] = located.gpus();
    if (located.accepted) {
        json["reason"] = *located.accepted;
    }
}

std::string to_text(const Located& located, Gpus gpus) {
    auto finding = located.finding;
    finding.kernel = "\x01"; // report::to_text would shorten a label that is short already
    auto text = located.short_kernel.empty()
                    ? report::to_text(located.finding)
                    : replace_all(report::to_text(finding), finding.kernel, located.short_kernel);
    std::error_code ignored;
    if (const auto here = std::filesystem::current_path(ignored).string() + "/";
        here != "/" && text.starts_with(here)) {
        text.erase(0, here.size());
    }
    std::string where;
    if (const auto tests = located.tests(); !tests.empty()) {
        where += fmt::format("  in {} {}\n", tests.size() == 1 ? "the test" : "the tests", some_of(tests));
    }
    if (gpus == Gpus::several) {
        where += fmt::format("  on {}\n", join(located.gpus(), ", "));
    }
    const auto advice = text.rfind("\n  try: ");
    return text.insert(advice == std::string::npos ? text.size() : advice + 1, where);
}

} // namespace ckit::check
