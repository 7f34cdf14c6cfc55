#include "workflow/pin.hpp"

#include "gpu/names.hpp"
#include "support/ck_folders.hpp"
#include "support/error.hpp"
#include "support/lexical.hpp"
#include "support/paths.hpp"
#include "workspace/destination.hpp"

#include <fmt/format.h>

namespace ckit::workflow {
namespace {

void check_out_in(const host::Git& repository, const host::Git& tree, const std::string& commit) {
    const auto without_hooks = [](Strings arguments) {
        arguments.insert(arguments.begin(), {"-c", "core.hooksPath=/dev/null", "-c", "submodule.recurse=false"});
        return arguments;
    };
    const auto own = tree.value({"rev-parse", "--absolute-git-dir"});
    if (!own || !fs::is_regular_file(tree.directory() / ".git")) {
        fs::remove_all(tree.directory());
        repository.output(without_hooks({"worktree", "add", "--force", "--detach", tree.directory(), commit}));
        return;
    }
    fs::remove(Path(*own) / "index.lock"); // left by a kill: nobody else works here
    tree.output(without_hooks({"checkout", "--quiet", "--force", "--detach", commit}));
    // Build trees ignore themselves, and so stay.
    tree.output({"clean", "--quiet", "-d", "--force"});
}

} // namespace

host::Git repository_of(const Session& session) {
    if (const auto top = host::Git(*session.local, session.directory).top_level()) {
        return {*session.local, *top};
    }
    throw Error(Status::usage, session.directory.string() + " is not in a git checkout",
                "change to one, or name it with -C");
}

Pin::Pin(const Session& session, const std::string& slot)
    : session_(&session), repository_(repository_of(session)),
      tree_(*session.local, fs::weakly_canonical(cache_directory()) / "worktrees" /
                                fmt::format("{:.8}-{}", short_hash(repository_.directory().string()), slot)),
      lock_(tree_.directory().string() + ".lock", session.local->stop_token(),
            [&] { session.progress({"waiting for another ckit command in this worktree"}); }) {}

void Pin::check_out(const std::string& commit, const std::optional<std::string>& ck_commit) {
    session_->progress({fmt::format("checking out {:.10}", commit)});
    check_out_in(repository_, tree_, commit);

    const auto entry = split(repository_.output({"ls-tree", commit, "--", ck_in_aiter}));
    ck_commit_ = entry.size() > 2 && entry[1] == "commit" ? std::optional(ck_commit.value_or(entry[2])) : std::nullopt;
    if (!ck_commit_) {
        return;
    }
    if (environment_variable("CK_DIR")) {
        throw Error(Status::usage, "CK_DIR would take the place of the CK that this commit pins", "unset CK_DIR");
    }
    const host::Git ck(*session_->local, repository_.directory() / ck_in_aiter);
    if (!fs::exists(ck.directory() / ".git")) {
        throw Error(Status::environment, "the CK submodule is not checked out", "run `git submodule update --init`");
    }
    check_out_in(ck, {*session_->local, tree_.directory() / ck_in_aiter}, ck.commit(*ck_commit_));
}

Session Pin::session() const {
    auto moved = *session_;
    moved.directory =
        (tree_.directory() / session_->directory.lexically_relative(repository_.directory())).lexically_normal();
    while (!fs::is_directory(moved.directory)) { // the user may stand in a folder that this commit lacks
        moved.directory = moved.directory.parent_path();
    }
    return moved;
}

Subject Pin::subject(Subject subject) const {
    if (const auto typed = session_->path(subject.text); is_file(typed)) {
        const auto inside = path_below(typed, repository_.directory());
        // A file that the commit lacks, such as a new reproducer, is taken from where it is.
        const bool is_pinned = inside && fs::exists(tree_.directory() / *inside);
        subject.text = is_pinned ? tree_.directory() / *inside : typed;
    }
    // Never the user's build tree, which CK_BUILD_DIR or the configuration may name.
    subject.build_dir = tree_.directory() / ("build-" + gpu::without_features(workspace::choose_gpu(*session_).target));
    return subject;
}

std::string Pin::localize(std::string_view text) const {
    return replace_all(text, tree_.directory().string(), repository_.directory().string());
}

} // namespace ckit::workflow
