#include "port/history.hpp"

#include "port/rehearsal.hpp"
#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::port {
namespace {

constexpr std::size_t most_commits = 20000;

struct Listed {
    Commit commit;
    Strings parents;
    std::int64_t time;
};

std::vector<Listed> list(const host::Git& git, const std::string& option, const std::string& tip,
                         const Strings& bases) {
    Strings arguments{"rev-list",
                      "--reverse",
                      "--topo-order",
                      "--no-commit-header",
                      "--encoding=UTF-8",
                      option,
                      "--format=%H%x01 %P%x01%at%x01 %an%x01 %s",
                      fmt::format("--max-count={}", most_commits + 1),
                      tip,
                      "--not"};
    append(arguments, bases);
    std::vector<Listed> commits;
    for (const auto& line : split(git.output(arguments), "\n")) {
        const auto fields = split(line, "\1");
        const auto parents = split(fields.at(1));
        commits.push_back(
            {{fields.at(0), parents.empty() ? "" : parents[0], fields.at(3).substr(1), fields.at(4).substr(1)},
             parents,
             parse_integer(fields.at(2)).value_or(0)});
    }
    if (commits.size() > most_commits) {
        throw Error(Status::usage, fmt::format("the range has more than {} commits", with_commas(most_commits)),
                    "give a shorter --range");
    }
    for (auto& [commit, parents, time] : commits) {
        if (!parents.empty()) {
            continue;
        }
        if (contains(git.output({"cat-file", "commit", commit.id}).substr(0, 80), "\nparent ")) {
            throw Error(Status::usage, fmt::format("the clone is shallow, and lacks the parent of {:.10}", commit.id),
                        "start --range at that commit, or get more history with `git fetch --deepen 100`");
        }
        commit.parent = git.empty_tree();
    }
    return commits;
}

bool leads_to(const host::Git& git, host::Host& local, const std::vector<Commit>& commits, const Commit& merge) {
    Rehearsal rehearsal(git, git, local, read_tree(git, merge.parent));
    const auto is_clean = [&](const std::vector<Change>& changes) {
        return rehearsal.apply(changes).conflicts.empty();
    };
    return std::ranges::all_of(read_changes(git, commits), is_clean) && rehearsal.tree() == read_tree(git, merge.id);
}

} // namespace

History read_history(const host::Git& source, host::Host& local, const std::string& tip, const Strings& bases) {
    History history{.oldest = INT64_MAX};
    for (auto& [commit, parents, time] : list(source, "--first-parent", tip, bases)) {
        history.oldest = std::min(history.oldest, time);
        if (parents.size() < 2) {
            history.commits.push_back(commit);
            continue;
        }
        // All that the merge brought in shows whether it is clean. Only those of the range are ported.
        std::vector<Commit> brought;
        for (const auto& listed : list(source, "--no-merges", commit.id, {commit.parent})) {
            brought.push_back(listed.commit);
        }
        auto own_bases = bases;
        own_bases.push_back(commit.parent);
        const auto own = list(source, "--no-merges", commit.id, own_bases);
        const bool is_clean = leads_to(source, local, brought, commit);

        for (auto [side, side_parents, side_time] : own) {
            history.oldest = std::min(history.oldest, side_time);
            side.note = is_clean ? "" : fmt::format("part of the merge {:.10}", commit.id);
            (is_clean ? history.commits : history.left_out).push_back(side);
        }
        commit.note = is_clean ? "a merge with no change of its own"
                               : "a merge with changes of its own: ported as one commit, with all that it brought in";
        (is_clean ? history.left_out : history.commits).push_back(commit);
    }
    return history;
}

} // namespace ckit::port
