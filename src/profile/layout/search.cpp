#include "profile/layout/search.hpp"

#include "profile/layout/layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace ckit::profile {
namespace {

constexpr unsigned widest_bank_row = 256; // bytes; moving data by more changes no bank
constexpr unsigned longest_padded_row = 8192;
constexpr std::size_t most_replayed_patterns = 4096;

bool is_active(const report::LdsPattern& pattern, unsigned lane) {
    return (pattern.active >> lane & 1) != 0;
}

gpu::LdsCost cost_of(const LdsSite& site, const report::LdsPattern& pattern) {
    return gpu::lds_cost(site.rule, pattern.addresses, pattern.active);
}

struct Tile {
    std::uint32_t first = UINT32_MAX;
    std::uint32_t end = 0;
    std::vector<const LdsSite*> sites;
    std::set<Location> lines;

    void absorb(const Tile& other) {
        first = std::min(first, other.first);
        end = std::max(end, other.end);
        sites.insert(sites.end(), other.sites.begin(), other.sites.end());
        lines.insert(other.lines.begin(), other.lines.end());
    }
};

Tile range_of(const LdsSite& site) {
    Tile tile{.sites = {&site}, .lines = {site.location}};
    for (const report::LdsPattern& pattern : site.patterns) {
        for (unsigned lane = 0; lane < gpu::wave_size; ++lane) {
            if (is_active(pattern, lane)) {
                tile.first = std::min(tile.first, pattern.addresses[lane]);
                tile.end = std::max(tile.end, pattern.addresses[lane] + site.rule.alignment());
            }
        }
    }
    return tile;
}

template <typename Belongs>
std::vector<Tile> join_neighbours(const std::vector<Tile>& tiles, Belongs belongs) {
    std::vector<Tile> joined;
    for (const Tile& tile : tiles) {
        if (joined.empty() || !belongs(joined.back(), tile)) {
            joined.emplace_back();
        }
        joined.back().absorb(tile);
    }
    return joined;
}

std::vector<Tile> find_tiles(const std::vector<LdsSite>& sites) {
    std::vector<Tile> ranges;
    for (const LdsSite& site : sites) {
        if (Tile range = range_of(site); range.end != 0) {
            ranges.push_back(std::move(range));
        }
    }
    std::ranges::stable_sort(ranges, {}, &Tile::first);
    const auto overlapping = [](const Tile& left, const Tile& right) { return right.first < left.end; };
    // An unrolled loop walks over one tile with a separate instruction for each part.
    const auto from_same_lines = [](const Tile& left, const Tile& right) {
        return left.lines == right.lines && !left.lines.begin()->file.empty();
    };
    return join_neighbours(join_neighbours(ranges, overlapping), from_same_lines);
}

/// Swizzles come first, and simple ones before others, because the first of equal layouts wins.
std::vector<Layout> candidates(unsigned tile_bytes, unsigned vector_bytes) {
    const unsigned unit = std::max(vector_bytes, 4U);
    const unsigned row_bits = std::countr_zero(widest_bank_row);
    std::vector<Layout> layouts;
    for (unsigned bits = 1; bits < row_bits; ++bits) {
        for (unsigned low = std::countr_zero(unit); low + bits <= row_bits; ++low) {
            for (unsigned key = low + bits; 1U << key < tile_bytes; ++key) {
                layouts.emplace_back(Swizzle{low, bits, key});
            }
        }
    }
    for (unsigned row = 2 * unit; row < tile_bytes && row <= longest_padded_row; row += unit) {
        if (tile_bytes % row == 0 || std::has_single_bit(row)) {
            for (unsigned pad = unit; pad <= std::min(row, widest_bank_row / 2); pad *= 2) {
                layouts.emplace_back(Padding{row, pad});
            }
        }
    }
    return layouts;
}

/// The accesses to one tile, ready to be replayed under other layouts.
class Replay {
public:
    explicit Replay(const Tile& tile) {
        for (const LdsSite* site : tile.sites) {
            vector_bytes = std::max(vector_bytes, site->rule.alignment());
            element_bytes = std::min(element_bytes, site->rule.alignment());
            for (const report::LdsPattern& pattern : site->patterns) {
                accesses_.push_back({site, &pattern, cost_of(*site, pattern)});
            }
        }
        first = tile.first / vector_bytes * vector_bytes;
        bytes = (tile.end - first + vector_bytes - 1) / vector_bytes * vector_bytes;
        // With the worst first, a poor layout is given up early.
        std::ranges::stable_sort(accesses_, std::greater(),
                                 [](const Access& each) { return each.cost.conflicts * each.pattern->count; });
    }

