#include "port/rehearsal.hpp"

namespace ckit::port {

Rehearsal::Outcome Rehearsal::apply(const std::vector<Change>& changes) {
    Outcome outcome;
    for (const auto& change : changes) {
        const auto ours = tree_[change.path];
        auto result = change.after;
        if (ours != change.before && ours != change.after) {
            merged_files_.insert(change.path);
            if (const auto merged = merge(ours, change)) {
                result = *merged;
            } else {
                outcome.conflicts.push_back(change.path);
            }
        }
        from_source_.insert(change.after.id);
        outcome.changed = outcome.changed || result != ours;
        if (result.mode.empty()) {
            tree_.erase(change.path);
        } else {
            tree_[change.path] = result;
        }
    }
    return outcome;
}

std::optional<Entry> Rehearsal::merge(const Entry& ours, const Change& change) {
    if (!ours.is_blob() || !change.before.is_blob() || !change.after.is_blob()) {
        return std::nullopt;
    }
    const auto mode = change.before.mode == change.after.mode ? ours.mode : change.after.mode;
    if (ours.id == change.before.id || change.before.id == change.after.id) {
        return Entry{mode, ours.id == change.before.id ? change.after.id : ours.id};
    }

    const TemporaryFolder folder;
    const auto theirs = read_objects(*source_, {change.before.id, change.after.id});
    write_file(folder.path() / "base", theirs[0]);
    write_file(folder.path() / "theirs", theirs[1]);
    write_file(folder.path() / "ours",
               merged_.contains(ours.id)
                   ? merged_[ours.id]
                   : read_objects(from_source_.contains(ours.id) ? *source_ : *target_, {ours.id})[0]);
    auto result = host::Git(*local_, folder.path()).run({"merge-file", "--stdout", "ours", "base", "theirs"});
    if (!result.ok()) {
        return std::nullopt;
    }
    const std::string id(trim(target_->output({"hash-object", "--stdin"}, result.out)));
    merged_[id] = std::move(result.out);
    return Entry{mode, id};
}

} // namespace ckit::port
