#include "lint/rules.hpp"

#include "support/error.hpp"
#include "support/lexical.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <future>

namespace ckit::lint {
namespace {

constexpr std::uintmax_t largest_document = 8 << 20;

bool is_for_agents(const std::string& file, const std::set<Path>& skill_folders) {
    for (auto folder = Path(file).parent_path(); !folder.empty(); folder = folder.parent_path()) {
        if (skill_folders.contains(folder)) {
            return true;
        }
    }
    return contains(Strings{"SKILL.md", "CLAUDE.md", "AGENTS.md"}, Path(file).filename().string());
}

std::vector<Document> read_documents(const Tree& tree, const Settings& settings, Scope scope) {
    std::set<Path> skill_folders;
    for (const auto& file : tree.files()) {
        if (Path(file).filename() == "SKILL.md") {
            skill_folders.insert(Path(file).parent_path());
        }
    }
    // A changelog speaks of things as they were.
    static const RE2 history(R"((?i)(^|/)(changelog|changes|history|news|release[-_]?notes)[^/]*$)");
    std::vector<Document> documents;
    std::set<Path> seen;
    for (const auto& file : tree.files()) {
        const bool is_text = (file.ends_with(".md") || file.ends_with(".rst")) && !RE2::PartialMatch(file, history);
        const bool is_wanted = is_text && (scope == Scope::with_docs || is_for_agents(file, skill_folders));
        if ((!is_wanted && !contains("/" + file, "/skills/")) || matches_any(settings.exclude, file)) {
            continue;
        }
        std::error_code error;
        const auto real = fs::canonical(tree.root() / file, error);
        if (error == std::errc::too_many_symbolic_link_levels) {
            throw Error(Status::usage, file + " is a loop of symbolic links",
                        "mend the link, or name it under `exclude` in .ckit-lint.toml");
        }
        // A link within the repository is read under its real name, once.
        const auto inside = path_below(real, tree.root());
        if (!is_wanted || !fs::is_regular_file(real) || !inside || !seen.insert(real).second) {
            continue;
        }
        if (fs::file_size(real) > largest_document) {
            throw Error(Status::usage, file + " has more than 8 MB", "name it under `exclude` in .ckit-lint.toml");
        }
        documents.push_back(parse_document(*inside, read_file(real)));
    }
    return documents;
}

} // namespace

bool Snippet::is_in(std::initializer_list<std::string_view> languages) const {
    return fence != nullptr && std::ranges::find(languages, fence->language) != languages.end();
}

std::vector<Snippet> snippets_of(const Document& document) {
    std::vector<Snippet> snippets;
    for (const auto& piece : document.pieces) {
        if (piece.kind == PieceKind::code) {
            snippets.push_back({piece.text, piece.line});
        }
    }
    for (const auto& fence : document.fences) {
        for (int at = 0; at < std::ssize(fence.lines); ++at) {
            snippets.push_back({fence.lines[at], fence.first_line + at, &fence});
        }
    }
    return snippets;
}

bool disowns(std::string_view line) {
    static const RE2 words(
        R"((?i)\b(do(es)?n't exist|do(es)? not exist|no such|no longer|there is no|not available|(was|were|been|now) (removed|renamed|deleted|moved)|)"
        R"(formerly|previously|used to|hypothetical|imagine|suppose|nonexistent|non-existent|renamed from|replaces|wrong:|bad:))",
        RE2::Latin1);
    return RE2::PartialMatch(line, words);
}

bool is_placeholder(std::string_view name) {
    static const RE2 made_up(
        R"((?i:(^|[^a-z])(foo|bar|baz|qux|xxx+|xyz|my|your|some|something|new|old|newuser|placeholder|path/to)([^a-z]|$))|\b[XY]$|(My|Your|Foo|New|Some)[A-Z]|Xxx|[_/]$|[<>*{}$]|\.\.\.)",
        RE2::Latin1);
    return RE2::PartialMatch(name, made_up);
}

void Linting::flag(const Document& document, int line, std::string kind, std::string token, std::string message,
                   const Guess& guess) const {
    static const RE2 opt_out(R"(<!--\s*api-check:\s*ignore\s*-->)", RE2::Latin1);
    const bool is_in_file = line >= 1 && line <= std::ssize(document.lines);
    if ((is_in_file && RE2::PartialMatch(document.line(line), opt_out)) ||
        (is_in_file && line > 1 && RE2::FullMatch(trim(document.line(line - 1)), opt_out)) ||
        matches_any(settings.allow, token)) {
        return;
    }
    const std::scoped_lock lock(reporting);
    report.findings.push_back(
        {std::move(kind), document.path, line, std::move(token), std::move(message), guess.name, guess.is_certain});
}

void Linting::note(std::string notice) const {
    const std::scoped_lock lock(reporting);
    report.notices.push_back(std::move(notice));
}

Report lint(host::Host& local, const Path& directory, Scope scope, const std::vector<CommandShape>& commands) {
    Report report{.root = fs::canonical(host::Git(local, directory).top_level().value_or(directory))};
    const auto settings = load_settings(report.root);
    const Tree tree(local, report.root, settings);
    const auto documents = read_documents(tree, settings, scope);
    report.files = documents.size();

    const Linting linting{tree, settings, documents, report};
    // These two mostly wait for git and for Python.
    auto paths = std::async(std::launch::async, check_paths, std::cref(linting));
    auto syntax = std::async(std::launch::async, check_python_syntax, std::cref(linting));
    for (const auto rule : {check_frontmatter, check_skill_references, check_environment}) {
        rule(linting);
    }
    check_commands(linting, commands);
    const auto mnemonics = check_hardware(linting);
    check_python_symbols(linting, mnemonics);
    check_other_symbols(linting, mnemonics);
    paths.get();
    syntax.get();

    const auto place = [](const Finding& finding) { return std::tie(finding.file, finding.line, finding.token); };
    std::ranges::stable_sort(report.findings, {},
                             [&](const Finding& finding) { return std::pair(place(finding), finding.kind); });
    report.findings.erase(std::ranges::unique(report.findings, {}, place).begin(), report.findings.end());
    return report;
}

} // namespace ckit::lint
