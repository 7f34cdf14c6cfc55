#include "ops/define.hpp"
#include "triage/analysis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace ckit::ops {
namespace {

struct TriageArguments {
    std::optional<std::string> log;
    std::optional<std::string> text;
};

triage::Report diagnose(const Session& session, const TriageArguments& arguments) {
    if (arguments.log.has_value() == arguments.text.has_value()) {
        throw Error(Status::usage, "triage needs one log", "give a file, - for standard input, or --text");
    }
    if (arguments.text) {
        return triage::diagnose_text(*arguments.text);
    }
    return triage::diagnose_file(*arguments.log == "-" ? Path("/dev/stdin") : session.path(*arguments.log));
}

struct ListArguments {
    std::optional<std::string> category;
};

struct CaseList {
    std::vector<triage::Case> cases;
    Strings notices;
};
CKIT_DEFINE_TO_JSON(CaseList, cases, notices)

CaseList list_cases(const Session&, const ListArguments& arguments) {
    triage::KnowledgeBase base = triage::load_cases();
    if (arguments.category) {
        std::set<std::string> categories;
        std::erase_if(base.cases, [&](const triage::Case& known) {
            categories.insert(known.category);
            return to_lower(known.category) != to_lower(*arguments.category);
        });
        if (base.cases.empty()) {
            throw Error(Status::usage, fmt::format("no case has the category '{}'", *arguments.category),
                        fmt::format("choose one of {}", fmt::join(categories, ", ")));
        }
    }
    return {std::move(base.cases), std::move(base.notices)};
}

std::string render_list(const CaseList& list) {
    std::string text;
    for (const triage::Case& known : list.cases) {
        text += fmt::format("{:<24} {:<30} {}\n", known.category, known.name, known.symptom);
    }
    return text + each_line(list.notices, "note: ");
}

struct AddArguments {
    std::string name;
    std::string category;
    std::string symptom;
    Strings evidence;
    Strings pattern;
    std::string cause;
    std::string fix;
    Strings source;
    std::optional<std::string> log;
};

struct SavedCase {
    std::string file;
};
CKIT_DEFINE_TO_JSON(SavedCase, file)

void require_fit(const triage::Case& known, const Path& log) {
    triage::Analysis analysis({.cases = {known}});
    analysis.feed_file(log, {});
    if (!analysis.finish().known()) {
        throw Error(Status::failed, fmt::format("no line of {} holds the evidence; nothing was saved", log.string()),
                    "copy the evidence from one line of the log");
    }
}

SavedCase add_case(const Session& session, const AddArguments& arguments) {
    // Whoever met the failure knows it better than the installed cases do.
    triage::Case known{.name = arguments.name,
                       .category = arguments.category,
                       .strength = triage::Strength::certain,
                       .symptom = arguments.symptom,
                       .evidence = arguments.pattern,
                       .cause = arguments.cause,
                       .fix = arguments.fix,
                       .sources = arguments.source};
    for (const std::string& text : arguments.evidence) {
        known.evidence.push_back(triage::literal_pattern(text));
    }
    if (arguments.log) {
        require_fit(known, session.path(*arguments.log));
    }
    return {triage::save_case(known, triage::user_cases_folder()).string()};
}

std::string render_saved(const SavedCase& saved) {
    return fmt::format("saved {}\n", saved.file);
}

} // namespace

void add_triage(Table& table) {
    table.push_back(Define<TriageArguments>("triage", "Explain a build or run log")
                        .positional(&TriageArguments::log, "log", "the log's path, or - for standard input")
                        .option(&TriageArguments::text, "text", "the log itself, in place of a file")
                        .example("ckit triage build.log")
                        .example("ckit triage --text 'clang: error: unable to execute command: Killed'")
                        .run<triage::Report>(diagnose, triage::to_text));

    table.push_back(Define<ListArguments>("case list", "List the failures that triage knows")
                        .option(&ListArguments::category, "category", "only this category")
                        .example("ckit case list --category jit-lock")
                        .run(list_cases, render_list));

    table.push_back(
        Define<AddArguments>("case add", "Save a failure that you solved, so that triage knows it next time")
            .positional(&AddArguments::name, "name", "a short name with hyphens")
            .required()
            .option(&AddArguments::category, "category", "one of `ckit case list`, or your own")
            .required()
            .option(&AddArguments::symptom, "symptom", "what is seen, in one line")
            .required()
            .option(&AddArguments::evidence, "evidence", "text that a line of the log holds")
            .option(&AddArguments::pattern, "pattern", "the same as a regular expression (RE2)")
            .option(&AddArguments::cause, "cause", "why it happens")
            .required()
            .option(&AddArguments::fix, "fix", "what to do")
            .required()
            .option(&AddArguments::source, "source", "the address of a report or commit")
            .option(&AddArguments::log, "log", "a log that the case must fit")
            .effect(Effect::writes)
            .example("ckit case add scratch-full --category disk-full --symptom 'the build cannot write' "
                     "--evidence 'No space left on device' --cause '/scratch is full' --fix 'remove old builds'")
            .run(add_case, render_saved));
}

} // namespace ckit::ops
