// Loads and stores whose lanes are all in one allocation. Memory has a lane's dwords side by side and registers have
// them 64 apart, so a wide access is a transposition, done here for eight lanes at a time.
#include "sim/access/transfer.hpp"

#include <algorithm>

namespace ckit::sim {
namespace {

using Four = std::uint32_t __attribute__((vector_size(16)));
using Eight = std::uint32_t __attribute__((vector_size(32)));

template <unsigned bytes>
using Unsigned =
    std::conditional_t<bytes == 1, std::uint8_t, std::conditional_t<bytes == 2, std::uint16_t, std::uint32_t>>;

template <typename T, unsigned bytes = sizeof(T)>
CKIT_INLINE T read_bytes(const void* from) {
    T value{};
    std::memcpy(&value, from, bytes);
    return value;
}

/// Transposes the 4 × 4 dwords in each half of the rows.
CKIT_INLINE void transpose(Eight (&rows)[4]) {
    const Eight low01 = __builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
    const Eight low23 = __builtin_shufflevector(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
    const Eight high01 = __builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
    const Eight high23 = __builtin_shufflevector(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
    rows[0] = __builtin_shufflevector(low01, low23, 0, 1, 8, 9, 4, 5, 12, 13);
    rows[1] = __builtin_shufflevector(low01, low23, 2, 3, 10, 11, 6, 7, 14, 15);
    rows[2] = __builtin_shufflevector(high01, high23, 0, 1, 8, 9, 4, 5, 12, 13);
    rows[3] = __builtin_shufflevector(high01, high23, 2, 3, 10, 11, 6, 7, 14, 15);
}

// The offsets may be in a register that is loaded: each lane's is read before its data is written.
template <unsigned bytes>
CKIT_INLINE void gather(const std::uint8_t* base, const Lanes& offsets, Lanes* to) {
    if constexpr (bytes <= 4) {
        // Gathered into a vector of the narrow type, which the CPU fills straight from memory.
        using Narrow [[gnu::vector_size(8 * bytes)]] = Unsigned<bytes>;
        for (unsigned lane = 0; lane < lane_count; lane += 8) {
            const auto at = [&](unsigned next) { return read_bytes<Unsigned<bytes>>(base + offsets[lane + next]); };
            const Narrow values{at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)};
            reinterpret_cast<Eight&>((*to)[lane]) = __builtin_convertvector(values, Eight);
        }
    } else {
        for (unsigned lane = 0; lane < lane_count; lane += 8) {
            Eight rows[4];
            for (unsigned row = 0; row < 4; ++row) {
                const auto low = read_bytes<Four, bytes>(base + offsets[lane + row]);
                const auto high = read_bytes<Four, bytes>(base + offsets[lane + row + 4]);
                rows[row] = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
            }
            transpose(rows);
            for (unsigned dword = 0; dword < bytes / 4; ++dword) {
                std::memcpy(&to[dword][lane], &rows[dword], sizeof(Eight));
            }
        }
    }
}

template <unsigned bytes>
CKIT_INLINE void gather_consecutive(const std::uint8_t* __restrict from, Lanes& __restrict to) {
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        to[lane] = read_bytes<Unsigned<bytes>>(from + bytes * lane);
    }
}

template <unsigned bytes>
CKIT_INLINE void store_lane(std::uint8_t* to, const Lanes* from, unsigned lane, unsigned shift) {
    for (unsigned dword = 0; dword < (bytes + 3) / 4; ++dword) {
        const auto value = static_cast<Unsigned<bytes>>(from[dword][lane] >> (bytes < 4 ? shift : 0));
        std::memcpy(to + 4 * dword, &value, sizeof value);
    }
}

// In the order of the lanes, so that the highest wins where several have one address.
template <unsigned bytes>
CKIT_INLINE void scatter(std::uint8_t* base, const Lanes& offsets, const Lanes* from, unsigned shift) {
    if constexpr (bytes <= 4) {
#pragma GCC unroll 8
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            store_lane<bytes>(base + offsets[lane], from, lane, shift);
        }
    } else {
        for (unsigned lane = 0; lane < lane_count; lane += 8) {
            Eight rows[4] = {};
            for (unsigned dword = 0; dword < bytes / 4; ++dword) {
                std::memcpy(&rows[dword], &from[dword][lane], sizeof(Eight));
            }
            transpose(rows);
            for (unsigned row = 0; row < 4; ++row) {
                const Four low = __builtin_shufflevector(rows[row], rows[row], 0, 1, 2, 3);
                std::memcpy(base + offsets[lane + row], &low, bytes);
            }
            for (unsigned row = 0; row < 4; ++row) {
                const Four high = __builtin_shufflevector(rows[row], rows[row], 4, 5, 6, 7);
                std::memcpy(base + offsets[lane + row + 4], &high, bytes);
            }
        }
    }
}

template <unsigned bytes>
CKIT_INLINE void scatter_consecutive(std::uint8_t* __restrict to, const Lanes& __restrict from, unsigned shift) {
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        store_lane<bytes>(to + bytes * lane, &from, lane, shift);
    }
}

/// The offsets that a wave uses.
struct Span {
    std::uint32_t lowest;
    std::uint32_t highest;
    bool consecutive; ///< each lane's bytes follow the last's; known for a dword or less
};

