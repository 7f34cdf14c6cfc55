#include "port/plan.hpp"

#include "support/stored.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace ckit::port {

CKIT_DEFINE_JSON(Side, host, path, revision, commit)
CKIT_DEFINE_JSON(Commit, id, parent, author, subject, note, conflicts)
CKIT_DEFINE_JSON(Plan, version, source, monorepo, prefix, branch, commits, left_out, merged_files, notices)

namespace {

bool is_object_id(const std::string& text) {
    static const RE2 id("[0-9a-f]{40}|[0-9a-f]{64}");
    return RE2::FullMatch(text, id);
}

bool is_sound(const Json& json) {
    const auto plan = json.get<Plan>();
    return is_object_id(plan.source.commit) && is_object_id(plan.monorepo.commit) && !plan.branch.empty() &&
           std::ranges::all_of(plan.commits, [](const Commit& commit) {
               return is_object_id(commit.id) && is_object_id(commit.parent);
           });
}

constexpr StoredFormat plan_format{.name = "a port plan",
                                   .version = plan_version,
                                   .writer = "ckit port gather",
                                   .essentials = "a commit or the branch",
                                   .is_sound = is_sound,
                                   .usual_place = "port/plan"};

std::string lines_of(const std::vector<Commit>& commits) {
    std::string text;
    for (const auto& commit : commits) {
        text += fmt::format("  {:.10} {} ({})\n", commit.id, commit.subject, commit.author);
        if (!commit.note.empty()) {
            text += fmt::format("{:13}{}\n", "", commit.note);
        }
        if (!commit.conflicts.empty()) {
            text += fmt::format("{:13}will conflict in {}\n", "", join(commit.conflicts, ", "));
        }
    }
    return text;
}

} // namespace

Path save_plan(const Plan& plan, const std::optional<Path>& path) {
    return plan_format.save(plan, path);
}

Plan load_plan(const Path& path) {
    return plan_format.load(path).get<Plan>();
}

std::string to_text(const Plan& plan) {
    auto text = fmt::format("{} from {} to {}/ of {}, on the new branch {} at {:.10}:\n{}",
                            count_of(plan.commits.size(), "commit"), plan.source.path, plan.prefix, plan.monorepo.path,
                            plan.branch, plan.monorepo.commit, lines_of(plan.commits));
    if (!plan.left_out.empty()) {
        text += "left out:\n" + lines_of(plan.left_out);
    }
    return text + each_line(plan.notices, "note: ");
}

} // namespace ckit::port
