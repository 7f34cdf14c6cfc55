#include "sim/check/findings.hpp"

#include "codeobj/code_object.hpp"
#include "report/finding.hpp"
#include "report/frames.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace ckit::sim::check {

struct Place::Source {
    std::string kernel;
    std::uint64_t address = 0;
    std::vector<report::Frame> chain;
    report::Frame own;
};

struct Findings::Entry {
    report::Finding finding;
    std::pair<std::uint64_t, std::uint64_t> first_seen; ///< the numbers of dispatch and workgroup
    bool changed = false;
};

namespace {

constexpr std::size_t finding_limit = 1000;
constexpr std::uint64_t line_search_bytes = 64;

constexpr std::array kind_names = {"out-of-bounds", "use-after-free", "lds-race",           "global-race",
                                   "missing-wait",  "uninitialized",  "barrier-divergence", "nan"};

/// The compiler gives no line to an instruction that it merged from several, so the one before stands in.
std::vector<report::Frame> chain_at(const codeobj::CodeObject& object, std::uint64_t address) {
    for (std::uint64_t back = 0; back <= std::min(address, line_search_bytes); back += 4) {
        std::vector<report::Frame> chain = object.frames_at(address - back);
        if (chain.empty() || report::own_frame(chain) != nullptr) {
            return chain;
        }
    }
    return {};
}

std::string name_of(const report::Frame& frame) {
    return fmt::format("{}:{}", frame.file.substr(frame.file.rfind('/') + 1), frame.line);
}

Place locate(const Launch& launch, std::uint64_t address) {
    Place::Source source{.kernel = codeobj::demangled(launch.kernel->symbol), .address = address};
    if (const codeobj::CodeObject* object = launch.program->object()) {
        source.chain = chain_at(*object, address);
    }
    Place place{.name = fmt::format("{:#x}", address)};
    if (const report::Frame* own = report::own_frame(source.chain)) {
        source.own = *own;
        place.name = name_of(*own);
    }
    place.identity = short_hash(launch.kernel->symbol) + source.own.file + place.name;
    place.in_syncthreads = std::ranges::any_of(
        source.chain, [](const report::Frame& frame) { return frame.function.starts_with("__syncthreads"); });
    place.source = std::make_shared<const Place::Source>(std::move(source));
    return place;
}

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

void describe(report::Finding& finding, const Sighting& sighting) {
    const Place::Source& source = *sighting.place.source;
    finding.kernel = source.kernel;
    finding.file = source.own.file;
    finding.line = source.own.line;
    finding.address = source.address;
    finding.chain = source.chain;
    finding.message = sighting.message;
    finding.advice = sighting.advice;
    if (sighting.other) {
        finding.other_file = sighting.other->source->own.file;
        finding.other_line = sighting.other->source->own.line;
        finding.other_chain = sighting.other->source->chain;
    }
}

} // namespace

std::string line_before_parting(const Place& first, const Place& second) {
    const std::span chain(first.source->chain);
    const auto file_and_line = [](const report::Frame& frame) { return std::tie(frame.file, frame.line); };
    const auto parting = std::ranges::mismatch(chain.rbegin(), chain.rend(), second.source->chain.rbegin(),
                                               second.source->chain.rend(), {}, file_and_line, file_and_line);
    const std::size_t shared = parting.in1 - chain.rbegin();
    const report::Frame* own = report::own_frame(chain.last(std::min(shared + 1, chain.size())));
    return own != nullptr ? name_of(*own) : first.name;
}

struct Findings::Parts {
    Write write;
    std::mutex mutex;
    const Dispatch* dispatch = nullptr;
    std::map<std::uint32_t, Place> places; ///< of this dispatch, by address
    std::map<std::string, Entry> entries;
};

Findings::Findings(Write write) : parts_(std::make_unique<Parts>(std::move(write))) {}
Findings::~Findings() = default;

void Findings::begin_dispatch(const Dispatch& dispatch) {
    const std::lock_guard lock(parts_->mutex);
    parts_->dispatch = &dispatch;
    parts_->places.clear();
}

Place Findings::place(const Facts& facts) {
    const std::lock_guard lock(parts_->mutex);
    const auto [place, is_new] = parts_->places.try_emplace(facts.address());
    if (is_new) {
        place->second = locate(parts_->dispatch->launch, facts.address());
    }
    return place->second;
}

Findings::Entry* Findings::add(Kind kind, const Sighting& sighting, const Workgroup& group) {
    const std::string key = key_of(kind, sighting);
    const std::lock_guard lock(parts_->mutex);
    if (parts_->entries.size() == finding_limit && !parts_->entries.contains(key)) {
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