    bool aligned() const {
        return std::ranges::none_of(accesses_, [](const Access& each) { return each.cost.misaligned; });
    }

    /// Keeps every n-th access, so that a search takes about the same time however many there are.
    Replay thinned() const {
        Replay sample = *this;
        const std::size_t step = accesses_.size() / most_replayed_patterns + 1;
        std::erase_if(sample.accesses_, [step, place = 0UL](const Access&) mutable { return place++ % step != 0; });
        return sample;
    }

    std::uint64_t conflicts_now() const { return conflicts(Swizzle{}); }

    /// Stops counting above `enough`.
    std::uint64_t conflicts(const Layout& layout, std::uint64_t enough = UINT64_MAX) const {
        std::uint64_t sum = 0;
        for (auto access = accesses_.begin(); access != accesses_.end() && sum <= enough; ++access) {
            auto addresses = access->pattern->addresses;
            std::visit([&](const auto& each) { move_addresses(each, addresses); }, layout);
            sum += access->pattern->count *
                   gpu::lds_cost(access->site->rule, addresses, access->pattern->active).conflicts;
        }
        return sum;
    }

    /// The dwords of an aligned vector all have the conflicts of its first.
    std::uint64_t conflicts_if_split(const Layout& layout) const {
        std::uint64_t sum = 0;
        for (const auto& [site, pattern, cost] : accesses_) {
            auto addresses = pattern->addresses;
            std::visit([&](const auto& each) { move_addresses(each, addresses); }, layout);
            const unsigned dwords = site->dword_rule ? std::max(site->rule.access.bytes / 4, 1U) : 1;
            const gpu::LdsRule& rule = dwords > 1 ? *site->dword_rule : site->rule;
            sum += pattern->count * dwords * gpu::lds_cost(rule, addresses, pattern->active).conflicts;
        }
        return sum;
    }

    unsigned first = 0;
    unsigned bytes = 0;
    unsigned vector_bytes = 1;
    unsigned element_bytes = UINT32_MAX;

private:
    struct Access {
        const LdsSite* site;
        const report::LdsPattern* pattern;
        gpu::LdsCost cost;
    };

    void move_addresses(const auto& layout, std::array<std::uint32_t, gpu::wave_size>& addresses) const {
        for (std::uint32_t& address : addresses) {
            address = first + layout.place(address - first);
        }
    }

