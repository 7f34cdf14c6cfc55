#include "sim/counters/global_tally.hpp"

#include <algorithm>

namespace ckit::sim {
namespace {

constexpr unsigned segment_bytes = 64;

/// How many different blocks of a power-of-two size the lanes' bytes lie in.
unsigned blocks_touched(const LanesOf<std::uint64_t>& addresses, LaneMask lanes, unsigned bytes, unsigned block_bytes) {
    const unsigned shift = std::countr_zero(block_bytes);
    std::array<std::uint64_t, 2 * lane_count> blocks; // NOLINT(*-member-init): read only below `count`
    unsigned count = 0;
    std::uint64_t highest = 0;
    const auto touch = [&](std::uint64_t block) {
        // Addresses mostly rise with the lane, or stay in the last block, which needs no search.
        const auto seen = std::span(blocks).first(count);
        if (block > highest || std::find(seen.rbegin(), seen.rend(), block) == seen.rend()) {
            blocks[count++] = block;
            highest = std::max(highest, block);
        }
    };
    for_each_lane(lanes, [&](unsigned lane) {
        touch(addresses[lane] >> shift);
        touch((addresses[lane] + bytes - 1) >> shift);
    });
    return count;
}

Footprint footprint_of(const LanesOf<std::uint64_t>& addresses, LaneMask lanes, unsigned bytes, unsigned line_bytes) {
    Footprint footprint{.bytes = std::uint64_t{bytes} * std::popcount(lanes),
                        .lines = blocks_touched(addresses, lanes, bytes, line_bytes),
                        .segments = blocks_touched(addresses, lanes, bytes, segment_bytes)};
    footprint.lines_needed = std::min(footprint.lines, (footprint.bytes + line_bytes - 1) / line_bytes);
    // The L1 cache takes 16 lanes a turn for accesses of up to a dword, and 4 for wider ones.
    const unsigned group_size = bytes <= 4 ? 16 : 4;
    for (LaneMask group = (LaneMask{1} << group_size) - 1; group != 0; group <<= group_size) {
        footprint.cache_accesses += blocks_touched(addresses, lanes & group, bytes, line_bytes);
    }
    return footprint;
}

} // namespace

void Footprint::add(const Footprint& more, std::uint64_t times) {
    bytes += times * more.bytes;
    lines += times * more.lines;
    lines_needed += times * more.lines_needed;
    segments += times * more.segments;
    cache_accesses += times * more.cache_accesses;
}

void GlobalTally::count(const Access& access) {
    if (access.lanes == 0) {
        return;
    }
    if (access.space == Space::global) {
        count_global(*access.addresses, access.lanes, access.bytes, 1);
        return;
    }
    // The hardware interleaves the lanes' scratch dword by dword, so a wide access is several of one dword.
    LanesOf<std::uint64_t> interleaved;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        interleaved[lane] = 4 * ((*access.addresses)[lane] / 4 * lane_count + lane);
    }
    count_global(interleaved, access.lanes, std::min(access.bytes, 4U), (access.bytes + 3) / 4);
    scratch_bytes += std::uint64_t{access.bytes} * std::popcount(access.lanes);
}

void GlobalTally::count_global(const LanesOf<std::uint64_t>& addresses, LaneMask lanes, unsigned bytes,
                               unsigned times) {
    const std::uint64_t origin = addresses[std::countr_zero(lanes)] & ~std::uint64_t{line_bytes_ - 1};
    std::uint64_t differences = 0;
    const auto compare = [&](unsigned lane) { differences |= (addresses[lane] - origin) ^ last_offsets_[lane]; };
    if (lanes == all_lanes) {
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            compare(lane);
        }
    } else {
        for_each_lane(lanes, compare);
    }
    if (differences != 0 || lanes != last_lanes_ || bytes != last_bytes_) {
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            last_offsets_[lane] = addresses[lane] - origin;
        }
        last_lanes_ = lanes;
        last_bytes_ = bytes;
        last_footprint_ = footprint_of(addresses, lanes, bytes, line_bytes_);
    }
    total.add(last_footprint_, times);
}

void GlobalTally::add(const GlobalTally& other) {
    total.add(other.total);
    scratch_bytes += other.scratch_bytes;
}

} // namespace ckit::sim
