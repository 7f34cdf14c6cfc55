#include "sim/check/flags.hpp"

#include <algorithm>

namespace ckit::sim::check {

void Flags::release(std::uint32_t workgroup, std::span<const Key> keys, const Release& release, bool replaces) {
    const std::lock_guard lock(mutex_);
    Member& member = members_[workgroup];
    for (const Key key : keys) {
        Flag& flag = flags_.try_emplace(key, Flag{key}).first->second;
        const auto is_last = [&](const Release* old) { return old->flag == &flag && old->wave == release.wave; };
        const auto last = std::find_if(member.releases.rbegin(), member.releases.rend(), is_last);
        Release* stored = nullptr;
        std::size_t place = flag.releases.size();
        if (last != member.releases.rend() && (replaces || (*last)->tick == release.tick)) {
            stored = *last;
            place = stored->place;
        } else {
            stored = member.releases.emplace_back(&releases_.emplace_back());
            flag.releases.push_back(stored);
        }
        *stored = release;
        stored->workgroup = workgroup;
        stored->flag = &flag;
        stored->place = place;
        stored->heard_count = member.heard.size();
    }
}

std::vector<Heard> Flags::read(std::uint32_t workgroup, std::span<const Key> keys) {
    constexpr std::size_t remembered = 128; // a wave that polls reads the same flags again and again
    std::vector<Heard> found;
    const std::lock_guard lock(mutex_);
    for (const Key key : keys) {
        if (const auto flag = flags_.find(key); flag != flags_.end()) {
            const Heard heard = found.emplace_back(&flag->second, flag->second.releases.size());
            std::vector<Heard>& list = members_[workgroup].heard;
            if (std::none_of(list.rbegin(),
                             list.rbegin() + static_cast<std::ptrdiff_t>(std::min(list.size(), remembered)),
                             [&](const Heard& old) { return old.flag == heard.flag && old.count == heard.count; })) {
                list.push_back(heard);
            }
        }
    }
    return found;
}

Flags::Reach Flags::reach_of(const Release& release, const Question& question) {
    const Stamp access = question.access;
    if (!release.covers(access)) {
        return Reach::no;
    }
    const auto is_access = [&](const Release::Store& store) {
        return store.site == access.site() && store.tick == access.tick() && store.tick != last_tick;
    };
    const Tick written_back = std::max(release.written_back[access.wave()],
                                       release.is_own(access) ? release.written_back[release.wave] : Tick{0});
    if (question.needs_write_back) {
        return is_before(access.tick(), written_back) ? Reach::yes : Reach::unpublished;
    }
    const bool is_unfinished = access.wave() == release.wave && std::ranges::any_of(release.unfinished, is_access) &&
                               !is_before(access.tick(), written_back);
    return question.needs_wait && is_unfinished ? Reach::unpublished : Reach::yes;
}

Flags::Answer Flags::ask(const Question& question, std::size_t& budget) {
    const std::lock_guard lock(mutex_);
    const auto member = members_.find(question.access.workgroup());
    if (member == members_.end()) {
        return {};
    }
    Answer best;
    Reach possible = Reach::no;
    for (const Release* release : member->second.releases) {
        const Reach reach = reach_of(*release, question);
        possible = std::max(possible, reach);
        if (reach > best.reach && release->place < question.count_heard(release->flag)) {
            best = {reach, release->info, release->flag};
        }
    }
    return best.reach == possible ? best : search(question, best, budget);
}

// Breadth first, from the flags that were read to those that their writers had read.
Flags::Answer Flags::search(const Question& question, Answer best, std::size_t& budget) {
    struct Step {
        Heard heard;
        const Flag* start;
    };
    std::deque<Step> steps;
    for (const Flag* flag : question.heard.last(std::min(question.heard.size(), budget))) {
        steps.push_back({{flag, question.count_heard(flag)}, flag});
        --budget;
    }
    std::unordered_map<const Flag*, std::size_t> releases_done;
    std::unordered_map<std::uint32_t, std::size_t> heard_done;
    for (; !steps.empty() && budget > 0 && best.reach != Reach::yes; steps.pop_front()) {
        const auto [heard, start] = steps.front();
        for (std::size_t& at = releases_done[heard.flag]; at < heard.count && budget > 0; ++at) {
            const Release& release = *heard.flag->releases[at];
            --budget;
            if (release.workgroup == question.access.workgroup()) {
                const Reach reach = reach_of(release, question);
                best = reach > best.reach ? Answer{reach, release.info, start} : best;
            }
            const std::vector<Heard>& list = members_[release.workgroup].heard;
            for (std::size_t& next = heard_done[release.workgroup]; next < release.heard_count && budget > 0; ++next) {
                steps.push_back({list[next], start});
                --budget;
            }
        }
    }
    return budget == 0 && best.reach == Reach::no && !question.heard.empty() ? Answer{Reach::yes} : best;
}

} // namespace ckit::sim::check