    std::vector<Access> accesses_;
};

unsigned bytes_needed(const Layout& layout, unsigned tile_bytes) {
    return std::visit([&](const auto& each) { return each.bytes_needed(tile_bytes); }, layout);
}

/// The fewest conflicts, then the least LDS. Nothing where no layout beats the present one.
std::optional<Layout> best_layout(const Replay& replay, unsigned spare_bytes) {
    std::optional<Layout> best;
    std::pair best_score{replay.conflicts_now(), 0U};
    for (const Layout& layout : candidates(replay.bytes, replay.vector_bytes)) {
        const unsigned extra = bytes_needed(layout, replay.bytes) - replay.bytes;
        if (extra > spare_bytes || std::pair{std::uint64_t{0}, extra} >= best_score) {
            continue;
        }
        if (const std::pair score{replay.conflicts(layout, best_score.first), extra}; score < best_score) {
            best = layout;
            best_score = score;
        }
    }
    return best;
}

/// In a packed or padded tile, each bit of a lane's number moves its address by a fixed distance. A swizzle breaks
/// that.
bool is_strided(const report::LdsPattern& pattern) {
    const unsigned lanes = std::countr_one(pattern.active);
    const auto& addresses = pattern.addresses;
    for (unsigned lane = 1; lane < lanes; ++lane) {
        const unsigned top = std::bit_floor(lane);
        if (addresses[lane] - addresses[lane - top] != addresses[top] - addresses[0]) {
            return false;
        }
    }
    return true;
}

/// Whether the line with the most conflicts uses nearly all of its range, but for gaps. Other lines may use the same
/// bytes for something else, as a GEMM's epilogue does.
bool is_padded(const Tile& tile) {
    const Location& line = (*std::ranges::max_element(tile.sites, {}, &LdsSite::conflicts))->location;
    std::vector<bool> used(tile.end);
    for (const LdsSite* site : tile.sites) {
        for (const report::LdsPattern& pattern : site->patterns) {
            for (unsigned lane = 0; site->location == line && lane < gpu::wave_size; ++lane) {
                if (is_active(pattern, lane)) {
                    std::fill_n(used.begin() + pattern.addresses[lane], site->rule.alignment(), true);
                }
            }
        }
    }
    const auto range = std::find(used.rbegin(), used.rend(), true).base() - std::ranges::find(used, true);
    const auto bytes = std::ranges::count(used, true);
    return bytes < range && 3 * bytes >= 2 * range;
}

FoundLayout advise(const Tile& tile, const Replay& replay, const Layout& layout) {
    double counted = 0;
    for (const LdsSite* site : tile.sites) {
        counted += site->conflicts;
    }
    const auto scaled_up = [&, now = replay.conflicts_now()](std::uint64_t replayed) {
        return static_cast<std::uint64_t>(std::round(counted * replayed / now));
    };
    const bool may_be_packed = !is_padded(tile) && std::ranges::all_of(tile.sites, [](const LdsSite* site) {
        return std::ranges::all_of(site->patterns, is_strided);
    });
    Strings lines;
    for (const Location& line : tile.lines) {
        if (!line.file.empty()) {
            lines.push_back(to_string(line));
        }
    }
    return {{.kind = std::holds_alternative<Swizzle>(layout) ? "xor" : "padding",
             .lines = lines,
             .first_byte = replay.first,
             .element_bytes = replay.element_bytes,
             .vector_bytes = replay.vector_bytes,
             .bytes_before = replay.bytes,
             .bytes_after = bytes_needed(layout, replay.bytes),
             .conflicts_before = static_cast<std::uint64_t>(counted),
             .conflicts_after = scaled_up(replay.conflicts(layout)),
             .formula = formula(layout, replay.element_bytes),
             .descriptor = may_be_packed ? descriptor(layout, replay.vector_bytes) : ""},
            scaled_up(replay.conflicts_if_split(layout))};
}

} // namespace

std::vector<FoundLayout> search_layouts(const std::vector<LdsSite>& sites, unsigned spare_bytes) {
    std::vector<FoundLayout> found;
    for (const Tile& tile : find_tiles(sites)) {
        const Replay replay(tile);
        const auto layout = replay.aligned() ? best_layout(replay.thinned(), spare_bytes) : std::nullopt;
        if (!layout) {
            continue;
        }
        // Random addresses, as of a histogram, gain a little by chance under some layout.
        constexpr double worth_a_change = 0.9;
        if (FoundLayout advice = advise(tile, replay, *layout);
            advice.conflicts_after <= worth_a_change * advice.conflicts_before) {
            spare_bytes -= advice.bytes_after - advice.bytes_before;
            found.push_back(std::move(advice));
        }
    }
    std::ranges::stable_sort(found, std::greater(),
                             [](const LayoutAdvice& each) { return each.conflicts_before - each.conflicts_after; });
    return found;
}

std::optional<BankMap> worst_access(const std::vector<LdsSite>& sites) {
    const auto site = std::ranges::max_element(sites, {}, &LdsSite::conflicts);
    if (site == sites.end() || site->conflicts == 0 || site->patterns.empty()) {
        return std::nullopt;
    }
    const auto conflicts_of = [&](const report::LdsPattern& each) { return cost_of(*site, each).conflicts; };
    const report::LdsPattern& pattern = *std::ranges::max_element(site->patterns, {}, conflicts_of);
    BankMap map{site->location,   site->instruction,     site->rule.access.bytes,
                site->rule.banks, conflicts_of(pattern), std::string(gpu::to_string(site->rule.evidence))};
    map.addresses.assign(pattern.addresses.begin(), pattern.addresses.end());
    for (const gpu::LaneMask group : site->rule.groups) {
        std::vector<unsigned> lanes;
        for (gpu::LaneMask rest = group & pattern.active; rest != 0; rest &= rest - 1) {
            lanes.push_back(std::countr_zero(rest));
        }
        if (!lanes.empty()) {
            map.groups.push_back(std::move(lanes));
        }
    }
    return map;
}

} // namespace ckit::profile
