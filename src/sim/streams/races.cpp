#include "sim/streams/races.hpp"

namespace ckit::sim {
namespace {

constexpr std::size_t most_races_of_a_command = 16;

bool is_plain(Use use) {
    return use == Use::read || use == Use::write;
}

bool conflict(Use a, Use b) {
    return a != Use::poll && b != Use::poll && (is_plain(a) || is_plain(b)) && (changes_memory(a) || changes_memory(b));
}

/// Whether all that conflicts with `old` conflicts with `next` too.
bool supersedes(Use next, Use old) {
    return next == old || (next == Use::write && old != Use::poll);
}

void note(std::vector<Race>& races, Race race) {
    const auto same = [&](const Race& known) {
        return known.earlier.actor == race.earlier.actor && known.earlier.instruction == race.earlier.instruction &&
               known.later.instruction == race.later.instruction;
    };
    const auto known = std::ranges::find_if(races, same);
    if (known != races.end()) {
        known->address = std::min(known->address, race.address);
    } else if (races.size() < most_races_of_a_command) {
        races.push_back(std::move(race));
    }
}

} // namespace

bool Races::is_before(const Actor& earlier, const Actor& later) const {
    const Command& first = earlier.command;
    return &earlier == &later || !in_flight(first) || later.command.after.has(first.stream, first.number);
}

// A command that polls what another wrote may have waited for it.
// Which of its accesses came after the wait is not kept, so the two count as ordered.
void Races::follow_hand_offs(const Actor& actor, Footprint& footprint) {
    for (const auto& [key, bytes] : footprint.pages()) {
        const auto page = pages_.find(Footprint::page_of(key));
        if (page == pages_.end()) {
            continue;
        }
        const Use use = Footprint::use_of(key);
        std::vector<std::shared_ptr<const Actor>> partners;
        for (const Entry& entry : page->second) {
            const bool meet =
                use == Use::poll ? changes_memory(entry.use) : entry.use == Use::poll && changes_memory(use);
            if (meet && !is_before(*entry.actor, actor) && bytes.first_in_common(entry.bytes)) {
                partners.push_back(entry.actor);
            }
        }
        for (const auto& partner : partners) {
            retire_up_to(partner->command);
        }
    }
}

std::vector<Race> Races::add(const std::shared_ptr<const Actor>& actor, Footprint& footprint) {
    if (!pages_.empty()) {
        follow_hand_offs(*actor, footprint);
    }
    in_flight_.add(actor->command.stream, actor->command.number);

    std::vector<Race> races;
    for (auto& [key, bytes] : footprint.pages()) {
        const std::uint64_t page = Footprint::page_of(key);
        const Use use = Footprint::use_of(key);
        const auto race_with = [&](const std::shared_ptr<const Actor>& other, Use other_use, const PageBytes& others) {
            if (const auto offset = bytes.first_in_common(others)) {
                note(races, {{other, other_use, others.instruction_at(*offset)},
                             {actor, use, bytes.instruction_at(*offset)},
                             page + *offset});
            }
        };
        if (const auto after = allocated_.upper_bound(page); after != allocated_.begin()) {
            const auto& [start, allocation] = *std::prev(after);
            if (page - start < allocation.bytes && !is_before(*allocation.actor, *actor)) {
                race_with(allocation.actor, Use::write, {});
            }
        }

        std::pmr::vector<Entry>& entries = pages_[page];
        std::erase_if(entries, [&](Entry& entry) {
            if (!is_before(*entry.actor, *actor)) {
                if (conflict(entry.use, use)) {
                    race_with(entry.actor, entry.use, entry.bytes);
                }
                return false;
            }
            return !in_flight(entry.actor->command) || (supersedes(use, entry.use) && entry.bytes.subtract(bytes));
        });
        entries.push_back({actor, use, std::move(bytes)});
        ++entries_;
    }
    return races;
}

void Races::allocate(const std::shared_ptr<const Actor>& actor, std::uint64_t address, std::uint64_t bytes) {
    in_flight_.add(actor->command.stream, actor->command.number);
    allocated_[address] = {actor, bytes};
}

std::vector<Race> Races::free(const std::shared_ptr<const Actor>& actor, std::uint64_t address, std::uint64_t bytes) {
    std::vector<Race> races;
    for (auto page = pages_.lower_bound(address); page != pages_.end() && page->first < address + bytes; ++page) {
        for (const Entry& entry : page->second) {
            if (const auto offset = entry.bytes.first_in_common({}); offset && !is_before(*entry.actor, *actor)) {
                note(races, {{entry.actor, entry.use, entry.bytes.instruction_at(*offset)},
                             {actor, Use::write},
                             page->first + *offset});
            }
        }
    }
    forget(address, bytes);
    return races;
}

void Races::forget(std::uint64_t address, std::uint64_t bytes) {
    pages_.erase(pages_.lower_bound(address), pages_.lower_bound(address + bytes));
    allocated_.erase(address);
}

void Races::retire(const Clock& commands) {
    retired_.add(commands);
    in_flight_.subtract(retired_);
    if (in_flight_.empty() || entries_ > next_sweep_) {
        drop_retired();
    }
}

void Races::retire_up_to(const Command& last) {
    Clock commands = last.after;
    commands.add(last.stream, last.number);
    retire(commands);
}

void Races::drop_retired() {
    entries_ = 0;
    for (auto page = pages_.begin(); page != pages_.end();) {
        std::erase_if(page->second, [&](const Entry& entry) { return !in_flight(entry.actor->command); });
        entries_ += page->second.size();
        page = page->second.empty() ? pages_.erase(page) : std::next(page);
    }
    std::erase_if(allocated_, [&](const auto& entry) { return !in_flight(entry.second.actor->command); });
    next_sweep_ = 2 * entries_;
}

std::optional<Touch> Races::use_in_flight(std::uint64_t address) const {
    const auto page = pages_.find(address / page_bytes * page_bytes);
    if (page == pages_.end()) {
        return std::nullopt;
    }
    const unsigned offset = address % page_bytes;
    std::optional<Touch> found;
    for (const Entry& entry : page->second) {
        if (entry.use <= Use::atomic && in_flight(entry.actor->command) && entry.bytes.has(offset) &&
            (!found || changes_memory(entry.use))) {
            found = {entry.actor, entry.use, entry.bytes.instruction_at(offset)};
        }
    }
    return found;
}

} // namespace ckit::sim
