// CK's padded tiles are read an element at a time: loads of one or two bytes follow each other, each lane going through
// 16 bytes of its own row. The first such load gathers all 16 into a Window, and the others take their bytes from it.
// A window is handed from one load to the next only where no instruction between them could make its bytes old.
#pragma once

#include "sim/access/gather.hpp"

namespace ckit::sim {

struct Window {
    static constexpr unsigned bytes = 16;

    const Instruction* kept_for = nullptr;
    std::uint64_t first = 0; ///< the address of lane 0's bytes
    Lanes distances;         ///< of each lane's from those
    std::array<Lanes, bytes / 4> dwords;

    /// Whether it has the `size` bytes at each offset, all of which must be below 2^31.
    CKIT_INLINE bool holds(std::uint64_t base, const Lanes& offsets, unsigned size) const {
        const std::uint64_t place = base + offsets[0] - first;
        if (place >= bytes || place % size != 0) {
            return false;
        }
        std::uint32_t differences = 0;
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            differences |= (offsets[lane] - distances[lane]) ^ offsets[0];
        }
        return differences == 0;
    }

    CKIT_INLINE void fill(std::uint64_t base, const Lanes& offsets) {
        first = base + offsets[0];
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            distances[lane] = offsets[lane] - offsets[0];
        }
        gather<bytes>(reinterpret_cast<const std::uint8_t*>(base), offsets, dwords.data());
    }

    /// `address` is lane 0's.
    CKIT_INLINE void take(std::uint64_t address, unsigned size, Lanes& __restrict to) const {
        const unsigned place = address - first;
        const Lanes& __restrict from = dwords[place / 4];
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            to[lane] = from[lane] >> (8 * (place % 4)) & (~0U >> (32 - 8 * size));
        }
    }
};

} // namespace ckit::sim
