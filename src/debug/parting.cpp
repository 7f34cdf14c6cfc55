#include "debug/parting.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace ckit::debug {
namespace {

/// Whether the words that hold these bytes are nearly the same f32.
bool differ_in_last_bits(const Event& a, unsigned a_offset, const Event& b, unsigned b_offset) {
    std::int32_t first = 0;
    std::int32_t second = 0;
    std::memcpy(&first, &a.data[a_offset & ~3U], sizeof first);
    std::memcpy(&second, &b.data[b_offset & ~3U], sizeof second);
    return std::min(a.bytes, b.bytes) >= 4 && (first & 0x7f80'0000) != 0 &&
           std::abs(std::int64_t{first} - second) <= 64;
}

/// The stores of one build.
struct Stores {
    Stores(std::span<const Event> events, bool has_lds) {
        for (const Event& event : events) {
            if (is_store(event) && (has_lds || event.buffer != 0)) {
                all.push_back(&event);
                by_thread[{event.thread, event.buffer}].push_back(&event);
                for (unsigned offset = 0; offset < event.bytes; ++offset) {
                    by_place[place_of(event, offset)].push_back(&event);
                }
            }
        }
    }

    std::span<const Event* const> at(std::uint64_t place) const {
        const auto found = by_place.find(place);
        return found != by_place.end() ? found->second : std::span<const Event* const>();
    }

    std::span<const Event* const> of_thread(const Event& event) const {
        const auto found = by_thread.find({event.thread, event.buffer});
        return found != by_thread.end() ? found->second : std::span<const Event* const>();
    }

    std::vector<const Event*> all;
    std::unordered_map<std::uint64_t, std::vector<const Event*>> by_place;
    std::map<std::pair<unsigned, unsigned>, std::vector<const Event*>> by_thread;
};

/// The lists are in the order of their addresses, which is that of execution.
std::size_t ordinal_in(std::span<const Event* const> list, const Event& event) {
    return std::ranges::lower_bound(list, &event) - list.begin();
}

/// The other build's store to this byte. One build may sum in memory where the other sums in a register, so of global
/// stores that differ in number, each stands for the last. Atomic updates may come in any order.
const Event* counterpart(const Stores& own, const Stores& other, const Event& event, unsigned offset) {
    const auto mine = own.at(place_of(event, offset));
    const auto theirs = other.at(place_of(event, offset));
    const std::size_t ordinal = ordinal_in(mine, event);
    if (event.action == Action::atomic) {
        const auto same = std::ranges::find(theirs, event.value(), &Event::value);
        if (same != theirs.end()) {
            return *same;
        }
    } else if (event.buffer != 0 && mine.size() != theirs.size() && !theirs.empty()) {
        return ordinal + 1 == mine.size() ? theirs.back() : &event;
    }
    return ordinal < theirs.size() ? theirs[ordinal] : nullptr;
}

/// The good store that the thread makes in place of this one, if that is at another address.
const Event* same_store_elsewhere(const Stores& good, const Stores& bad, const Event& event, const Event* overwritten) {
    const auto theirs = good.of_thread(event);
    const std::size_t ordinal = ordinal_in(bad.of_thread(event), event);
    const bool is_same_thread = overwritten != nullptr && overwritten->thread == event.thread;
    if (ordinal < theirs.size() && theirs[ordinal]->byte != event.byte &&
        (!is_same_thread || theirs[ordinal]->value() == event.value())) {
        return theirs[ordinal];
    }
    return nullptr;
}

std::optional<Parting> first_other_store(const Stores& good, const Stores& bad, LastBits last_bits) {
    for (const Event* event : bad.all) {
        for (unsigned offset = 0; offset < event->bytes; ++offset) {
            const Event* other = counterpart(bad, good, *event, offset);
            const unsigned other_offset = other != nullptr ? event->byte + offset - other->byte : 0;
            if (other != nullptr &&
                (other->data[other_offset] == event->data[offset] ||
                 (last_bits == LastBits::ignored && differ_in_last_bits(*event, offset, *other, other_offset)))) {
                continue;
            }
            if (const Event* moved = same_store_elsewhere(good, bad, *event, other)) {
                return Parting{Parting::Kind::address, *moved, *event};
            }
            return other != nullptr ? Parting{Parting::Kind::value, *other, *event, other_offset, offset}
                                    : Parting{Parting::Kind::extra, std::nullopt, *event, 0, offset};
        }
    }
    return std::nullopt;
}

std::optional<Parting> first_missing_store(const Stores& good, const Stores& bad) {
    for (const Event* event : good.all) {
        if (counterpart(good, bad, *event, 0) != nullptr) {
            continue;
        }
        // Another execution of the good instruction that does have a counterpart shows the bad build's instruction.
        Parting parting{Parting::Kind::missing, *event};
        std::pair nearest(true, ~std::uint64_t{0}); // the thread's own come first
        for (const Event* sibling : good.all) {
            const std::pair distance(sibling->thread != event->thread,
                                     std::max(sibling->position, event->position) -
                                         std::min(sibling->position, event->position));
            const Event* other =
                sibling->site == event->site && distance < nearest ? counterpart(good, bad, *sibling, 0) : nullptr;
            if (other != nullptr && other != sibling) {
                parting.bad = *other;
                nearest = distance;
            }
        }
        return parting;
    }
    return std::nullopt;
}

/// One executed matrix instruction: the events of A's lanes, then of B's.
struct Product {
    std::span<const Event> lanes;
    std::array<std::size_t, 2> digests{};
};

std::map<unsigned, std::vector<Product>> products_by_wave(std::span<const Event> events, unsigned wave_size) {
    std::map<unsigned, std::vector<Product>> products;
    for (std::size_t at = 0; at + 2 * wave_size <= events.size(); ++at) {
        if (events[at].action == Action::operand_a && events[at].thread % wave_size == 0) {
            Product& product =
                products[events[at].thread / wave_size].emplace_back(Product{events.subspan(at, 2 * wave_size)});
            for (const Event& lane : product.lanes) {
                std::size_t& digest = product.digests[lane.action == Action::operand_a ? 0 : 1];
                digest = 31 * digest + std::hash<std::string_view>()(lane.value());
            }
        }
    }
    return products;
}

std::optional<Parting> first_other_product(const std::vector<Product>& good, const std::vector<Product>& bad) {
    std::set<std::array<std::size_t, 2>> in_good;
    std::set<std::array<std::size_t, 2>> in_bad;
    std::ranges::transform(good, std::inserter(in_good, in_good.end()), &Product::digests);
    std::ranges::transform(bad, std::inserter(in_bad, in_bad.end()), &Product::digests);
    const auto product =
        std::ranges::find_if(bad, [&](const Product& each) { return !in_good.contains(each.digests); });
    if (product == bad.end() || good.empty()) {
        return std::nullopt;
    }
    const auto unlikeness = [&](const Product& other) {
        const bool shares_operand = other.digests[0] == product->digests[0] || other.digests[1] == product->digests[1];
        return std::tuple(in_bad.contains(other.digests), !shares_operand,
                          std::abs((&other - good.data()) - (product - bad.begin())));
    };
    const Product& other = *std::ranges::min_element(good, {}, unlikeness);
    const auto [theirs, mine] = std::ranges::mismatch(other.lanes, product->lanes, {}, &Event::value, &Event::value);
    if (mine == product->lanes.end() || theirs->bytes != mine->bytes) { // another instruction, with other operands
        return std::nullopt;
    }
    const unsigned offset = std::ranges::mismatch(theirs->data, mine->data).in1 - theirs->data.begin();
    return Parting{Parting::Kind::value, *theirs, *mine, offset, offset};
}

std::vector<std::uint64_t> lds_reads(std::span<const Event> events) {
    std::vector<std::uint64_t> digests;
    for (const Event& event : events) {
        if (event.action == Action::lds_load) {
            digests.push_back(event.byte);
        }
    }
    return digests;
}

} // namespace

bool is_store(const Event& event) {
    return event.action == Action::store || event.action == Action::lds_store || event.action == Action::atomic;
}

std::uint64_t place_of(const Event& event, unsigned offset) {
    return std::uint64_t{event.buffer} << 40 | (event.byte + offset);
}

std::optional<Parting> find_parting(std::span<const Event> good, std::span<const Event> bad, unsigned wave_size,
                                    LastBits last_bits) {
    // Where every thread reads the same from LDS, its layout is free to differ.
    const bool has_lds = lds_reads(good) != lds_reads(bad);
    const Stores good_stores(good, has_lds);
    const Stores bad_stores(bad, has_lds);
    auto first = first_other_store(good_stores, bad_stores, last_bits);

    auto good_products = products_by_wave(good, wave_size);
    for (const auto& [wave, products] : products_by_wave(bad, wave_size)) {
        const auto parting = first_other_product(good_products[wave], products);
        if (parting && (!first || parting->bad->position < first->bad->position)) {
            first = parting;
        }
    }
    const auto missing = first_missing_store(good_stores, bad_stores);
    const bool is_earlier =
        missing && first && first->kind == Parting::Kind::value && missing->good->position < first->good->position;
    return !first || is_earlier ? missing : first;
}

} // namespace ckit::debug