template <unsigned bytes>
CKIT_INLINE Span span_of(const Lanes& offsets) {
    if (const std::uint32_t first = offsets[0]; bytes <= 4 && offsets[63] == std::uint64_t{first} + 63 * bytes) {
        std::uint32_t differences = 0;
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            differences |= (offsets[lane] - bytes * lane) ^ first;
        }
        if (differences == 0) {
            return {first, offsets[63], true};
        }
    }
    std::uint32_t lowest = ~0U;
    std::uint32_t highest = 0;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        lowest = std::min(lowest, offsets[lane]);
        highest = std::max(highest, offsets[lane]);
    }
    return {lowest, highest, false};
}

[[gnu::noinline]] void tell_near(const Request& request, std::uint64_t base, const Lanes& offsets) {
    Addresses addresses;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        addresses[lane] = base + offsets[lane];
    }
    const Transfer& transfer = *request.transfer;
    tell_observers(request.wave, request.instruction,
                   {request.space, transfer.kind, transfer.bytes, request.lanes, request.suppressed, 0, &addresses,
                    request.named, transfer.shift});
}

/// Where offset 0 is in the host's memory, or nothing if a lane is not valid. Observers are told of a valid access.
CKIT_INLINE std::optional<std::uint8_t*> admit(const Request& request, std::uint64_t base, const Lanes& offsets,
                                               const Span& span) {
    Wave& wave = request.wave;
    const std::uint64_t end = std::uint64_t{span.highest} + request.transfer->bytes;
    const bool in_lds = request.space == Space::lds;
    if (request.lanes == 0 ||
        (in_lds ? base + end > wave.group->lds.size() : !is_allocated(wave, base + span.lowest, end - span.lowest))) {
        return std::nullopt;
    }
    if (wave.observed) {
        tell_near(request, base, offsets);
    }
    note_if_poll(wave, request.instruction, base + span.lowest);
    return in_lds ? wave.group->lds.data() + base : reinterpret_cast<std::uint8_t*>(base);
}

/// In LDS the sum wraps, so a negative offset is valid with a larger base.
[[gnu::noinline]] void access_otherwise(const Request& request, std::uint64_t base, const Lanes& offsets) {
    if (request.space == Space::lds && base != 0) {
        request.near(0, plus(offsets, base));
    } else {
        access_each(request, base, offsets);
    }
}

template <unsigned bytes>
CKIT_INLINE void load_near(const Request& request, std::uint64_t base, const Lanes& all_offsets) {
    Lanes spare;
    const Lanes& offsets = *spread(all_offsets, request.lanes, spare);
    const Span span = span_of<bytes>(offsets);
    const auto memory = admit(request, base, offsets, span);
    if (!memory) {
        return access_otherwise(request, base, all_offsets);
    }
    Lanes loaded[(bytes + 3) / 4];
    Lanes* const to = request.lanes == all_lanes ? request.result : loaded;
    if (bytes <= 4 && span.consecutive) {
        gather_consecutive<bytes>(*memory + span.lowest, *to);
    } else {
        gather<bytes>(*memory, offsets, to);
    }
    if (const Transfer transfer = *request.transfer;
        bytes < 4 && (transfer.sign != Transfer::Sign::none || transfer.shift != 0)) {
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            (*to)[lane] = place_narrow(transfer, (*to)[lane]);
        }
    }
    if (to == loaded) {
        for (unsigned dword = 0; dword < (bytes + 3) / 4; ++dword) {
            merge(request.result[dword], loaded[dword], request.lanes);
            for_each_lane(request.suppressed, [&](unsigned lane) { request.result[dword][lane] = 0; });
        }
    }
}

template <unsigned bytes>
CKIT_INLINE void store_near(const Request& request, std::uint64_t base, const Lanes& all_offsets) {
    Lanes spare;
    const Lanes& offsets = *spread(all_offsets, request.lanes, spare);
    const Span span = span_of<bytes>(offsets);
    const auto memory = admit(request, base, offsets, span);
    const Lanes* const from = request.first;
    const unsigned shift = request.transfer->shift;
    if (!memory) {
        access_otherwise(request, base, all_offsets);
    } else if (request.lanes != all_lanes) {
        for_each_lane(request.lanes,
                      [&](unsigned lane) { store_lane<bytes>(*memory + offsets[lane], from, lane, shift); });
    } else if (bytes <= 4 && span.consecutive) {
        scatter_consecutive<bytes>(*memory + span.lowest, *from, shift);
    } else {
        scatter<bytes>(*memory, offsets, from, shift);
    }
}

template <unsigned... sizes>
Transfer with_near(Transfer transfer) {
    const bool is_load = transfer.kind == AccessKind::load;
    ((transfer.near = transfer.bytes != sizes ? transfer.near
                      : is_load               ? simd<load_near<sizes>>()
                                              : simd<store_near<sizes>>()),
     ...);
    return transfer;
}

Transfer with_near_of_any_size(const Transfer& transfer) {
    return with_near<1, 2, 4, 8, 12, 16>(transfer);
}

} // namespace

Transfer make_load(unsigned bytes, Transfer::Sign sign, unsigned shift) {
    return with_near_of_any_size({AccessKind::load, bytes, sign, shift});
}

Transfer make_store(unsigned bytes, unsigned shift) {
    return with_near_of_any_size({AccessKind::store, bytes, Transfer::Sign::none, shift});
}

} // namespace ckit::sim
