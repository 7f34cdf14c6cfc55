#include "sim/access/fast_path.hpp"

#include "sim/access/buffer.hpp"
#include "sim/access/gather.hpp"
#include "sim/access/row_cache.hpp"
#include "sim/access/transfer.hpp"

#include <utility>

namespace ckit::sim {
namespace {

/// How an instruction forms its addresses.
enum class Form { lds, raw_buffer, scalar_base, vector_pair };

/// Where offset 0 is in the host's memory, if `reach` bytes at each lane's offset are valid. Otherwise 0.
template <unsigned lanes, Form form>
CKIT_INLINE std::uint64_t valid_base(Wave& wave, const Instruction& instruction, const Lanes* address, const Span& span,
                                     unsigned reach) {
    const std::int64_t immediate = instruction.immediate;
    const std::uint64_t end = std::uint64_t{span.highest} + reach;
    if constexpr (form == Form::lds) {
        const std::span<std::uint8_t> lds = wave.group->lds;
        return immediate + end <= lds.size() ? reinterpret_cast<std::uint64_t>(lds.data()) + immediate : 0;
    }
    std::uint64_t base = 0;
    if constexpr (form == Form::raw_buffer) {
        const Buffer buffer(wave, instruction);
        if (buffer.is_structured() || buffer.scalar_offset + immediate + end > buffer.records) {
            return 0;
        }
        base = buffer.base + buffer.scalar_offset;
    } else if constexpr (form == Form::scalar_base) {
        base = wave.pair(instruction.sources[source::base].value);
    } else if (is_uniform<lanes>(address[1])) { // no allocation is in the apertures of LDS and scratch
        base = std::uint64_t{address[1][0]} << 32;
    } else {
        return 0;
    }
    base += immediate;
    return is_allocated(wave, base + span.lowest, end - span.lowest) ? base : 0;
}

/// As `span_of`, where offset 0 is known to be valid.
template <unsigned lanes, unsigned bytes>
CKIT_INLINE Span span_from_zero(const Lanes& offsets) {
    return is_consecutive<lanes, bytes>(offsets) ? Span{offsets[0], offsets[lanes - 1], true}
                                                 : Span{0, highest_of<lanes>(offsets), false};
}

constexpr unsigned cache_line = 64;

/// What a later wave will probably use. The accesses are too far apart in time for the CPU to see a stream in them.
CKIT_INLINE void prefetch_stream(const std::uint8_t* from, unsigned bytes) {
    constexpr unsigned distance = 1024;
    for (unsigned at = 0; at < bytes; at += cache_line) {
        __builtin_prefetch(from + distance + at);
    }
}

/// A tile has too many rows for the CPU to see that each is read from left to right.
template <unsigned lanes = lane_count>
CKIT_INLINE void prefetch_rows(std::uint64_t base, const Lanes& offsets) {
    for (unsigned lane = 0; lane < lanes; lane += cache_line / RowCache::bytes) {
        __builtin_prefetch(reinterpret_cast<const void*>(base + offsets[lane] + cache_line), 0, 2);
    }
}

/// Whether a narrow load could be served from the cache, or could fill it for the next.
template <unsigned bytes>
CKIT_INLINE bool load_through_cache(Wave& wave, const Instruction& instruction, std::uint64_t base,
                                    const Lanes& offsets, const Span& span, bool fits_cache) {
    RowCache& cache = *wave.group->row_cache;
    const std::uint64_t address = base + offsets[0];
    if (span.consecutive || address % bytes != 0) {
        return false;
    }
    if (!fits_cache || !cache.holds(address)) {
        const std::uint64_t start = base - address % RowCache::bytes;
        if (instruction.next_narrow_load == nullptr ||
            !is_allocated(wave, start + span.lowest, std::uint64_t{span.highest} - span.lowest + RowCache::bytes)) {
            return false;
        }
        cache.fill(start, offsets, span);
        prefetch_rows(start, offsets);
    }
    cache.take(address, bytes, wave.vector[instruction.result.value]);
    cache.kept_for = instruction.next_narrow_load;
    return true;
}

template <unsigned lanes, Form form, AccessKind kind, unsigned bytes>
CKIT_INLINE void fast_path(Wave& wave, const Instruction& instruction) {
    constexpr bool uses_cache = lanes == lane_count && form != Form::lds && kind == AccessKind::load && bytes < 4;
    RowCache& cache = *wave.group->row_cache;
    const bool has_cache = uses_cache && std::exchange(cache.kept_for, nullptr) == &instruction;
    if ((wave.pair(sreg::exec) & first_lanes(lanes)) != first_lanes(lanes)) [[unlikely]] {
        return instruction.general(wave, instruction);
    }
    const Lanes* const address = wave.vector + instruction.sources[source::address].value;
    const bool fits_cache = has_cache && cache.has_shape_of(*address);
    const Span span = fits_cache          ? cache.span_of(*address)
                      : form == Form::lds ? span_from_zero<lanes, bytes>(*address)
                                          : span_of<lanes, bytes>(*address);
    constexpr unsigned scattered_reach = kind == AccessKind::load ? std::max(bytes, 4U) : bytes;
    const auto base =
        valid_base<lanes, form>(wave, instruction, address, span, span.consecutive ? bytes : scattered_reach);
    auto* const memory = reinterpret_cast<std::uint8_t*>(base);
    if (memory == nullptr) [[unlikely]] {
        return instruction.general(wave, instruction);
    }
    if (form == Form::lds && is_put_off(wave, instruction)) {
        return;
    }
    if (wave.observed) [[unlikely]] {
        const std::uint64_t told = form == Form::lds ? instruction.immediate : base;
        tell_of_valid_access(request_of(wave, instruction, form == Form::lds ? Space::lds : Space::global), told,
                             *address, span.consecutive && lanes == lane_count);
    }
    if (form != Form::lds && span.consecutive) {
        prefetch_stream(memory + span.lowest, lanes * bytes);
    } else if (const unsigned width = span.highest - span.lowest; form != Form::lds && width < 2 * lanes * bytes) {
        prefetch_stream(memory + span.lowest, width);
    }
    if constexpr (kind == AccessKind::load) {
        if (uses_cache && load_through_cache<bytes>(wave, instruction, base, *address, span, fits_cache)) {
            return;
        }
        if (form != Form::lds && bytes == RowCache::bytes) {
            prefetch_rows<lanes>(base, *address);
        }
        Lanes* const to = wave.vector + instruction.result.value;
        span.consecutive ? gather_consecutive<lanes, bytes>(memory + span.lowest, *to)
                         : gather<lanes, bytes, scattered_reach>(memory, *address, to);
    } else {
        const Lanes* const from = wave.vector + instruction.sources[source::data].value;
        span.consecutive ? scatter_consecutive<lanes, bytes>(memory + span.lowest, *from, 0)
                         : scatter<lanes, bytes>(memory, *address, from, 0);
    }
}

template <unsigned lanes, Form form, unsigned... sizes>
Handler of_sizes(const Transfer& transfer) {
    Handler found = nullptr;
    ((found = transfer.bytes != sizes             ? found
              : transfer.kind == AccessKind::load ? widest_simd<fast_path<lanes, form, AccessKind::load, sizes>>()
                                                  : widest_simd<fast_path<lanes, form, AccessKind::store, sizes>>()),
     ...);
    return found;
}

template <Form form>
Handler of_form(const Transfer& transfer, unsigned wave_size) {
    return wave_size == 64 ? of_sizes<64, form, 1, 2, 4, 8, 16>(transfer)
                           : of_sizes<32, form, 1, 2, 4, 8, 16>(transfer);
}

Handler find_fast_path(const Instruction& instruction) {
    if (instruction.execute == nullptr || instruction.has(to_lds) || instruction.has(coherent)) {
        return nullptr;
    }
    const auto& transfer = *static_cast<const Transfer*>(instruction.detail);
    if (transfer.kind == AccessKind::atomic || transfer.sign != Transfer::Sign::none || transfer.shift != 0) {
        return nullptr;
    }
    switch (instruction.category) {
    case Category::lds:
        return of_form<Form::lds>(transfer, instruction.wave_size);
    case Category::buffer:
        return instruction.has_offsets && !instruction.has_indices
                   ? of_form<Form::raw_buffer>(transfer, instruction.wave_size)
                   : nullptr;
    case Category::global:
    case Category::flat:
        return instruction.sources[source::base].present()
                   ? of_form<Form::scalar_base>(transfer, instruction.wave_size)
                   : of_form<Form::vector_pair>(transfer, instruction.wave_size);
    default:
        return nullptr;
    }
}

bool is_narrow_global_load(const Instruction& instruction) {
    return instruction.general != nullptr && instruction.category > Category::lds && instruction.has(loads) &&
           static_cast<const Transfer*>(instruction.detail)->bytes < 4;
}

/// Whether the same wave goes straight on after it, with global memory as it was.
bool leaves_cache(const Instruction& instruction) {
    const Work work = instruction.traits.work;
    switch (instruction.category) {
    case Category::valu:
    case Category::mfma:
    case Category::wait:
        return true;
    case Category::salu:
        return work != Work::set_mode && work != Work::set_register; // a mode may skip vector instructions
    default:
        return work == Work::nop || (instruction.effects & (loads | stores | to_lds | coherent)) == loads;
    }
}

} // namespace

void link_narrow_loads(std::span<Instruction> block) {
    Instruction* last = nullptr;
    for (Instruction& instruction : block) {
        if (is_narrow_global_load(instruction)) {
            if (last != nullptr) {
                last->next_narrow_load = &instruction;
            }
            last = &instruction;
        } else if (!leaves_cache(instruction)) {
            last = nullptr;
        }
    }
}

void add_fast_path(Instruction& instruction) {
    if (const Handler handler = find_fast_path(instruction)) {
        instruction.general = std::exchange(instruction.execute, handler);
    }
}

} // namespace ckit::sim
