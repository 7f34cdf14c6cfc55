#include "debug/accesses.hpp"

#include "debug/parting.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::debug {
namespace {

bool is_reached(std::uint32_t place) {
    return place < WaveAccess::out_of_range;
}

std::vector<const WaveAccess*> stream_of(const WaveAccess& access, Accesses all) {
    std::vector<const WaveAccess*> stream;
    for (const WaveAccess& each : all) {
        if (each.wave == access.wave && each.buffer == access.buffer && each.is_store == access.is_store) {
            stream.push_back(&each);
        }
    }
    return stream;
}

/// Whether the wave's first accesses of this buffer are the same in both builds, in whatever order.
bool starts_right(const WaveAccess& access, Accesses good, Accesses bad) {
    const auto theirs = stream_of(access, good);
    const auto mine = stream_of(access, bad);
    std::map<decltype(access.places), int> balance;
    for (std::size_t at = 0; at < theirs.size() && mine.at(at)->position != access.position; ++at) {
        ++balance[theirs[at]->places];
        --balance[mine[at]->places];
        std::erase_if(balance, [](const auto& entry) { return entry.second == 0; });
        if (balance.empty()) {
            return true;
        }
    }
    return false;
}

std::string distance_text(std::int64_t bytes) {
    return fmt::format("{} {}", count_of(std::abs(bytes), "byte"), bytes > 0 ? "later" : "earlier");
}

} // namespace

const WaveAccess* access_of(Accesses accesses, const report::debug::Event& event, unsigned wave_size) {
    for (const WaveAccess& access : std::ranges::equal_range(accesses, event.position, {}, &WaveAccess::position)) {
        const std::uint32_t place = access.places.at(event.thread % wave_size);
        if (access.is_store == is_store(event) &&
            (event.action == Action::out_of_range
                 ? place == WaveAccess::out_of_range
                 : access.buffer == event.buffer && static_cast<std::uint32_t>(event.byte - place) < access.bytes)) {
            return &access;
        }
    }
    return nullptr;
}

const WaveAccess* counterpart_of(const WaveAccess& access, Accesses own, Accesses other) {
    const auto mine = stream_of(access, own);
    const auto theirs = stream_of(access, other);
    const std::size_t ordinal = std::ranges::find(mine, &access) - mine.begin();
    return ordinal < theirs.size() ? theirs[ordinal] : nullptr;
}

bool are_as_many(const WaveAccess& access, Accesses good, Accesses bad) {
    const auto count = [&](Accesses all) {
        std::set<std::uint64_t> positions;
        std::ranges::transform(stream_of(access, all), std::inserter(positions, positions.end()),
                               &WaveAccess::position);
        return positions.size();
    };
    return count(good) == count(bad);
}

std::optional<unsigned> other_lane(const WaveAccess& good, const WaveAccess& bad) {
    std::optional<unsigned> found;
    for (unsigned lane = 0; lane < good.places.size(); ++lane) {
        const auto [low, high] = std::minmax(good.places[lane], bad.places[lane]);
        if (is_reached(high) && (low != high || good.buffer != bad.buffer)) {
            return lane;
        }
        found = !found && is_reached(low) && high == WaveAccess::out_of_range ? lane : found;
    }
    return found;
}

Symptom symptom_of(const WaveAccess& good, Accesses all_good, const WaveAccess& bad, Accesses all_bad) {
    using enum WindowPart;
    if (good.buffer != bad.buffer) {
        return {"the access goes to another buffer", {pointer, view}};
    }
    const bool has_descriptors = good.has_descriptor && bad.has_descriptor;
    if (has_descriptors && good.base != bad.base) {
        return {"the tensor starts " + distance_text(std::int64_t{bad.base} - good.base), {pointer, view}};
    }
    if (has_descriptors && good.size != bad.size) {
        return {fmt::format("the tensor spans {} bytes, and {} in the good build: a length or a stride differs",
                            with_commas(bad.size), with_commas(good.size)),
                {view, padding}};
    }
    std::set<std::int64_t> distances;
    for (unsigned lane = 0; lane < good.places.size(); ++lane) {
        if (is_reached(good.places[lane]) && is_reached(bad.places[lane])) {
            distances.insert(std::int64_t{bad.places[lane]} - good.places[lane]);
        }
    }
    if (distances == std::set<std::int64_t>{0}) {
        return {"the addresses are the same, but other lanes are out of range", {padding, view, origin}};
    }
    const std::string how = distances.empty()       ? "no lane is in range in both builds"
                            : distances.size() == 1 ? "each lane's address is " + distance_text(*distances.begin())
                                                    : "the lanes' addresses are off by different amounts";
    if (starts_right(bad, all_good, all_bad)) {
        return {how + ", though the wave's first accesses there are right", {move, distribution, origin}};
    }
    if (bad.buffer == 0) { // a swizzle scatters what a wrong origin shifts
        return {how, {origin, move, view, pointer, distribution}};
    }
    return {how + ", even in the wave's first access there",
            distances.size() > 1 ? std::vector{view, distribution, origin} : std::vector{origin, move, pointer}};
}

} // namespace ckit::debug
