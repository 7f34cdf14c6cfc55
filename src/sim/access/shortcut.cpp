#include "sim/access/shortcut.hpp"

#include "sim/access/buffer.hpp"
#include "sim/access/gather.hpp"
#include "sim/access/transfer.hpp"
#include "sim/access/window.hpp"

#include <utility>

namespace ckit::sim {
namespace {

/// How an instruction forms its addresses.
enum class Form { lds, raw_buffer, scalar_base, vector_pair };

/// Where offset 0 is in the host's memory, if `reach` bytes at each lane's offset are valid. Otherwise 0.
template <Form form>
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
    } else if (is_uniform(address[1])) { // no allocation is in the apertures of LDS and scratch
        base = std::uint64_t{address[1][0]} << 32;
    } else {
        return 0;
    }
    base += immediate;
    return is_allocated(wave, base + span.lowest, end - span.lowest) ? base : 0;
}

/// As `span_of`, where offset 0 is known to be valid.
template <unsigned bytes>
CKIT_INLINE Span span_from_zero(const Lanes& offsets) {
    return is_consecutive<bytes>(offsets) ? Span{offsets[0], offsets[63], true} : Span{0, highest_of(offsets), false};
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
CKIT_INLINE void prefetch_rows(std::uint64_t base, const Lanes& offsets) {
    for (unsigned lane = 0; lane < lane_count; lane += cache_line / Window::bytes) {
        __builtin_prefetch(reinterpret_cast<const void*>(base + offsets[lane] + cache_line), 0, 2);
    }
}

/// Whether a narrow load could be served from the window, or could fill it for the next.
template <unsigned bytes>
CKIT_INLINE bool load_through_window(Wave& wave, const Instruction& instruction, std::uint64_t base,
                                     const Lanes& offsets, const Span& span, bool fits_window) {
    Window& window = *wave.group->window;
    const std::uint64_t address = base + offsets[0];
    if (span.consecutive || address % bytes != 0) {
        return false;
    }
    if (!fits_window || !window.holds(address)) {
        const std::uint64_t start = base - address % Window::bytes;
        if (instruction.next_narrow_load == nullptr ||
            !is_allocated(wave, start + span.lowest, std::uint64_t{span.highest} - span.lowest + Window::bytes)) {
            return false;
        }
        window.fill(start, offsets, span);
        prefetch_rows(start, offsets);
    }
    window.take(address, bytes, wave.vector[instruction.result.value]);
    window.kept_for = instruction.next_narrow_load;
    return true;
}

template <Form form, AccessKind kind, unsigned bytes>
CKIT_INLINE void shortcut(Wave& wave, const Instruction& instruction) {
    constexpr bool uses_window = form != Form::lds && kind == AccessKind::load && bytes < 4;
    Window& window = *wave.group->window;
    const bool has_window = uses_window && std::exchange(window.kept_for, nullptr) == &instruction;
    if (wave.exec() != all_lanes) [[unlikely]] {
        return instruction.general(wave, instruction);
    }
    const Lanes* const address = wave.vector + instruction.sources[source::address].value;
    const bool fits_window = has_window && window.has_shape_of(*address);
    const Span span = fits_window         ? window.span_of(*address)
                      : form == Form::lds ? span_from_zero<bytes>(*address)
                                          : span_of<bytes>(*address);
    constexpr unsigned scattered_reach = kind == AccessKind::load ? std::max(bytes, 4U) : bytes;
    const auto base = valid_base<form>(wave, instruction, address, span, span.consecutive ? bytes : scattered_reach);
    auto* const memory = reinterpret_cast<std::uint8_t*>(base);
    if (memory == nullptr) [[unlikely]] {
        return instruction.general(wave, instruction);
    }
    if (form == Form::lds && is_put_off(wave, instruction)) {
        return;
    }
    if (wave.observed) [[unlikely]] {
        const std::uint64_t told = form == Form::lds ? instruction.immediate : base;
        tell_near(request_of(wave, instruction, form == Form::lds ? Space::lds : Space::global), told, *address,
                  span.consecutive);
    }
    if (form != Form::lds && span.consecutive) {
        prefetch_stream(memory + span.lowest, lane_count * bytes);
    }
    if constexpr (kind == AccessKind::load) {
        if (uses_window && load_through_window<bytes>(wave, instruction, base, *address, span, fits_window)) {
            return;
        }
        if (form != Form::lds && bytes == Window::bytes) {
            prefetch_rows(base, *address);
        }
        Lanes* const to = wave.vector + instruction.result.value;
        span.consecutive ? gather_consecutive<bytes>(memory + span.lowest, *to)
                         : gather<bytes, scattered_reach>(memory, *address, to);
    } else {
        const Lanes* const from = wave.vector + instruction.sources[source::data].value;
        span.consecutive ? scatter_consecutive<bytes>(memory + span.lowest, *from, 0)
                         : scatter<bytes>(memory, *address, from, 0);
    }
}

template <Form form, unsigned... sizes>
Handler of_sizes(const Transfer& transfer) {
    Handler found = nullptr;
    ((found = transfer.bytes != sizes             ? found
              : transfer.kind == AccessKind::load ? simd<shortcut<form, AccessKind::load, sizes>>()
                                                  : simd<shortcut<form, AccessKind::store, sizes>>()),
     ...);
    return found;
}

template <Form form>
Handler of_form(const Transfer& transfer) {
    return of_sizes<form, 1, 2, 4, 8, 16>(transfer);
}

Handler find_shortcut(const Instruction& instruction) {
    if (instruction.execute == nullptr || instruction.has(to_lds) || instruction.has(coherent)) {
        return nullptr;
    }
    const auto& transfer = *static_cast<const Transfer*>(instruction.detail);
    if (transfer.kind == AccessKind::atomic || transfer.sign != Transfer::Sign::none || transfer.shift != 0) {
        return nullptr;
    }
    switch (instruction.category) {
    case Category::lds:
        return of_form<Form::lds>(transfer);
    case Category::buffer:
        return instruction.field(12, 2) == 1 ? of_form<Form::raw_buffer>(transfer) : nullptr; // offen, and not idxen
    case Category::global:
    case Category::flat:
        return instruction.sources[source::base].present() ? of_form<Form::scalar_base>(transfer)
                                                           : of_form<Form::vector_pair>(transfer);
    default:
        return nullptr;
    }
}

bool is_narrow_global_load(const Instruction& instruction) {
    return instruction.general != nullptr && instruction.category > Category::lds && instruction.has(loads) &&
           static_cast<const Transfer*>(instruction.detail)->bytes < 4;
}

/// Whether the same wave goes straight on after it, with global memory as it was.
bool leaves_window(const Instruction& instruction) {
    const std::string& mnemonic = instruction.description->mnemonic;
    switch (instruction.category) {
    case Category::valu:
    case Category::mfma:
    case Category::wait:
        return true;
    case Category::salu:
        return !mnemonic.starts_with("s_set"); // of modes, which may skip vector instructions
    default:
        return mnemonic == "s_nop" || (instruction.effects & (loads | stores | to_lds | coherent)) == loads;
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
        } else if (!leaves_window(instruction)) {
            last = nullptr;
        }
    }
}

void add_shortcut(Instruction& instruction) {
    if (const Handler handler = find_shortcut(instruction)) {
        instruction.general = std::exchange(instruction.execute, handler);
    }
}

} // namespace ckit::sim
