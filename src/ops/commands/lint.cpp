#include "lint/lint.hpp"
#include "ops/define.hpp"

namespace ckit::ops {
namespace {

struct Arguments {
    bool include_docs = false;
    bool fix = false;
    std::string format = "text";
};

struct Linted {
    lint::Report report;
    std::string format;
};

void to_json(Json& json, const Linted& linted) {
    json = linted.report;
}

std::vector<lint::CommandShape> own_commands() {
    std::vector<lint::CommandShape> shapes;
    for (const auto& operation : make_table()) {
        auto& shape = shapes.emplace_back(lint::CommandShape{operation.name, operation.tool, {"--json", "--help"}});
        for (const auto& parameter : all_parameters(operation)) {
            if (parameter.placement == Placement::option) {
                shape.flags.push_back(flag_of(parameter));
            }
            shape.takes_a_command = shape.takes_a_command || parameter.placement == Placement::command;
        }
    }
    return shapes;
}

Linted run(const Session& session, const Arguments& arguments) {
    auto report =
        lint::lint(*session.local, session.directory,
                   arguments.include_docs ? lint::Scope::with_docs : lint::Scope::agent_files, own_commands());
    if (arguments.fix) {
        lint::fix(report);
    }
    return {std::move(report), arguments.format};
}

std::string render(const Linted& linted) {
    if (linted.format == "text") {
        return lint::to_text(linted.report);
    }
    return json_text(linted.format == "sarif" ? lint::to_sarif(linted.report) : Json(linted.report));
}

Status status(const Linted& linted) {
    return linted.report.findings.empty() ? Status::success : Status::failed;
}

} // namespace

void add_lint(Table& table) {
    table.push_back(
        Define<Arguments>("lint", "Check skills, CLAUDE.md and AGENTS.md against the code and the hardware")
            .option(&Arguments::include_docs, "include_docs", "also all Markdown and reStructuredText files")
            .option(&Arguments::fix, "fix", "apply the corrections that are certain")
            .option(&Arguments::format, "format", "of the output")
            .choices({"text", "json", "sarif"})
            .effect(Effect::writes)
            .example("ckit lint")
            .example("ckit lint --include-docs --format sarif")
            .run(run, render, status));
}

} // namespace ckit::ops
