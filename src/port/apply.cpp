#include "port/apply.hpp"

#include "port/branch.hpp"
#include "port/gather.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <span>

namespace ckit::port {

CKIT_DEFINE_JSON(Applied, state, branch, head, ported, identical, worktree, commit, conflicts)

namespace {

Path ports_folder() {
    return state_directory() / "port/running";
}

void require_unmoved(const host::Git& git, const Side& side) {
    if (const auto now = git.commit(side.revision); now != side.commit) {
        throw Error(Status::failed,
                    fmt::format("{} of {} has moved from {:.10} to {:.10} since the plan was made", side.revision,
                                side.path, side.commit, now),
                    "gather again, and approve the new plan");
    }
}

/// What a port needs of the source, for the commits that are still to be applied.
struct Material {
    std::size_t done = 0;                     ///< commits of the plan
    std::string mailbox;                      ///< of the others
    std::vector<std::vector<Change>> changes; ///< of all
};

Material read_material(const host::Git& source, const Plan& plan, std::size_t done) {
    Material material{.done = done, .changes = read_changes(source, plan.commits)};
    const std::vector rest(plan.commits.begin() + done, plan.commits.end());
    const auto patches = read_patches(source, rest);
    for (std::size_t at = 0; at < rest.size(); ++at) {
        material.mailbox +=
            fmt::format("From {0} Mon Sep 17 00:00:00 2001\nFrom: ckit <ckit@invalid>\nSubject: {0}\n\n{1}{2}\n",
                        rest[at].id, patches[at].empty() ? "" : "---\n", patches[at]);
    }
    return material;
}

class Port {
public:
    Port(host::Host& source_host, host::Host& local, const Plan& plan)
        : plan_(&plan), source_(source_host, plan.source.path), monorepo_(local, plan.monorepo.path),
          folder_(ports_folder() / short_hash(json_text(Json(plan)))), tree_(local, folder_ / "worktree"),
          lock_(folder_.string() + ".lock", local.stop_token()) {
        // A git that outlived a killed ckit holds this until it has finished.
        const FileLock earlier_git(git_lock(), local.stop_token());
    }

    bool is_started() const { return fs::exists(folder_ / "plan.json"); }

    Applied start() {
        require_unmoved(source_, plan_->source);
        require_unmoved(monorepo_, plan_->monorepo);
        check_new_branch(monorepo_, plan_->branch);
        save_plan(*plan_, folder_ / "plan.json");
        return resume();
    }

    Applied resume() {
        const bool is_ready = fs::exists(folder_ / "ready");
        if (is_ready && !settle()) {
            return conflict();
        }
        // Reading the source takes about as long as the checkout, so the two run side by side.
        auto reading = std::async(std::launch::async, read_material, std::cref(source_), std::cref(*plan_),
                                  is_ready ? commits_done() : 0);
        if (!is_ready) {
            make_worktree();
        }
        const auto material = reading.get();
        if (!apply_rest(material)) {
            write_file(folder_ / "conflict", current_commit());
            return conflict();
        }
        auto applied = write_branch(source_, monorepo_, *plan_, material.changes, tree_.commit("HEAD"));
        remove();
        return applied;
    }

    void remove() {
        fs::remove(folder_ / "ready");
        monorepo_.run({"worktree", "remove", "--force", "--force", tree_.directory()});
        fs::remove_all(folder_);
    }

private:
    Path git_lock() const { return folder_.string() + ".git-lock"; }
    Path git_folder() const { return trim(tree_.output({"rev-parse", "--absolute-git-dir"})); }

    /// The user's hooks, signing and whitespace rules are for their own commits.
    Completion git(const Strings& arguments, std::string input = {}) const {
        Strings all;
        for (const auto* setting :
             {"core.hooksPath=/dev/null", "core.sparseCheckout=true", "core.sparseCheckoutCone=false",
              "index.sparse=false", "core.autocrlf=false", "core.fsmonitor=false", "commit.gpgSign=false",
              "rerere.enabled=false", "gc.auto=0", "maintenance.auto=false", "apply.ignoreWhitespace=no",
              "user.name=ckit", "user.email=ckit@invalid"}) {
            append(all, {"-c", setting});
        }
        append(all, arguments);
        auto command = tree_.command(all);
        command.arguments.insert(command.arguments.begin(), {"flock", git_lock()});
        command.input = std::move(input);
        command.streams = Streams::merged;
        return tree_.host().run(command);
    }

    void must(const Strings& arguments) const {
        if (const auto done = git(arguments); !done.ok()) {
            throw Error(Status::failed,
                        fmt::format("git {} failed: {}", arguments[0], cut_middle(trim(done.out), 2000)),
                        "`ckit port apply --continue` tries again, and --abort gives up");
        }
    }

    /// Only CK's folder is checked out: the monorepo is many times its size.
    void make_worktree() {
        monorepo_.run({"worktree", "remove", "--force", "--force", tree_.directory()});
        fs::remove_all(tree_.directory());
        monorepo_.output(
            {"worktree", "add", "--force", "--no-checkout", "--detach", tree_.directory(), plan_->monorepo.commit});
        write_file(git_folder() / "info/sparse-checkout", "/" + plan_->prefix + "/\n");
        must({"reset", "--quiet", "--hard"});
        write_file(folder_ / "ready", "");
    }

