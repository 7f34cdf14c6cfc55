#include "host/sync/mirror.hpp"

#include "host/sync/rsync.hpp"
#include "host/sync/working_tree.hpp"
#include "host_scripts.hpp"
#include "support/paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <set>
#include <utility>

namespace ckit::host {
namespace {

constexpr int refused = 45;

/// Both sides as they are now.
struct Survey {
    Manifest local;
    std::string local_text;
    std::string local_token; ///< a manifest's token is the hash of its text
    std::string cached_text; ///< the manifest of the last sync from here
    std::string cached_token;
    std::string token; ///< of the manifest that the host last got
    std::set<std::string> changed_there;
    Strings held_there; ///< only where the cached manifest is not the host's

    bool is_in_step() const { return token == local_token && changed_there.empty(); }
};

struct Plan {
    Strings offered; ///< may differ on the host
    Strings gone;
};

Plan make_plan(const Survey& survey) {
    Manifest there = parse_manifest(survey.token == survey.cached_token ? survey.cached_text : "");
    for (const std::string& path : survey.held_there) {
        there[path] = "unknown";
    }
    for (const std::string& path : survey.changed_there) {
        there[path] = "changed";
    }
    Plan plan;
    for (const auto& [path, stamp] : survey.local) {
        if (const auto twin = there.find(path); twin == there.end() || twin->second != stamp) {
            plan.offered.push_back(path);
        }
    }
    for (const auto& [path, stamp] : there) {
        if (!survey.local.contains(path)) {
            plan.gone.push_back(path);
        }
    }
    return plan;
}

bool has_become_folder(const std::string& path, const Manifest& local) {
    const auto next = local.lower_bound(path + "/");
    return next != local.end() && next->first.starts_with(path + "/");
}

class Mirror {
public:
    Mirror(ShellHost& host, Path root, Path tree, Edits edits)
        : host_(host), root_(std::move(root)), edits_(edits), report_{std::move(tree)},
          state_(report_.tree.string() + ".sync"),
          cache_(ckit::cache_directory() / "sync" / short_hash(host.name() + report_.tree.string())) {}

    SyncReport run() {
        if (take_survey().is_in_step()) {
            return report_;
        }
        const auto lease = host_.lock(state_ / "lock", [&] { host_.on_notice("waiting for another sync to finish"); });
        const Survey survey = take_survey();
        Plan plan = make_plan(survey);
        // A link must go before files are compared with what is below its name.
        if (std::ranges::any_of(plan.gone, [&](const auto& path) { return has_become_folder(path, survey.local); })) {
            commit({.gone = std::exchange(plan.gone, {})}, "partial");
        }
        if (!plan.offered.empty()) {
            host_.on_notice(fmt::format("syncing {} to {}", count_of(plan.offered.size(), "file"), host_.name()));
            stage_files(host_, root_, plan.offered, report_.tree, state_ / stage_);
        }
        commit(plan, survey.local_token);
        ckit::write_file(cache_, survey.local_text);
        return report_;
    }

private:
    Survey take_survey() {
        Survey survey;
        auto probe = std::async(std::launch::async, [&] {
            survey.cached_text = read_file_if_present(cache_).value_or("");
            survey.cached_token = short_hash(survey.cached_text);
            return call({scripts::sync + shell_join({"probe", report_.tree, survey.cached_token})});
        });
        survey.local = scan_working_tree(*local_host(host_.stop_token()), root_);
        survey.local_text = manifest_text(survey.local);
        survey.local_token = short_hash(survey.local_text);
        report_.files = survey.local.size();

        const std::string answer = probe.get().out;
        const auto entries = nul_entries(answer);
        const auto divider = std::ranges::find(entries, "");
        survey.token = entries.at(0);
        survey.changed_there = {entries.begin() + 1, divider};
        survey.held_there = {divider + 1, entries.end()};
        return survey;
    }

    void commit(const Plan& plan, const std::string& token) {
        std::string request;
        for (const std::string& path : plan.offered) {
            request += '+' + path + '\0';
        }
        for (const std::string& path : plan.gone) {
            request += '-' + path + '\0';
        }
        const Strings words{"commit", report_.tree, stage_, token, edits_ == Edits::replace ? "replace" : "refuse"};
        const Completion answer =
            call({.text = scripts::sync + shell_join(words), .input = request, .on_stop = OnStop::finish});

        const auto entries = nul_entries(answer.out);
        for (const std::string_view path : std::span(entries).subspan(1)) {
            report_.replaced.emplace_back(path.substr(2));
            report_.backup = state_ / "replaced" / stage_;
        }
        if (answer.status == refused) {
            throw refusal();
        }
        report_.sent += parse_integer(entries.at(0)).value_or(0);
        report_.deleted += plan.gone.size();
    }

    Completion call(const Script& script) {
        Completion completion = host_.call(script);
        if (!completion.ok() && completion.status != refused) {
            throw Error(Status::environment,
                        fmt::format("cannot sync to {}: {}", host_.name(), cut_middle(trim(completion.err), 2000)),
                        "check that the host has rsync, and room in " + report_.tree.string());
        }
        return completion;
    }

    Error refusal() const {
        return {Status::failed,
                fmt::format("not synced, because that would overwrite or delete {} edited on {}: {}",
                            count_of(report_.replaced.size(), "file"), host_.name(),
                            cut_middle(shell_join(report_.replaced), 1000)),
                fmt::format("fetch what you want to keep with `ckit remote download --on {0} FILE COPY`, then "
                            "replace the edits with `ckit remote sync --on {0} --force`, which keeps a copy",
                            host_.name())};
    }

    ShellHost& host_;
    Path root_;
    Edits edits_;
    SyncReport report_;
    Path state_;
    Path cache_;
    std::string stage_ = "stage." + random_serial(8);
};

} // namespace

SyncReport mirror_tree(ShellHost& host, const Path& local_root, const Path& tree, Edits edits) {
    return Mirror(host, local_root, tree, edits).run();
}

} // namespace ckit::host
