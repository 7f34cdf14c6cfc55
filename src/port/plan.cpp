#include "port/plan.hpp"

#include "support/error.hpp"
#include "support/paths.hpp"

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

bool is_sound(const Plan& plan) {
    return is_object_id(plan.source.commit) && is_object_id(plan.monorepo.commit) && !plan.branch.empty() &&
           std::ranges::all_of(plan.commits, [](const Commit& commit) {
               return is_object_id(commit.id) && is_object_id(commit.parent);
           });
}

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
    const auto text = Json(plan).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
    auto file = path.value_or(state_directory() / "port" / fmt::format("plan-{:.8}.json", short_hash(text)));
    if (path && fs::exists(*path)) {
        load_plan(*path); // only a plan may be overwritten
    }
    write_file(file, text);
    return file;
}

Plan load_plan(const Path& path) {
    const auto json = Json::parse(read_file(path), nullptr, false);
    if (json.contains("version") && json["version"] > plan_version) {
        throw Error(Status::usage, path.string() + " is from a later ckit", "upgrade ckit, or gather again");
    }
    std::string problem = "it lacks a commit or the branch";
    try {
        if (Plan plan = json; is_sound(plan)) {
            return plan;
        }
    } catch (const Json::exception& error) {
        problem = json.is_discarded() ? "it is not JSON" : error.what();
    }
    throw Error(Status::usage, fmt::format("{} is not a port plan: {}", path.string(), problem),
                "`ckit port gather` writes one");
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
