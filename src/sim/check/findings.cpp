#include "sim/check/findings.hpp"

#include "report/finding.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace ckit::sim::check {

struct Findings::Entry {
    report::Finding finding;
    std::pair<std::uint64_t, std::uint64_t> first_seen; ///< the numbers of dispatch and workgroup
    bool changed = false;
};

namespace {

constexpr std::size_t finding_limit = 1000;

constexpr std::array kind_names = {"out-of-bounds", "use-after-free", "lds-race",           "global-race",
                                   "missing-wait",  "uninitialized",  "barrier-divergence", "nan",
                                   "hazard",        "missing-fence",  report::note_kind};

/// A race is one finding whichever side comes first, and a value is one finding wherever it goes.
std::string key_of(Kind kind, const Sighting& sighting) {
    const std::string& own = sighting.place.identity;
    const std::string other = sighting.other ? sighting.other->identity : "";
    const std::string name = kind_names.at(static_cast<std::size_t>(kind));
    if (kind == Kind::nan || kind == Kind::uninitialized) {
        return name + (kind == Kind::nan ? own : other);
    }
    return name + std::min(own, other) + std::max(own, other);
}

std::string note_on_line(const Place& place) {
    const std::string& text = place.source->instruction;
    return place.has_borrowed_line ? fmt::format("; the compiler merged or moved the {}, so {} is only near it",
                                                 text.substr(0, text.find(' ')), place.name)
                                   : "";
}

void describe(report::Finding& finding, const Sighting& sighting) {
    const Place& place = sighting.place;
    finding.kernel = place.source->kernel;
    finding.file = place.source->own.file;
    finding.line = place.source->own.line;
    finding.chain = place.source->chain;
    finding.address = place.address;
    finding.instruction = place.source->instruction;
    finding.asm_position = place.position;
    finding.message = sighting.message + note_on_line(place);
    finding.advice = sighting.advice;
    if (const std::optional<Place>& other = sighting.other) {
        finding.message += other->address != place.address ? note_on_line(*other) : "";
        finding.other_file = other->source->own.file;
        finding.other_line = other->source->own.line;
        finding.other_chain = other->source->chain;
        finding.other_address = other->address;
        finding.other_instruction = other->source->instruction;
        finding.other_asm_position = other->position;
    }
}

} // namespace

struct Findings::Parts {
    Write write;
    std::mutex mutex;
    Places places;
    std::size_t note_count = 0;
    std::map<std::string, Entry> entries;
};

Findings::Findings(Write write) : parts_(std::make_unique<Parts>(std::move(write))) {}
Findings::~Findings() = default;

Places& Findings::places() {
    return parts_->places;
}

Findings::Entry* Findings::add(Kind kind, const Sighting& sighting, const Workgroup& group) {
    const std::string key = key_of(kind, sighting);
    const std::lock_guard lock(parts_->mutex);
    const bool is_note = kind == Kind::note; // notes must not use up the room of findings
    if ((is_note ? parts_->note_count : parts_->entries.size() - parts_->note_count) == finding_limit &&
        !parts_->entries.contains(key)) {
        return nullptr;
    }
    const auto [stored, is_new] = parts_->entries.try_emplace(key);
    Entry& entry = stored->second;
    report::Finding& finding = entry.finding;

    // The lowest workgroup gives the example, so that the report does not depend on the threads' timing.
    const std::pair seen(group.dispatch->number, group.number);
    if (is_new || seen < entry.first_seen) {
        entry.first_seen = seen;
        finding.workgroup = group.id;
        describe(finding, sighting);
    }
    if (is_new) {
        finding.kind = kind_names.at(static_cast<std::size_t>(kind));
        finding.id = fmt::format("{}-{}", getpid(), parts_->entries.size());
        parts_->note_count += is_note ? 1 : 0;
        finding.withdrawn = kind == Kind::nan;
        parts_->write(finding);
    } else {
        ++finding.count;
        entry.changed = true;
    }
    return &entry;
}

void Findings::count(Entry& entry, std::uint64_t times) {
    const std::lock_guard lock(parts_->mutex);
    entry.finding.count += times;
    entry.changed = true;
}

void Findings::set_withdrawn(Entry& entry, bool withdrawn) {
    const std::lock_guard lock(parts_->mutex);
    entry.changed |= entry.finding.withdrawn != withdrawn;
    entry.finding.withdrawn = withdrawn;
}

void Findings::flush() {
    const std::lock_guard lock(parts_->mutex);
    for (auto& [key, entry] : parts_->entries) {
        if (entry.changed) {
            parts_->write(entry.finding);
            entry.changed = false;
        }
    }
}

void Reporter::finish() {
    for (const auto& [key, seen] : seen_) {
        if (seen.entry != nullptr && seen.repeats > 0) {
            findings_.count(*seen.entry, seen.repeats);
        }
    }
    seen_.clear();
}

} // namespace ckit::sim::check
