#include "port/branch.hpp"

#include "port/gather.hpp"
#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::port {
namespace {

void verify(const host::Git& monorepo, const Plan& plan, const std::vector<std::vector<Change>>& changes,
            const std::string& head) {
    const auto base = read_tree(monorepo, plan.monorepo.commit + ":" + plan.prefix);
    auto expected = base;
    for (const auto& of_commit : changes) {
        for (const auto& change : of_commit) {
            expected[change.path] = change.after;
        }
    }
    auto actual = read_tree(monorepo, head + ":" + plan.prefix);
    // Whoever resolves a conflict may edit other files too.
    const bool had_conflicts =
        std::ranges::any_of(plan.commits, [](const Commit& commit) { return !commit.conflicts.empty(); });
    Strings wrong;
    for (const auto& [path, entry] : expected) {
        const bool may_differ =
            contains(plan.merged_files, path) || (had_conflicts && base.contains(path) && base.at(path) == entry);
        if (actual[path] != entry && !may_differ) {
            wrong.push_back(path);
        }
    }
    if (!wrong.empty()) {
        throw Error(
            Status::failed,
            "after the port, these are not as the source has them: " + cut_middle(join(wrong, ", "), 1000),
            "no branch was made; look for a filter in the monorepo's .gitattributes, then `ckit port apply --abort`");
    }
}

std::string header_line(std::string_view commit, std::string_view name) {
    for (const auto& line : split(commit.substr(0, commit.find("\n\n")), "\n")) {
        if (line.starts_with(name)) {
            return line + "\n";
        }
    }
    return "";
}

} // namespace

Applied write_branch(const host::Git& source, const host::Git& monorepo, const Plan& plan,
                     const std::vector<std::vector<Change>>& changes, const std::string& head) {
    verify(monorepo, plan, changes, head);

    Strings trees;
    Strings originals;
    for (const auto& line : split(monorepo.output({"rev-list", "--reverse", "--no-commit-header", "--format=%T %s",
                                                   plan.monorepo.commit + ".." + head}),
                                  "\n")) {
        const auto words = split(line);
        if (words.size() != 2 || std::ranges::find(plan.commits, words[1], &Commit::id) == plan.commits.end()) {
            throw Error(Status::failed, "the worktree has a commit that is not of the plan: " + line,
                        "undo it there with `git reset --soft HEAD^`, and --continue");
        }
        trees.push_back(words[0]);
        originals.push_back(words[1]);
    }
    originals = read_objects(source, originals);

    // See git-fast-import(1). Without --force it only ever creates the branch or moves it forward.
    const auto reference = "refs/heads/" + plan.branch;
    const auto identity = monorepo.value({"var", "GIT_COMMITTER_IDENT"});
    auto stream = fmt::format("feature done\nreset {}\nfrom {}\n", reference, plan.monorepo.commit);
    for (std::size_t at = 0; at < trees.size(); ++at) {
        const std::string_view original = originals[at];
        const auto message = original.substr(std::min(original.find("\n\n"), original.size() - 2) + 2);
        stream +=
            fmt::format("commit {}\n{}{}{}data {}\n{}\nM 040000 {} \"\"\n", reference, header_line(original, "author "),
                        identity ? "committer " + *identity + "\n" : header_line(original, "committer "),
                        header_line(original, "encoding "), message.size(), message, trees[at]);
    }
    // A port that was killed just after this step finds its branch written.
    const auto written = monorepo.value({"rev-parse", "--verify", "--quiet", reference + "^{tree}"});
    if (written != monorepo.value({"rev-parse", head + "^{tree}"})) {
        check_new_branch(monorepo, plan.branch);
        monorepo.output({"fast-import", "--quiet", "--date-format=raw-permissive"}, stream + "done\n");
    }
    return {.state = "done",
            .branch = plan.branch,
            .head = monorepo.commit(reference),
            .ported = trees.size(),
            .identical = monorepo.value({"rev-parse", reference + ":" + plan.prefix}) ==
                         source.value({"rev-parse", plan.source.commit + "^{tree}"})};
}

} // namespace ckit::port