    /// The source's commit that `git am` has stopped at, if it has.
    std::string current_commit() const {
        return std::string(trim(read_file_if_present(git_folder() / "rebase-apply/final-commit").value_or("")));
    }

    Strings unmerged_files() const { return tree_.entries({"diff", "--name-only", "-z", "--diff-filter=U"}); }

    /// Commits the user's resolution of a conflict, or clears away a half-applied patch. Returns whether it could.
    bool settle() {
        const auto own = git_folder();
        fs::remove(own / "index.lock");
        fs::remove(own / "HEAD.lock");
        const auto stopped_at = current_commit();
        const bool is_committed = tree_.value({"log", "-1", "--format=%s"}) == stopped_at;
        if (!stopped_at.empty() && !is_committed &&
            (read_file_if_present(folder_ / "conflict") == stopped_at || !unmerged_files().empty())) {
            if (!unmerged_files().empty() || !tree_.run({"diff", "--quiet"}).ok()) {
                return false;
            }
            must({"commit", "--quiet", "--allow-empty", "--no-verify", "-m", stopped_at});
        }
        fs::remove_all(own / "rebase-apply");
        must({"reset", "--quiet", "--hard"});
        must({"clean", "--quiet", "-d", "--force", "-x"});
        return true;
    }

    /// A three-way merge needs the files that a patch was made against.
    void bring_bases(const Material& material) const {
        std::string wanted;
        for (const auto& changes : std::span(material.changes).subspan(material.done)) {
            for (const auto& change : changes) {
                wanted += change.before.is_blob() ? change.before.id + "\n" : "";
            }
        }
        monorepo_.output({"unpack-objects", "-q"},
                         source_.output({"pack-objects", "-q", "--window=0", "--stdout"}, wanted));
    }

    std::size_t commits_done() const {
        auto next = plan_->commits.begin();
        for (const auto& subject :
             split(tree_.output({"log", "--format=%s", plan_->monorepo.commit + "..HEAD"}), "\n")) {
            if (const auto done = std::ranges::find(plan_->commits, subject, &Commit::id);
                done != plan_->commits.end()) {
                next = std::max(next, done + 1);
            }
        }
        return next - plan_->commits.begin();
    }

    bool apply_rest(const Material& material) const {
        if (material.mailbox.empty()) {
            return true;
        }
        if (!plan_->merged_files.empty()) {
            bring_bases(material);
        }
        const auto done = git({"am", "--quiet", "--3way", "--keep-cr", "--whitespace=nowarn", "--empty=keep",
                               "--directory=" + plan_->prefix},
                              material.mailbox);
        if (!done.ok() && unmerged_files().empty()) {
            throw Error(Status::failed, "git am failed: " + cut_middle(trim(done.out), 2000),
                        "`ckit port apply --continue` tries again, and --abort gives up");
        }
        return done.ok();
    }

    Applied conflict() const {
        auto files = tree_.entries({"diff", "--name-only", "-z"});
        files.erase(std::unique(files.begin(), files.end()), files.end());
        return {.state = "conflict", .worktree = tree_.directory(), .commit = current_commit(), .conflicts = files};
    }

    const Plan* plan_;
    host::Git source_;
    host::Git monorepo_;
    Path folder_;
    host::Git tree_;
    FileLock lock_;
};

} // namespace

Applied apply(host::Host& source_host, host::Host& local, const Plan& plan, Step step) {
    if (plan.commits.empty()) {
        throw Error(Status::usage, "the plan has no commit to port", "see what it leaves out, and why");
    }
    Port port(source_host, local, plan);
    if (port.is_started() == (step == Step::start)) {
        throw port.is_started()
            ? Error(Status::usage, "this port is already under way", "go on with --continue, or give up with --abort")
            : Error(Status::usage, "this port is not under way", "start it with `ckit port apply PLAN --yes`");
    }
    if (step == Step::abort) {
        port.remove();
        return {.state = "aborted"};
    }
    return step == Step::start ? port.start() : port.resume();
}

std::vector<Path> unfinished_plans() {
    std::vector<Path> plans;
    std::error_code none;
    for (const auto& entry : fs::directory_iterator(ports_folder(), none)) {
        if (entry.is_directory() && fs::exists(entry.path() / "plan.json")) {
            plans.push_back(entry.path() / "plan.json");
        }
    }
    return plans;
}

std::string to_text(const Applied& applied) {
    if (applied.state == "conflict") {
        return fmt::format("commit {:.10} conflicts in:\n  {}\nresolve them in {}, and `git add` them there\n"
                           "  then: ckit port apply --continue; or give up: ckit port apply --abort\n",
                           *applied.commit, join(applied.conflicts, "\n  "), *applied.worktree);
    }
    if (applied.state == "aborted") {
        return "the port is given up, and no branch was made\n";
    }
    return fmt::format("ported {} to the new branch {} ({:.10}); nothing was pushed\n{}\n",
                       count_of(applied.ported, "commit"), *applied.branch, *applied.head,
                       applied.identical ? "CK's tree there is identical to the source's"
                                         : "every file that only one side changed is as that side has it");
}

} // namespace ckit::port
