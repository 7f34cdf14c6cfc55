// The handler for any plan: it prepares each source in a buffer, calls the kernel, and finishes the result.
#include "sim/valu/halves.hpp"
#include "sim/valu/lanes.hpp"

#include <cfenv>

namespace ckit::sim::valu {
namespace {

constexpr unsigned keeps_inputs = 1;
constexpr unsigned keeps_results = 2;

using Results = std::array<Lanes, max_result_dwords>;

unsigned denormal_mode(Mode mode, Kind kind) {
    return kind == Kind::f32 ? mode.denormals32() : mode.denormals16_64();
}

template <typename Function>
CKIT_INLINE void transform_floats(const Lanes& from, Lanes& to, Function function) {
    transform(from, to, [=](u32 bits) { return bits_of(function(std::bit_cast<float>(bits))); });
}

/// In place, on the dwords at `value` and `value + 1`.
template <typename Function>
void transform_doubles(Lanes* value, Function function) {
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const u64 bits = bits_of(function(std::bit_cast<double>(join_dwords(value[0][lane], value[1][lane]))));
        value[0][lane] = low_dword(bits);
        value[1][lane] = high_dword(bits);
    }
}

// Sources

/// The lanes whose DPP source exists and is active.
LaneMask lanes_with_source(const LaneRouting& routing, const Wave& wave) {
    LaneMask lanes = routing.in_range;
    if (!routing.fetches_inactive && !wave.is_whole()) {
        const LaneMask exec = wave.exec();
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            lanes &= ~((~exec >> routing.source[lane] & 1) << lane);
        }
    }
    return lanes;
}

CKIT_INLINE void route(const LaneRouting& routing, LaneMask with_source, const Lanes& from, Lanes& to) {
    Lanes routed;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        routed[lane] = from[routing.source[lane]];
    }
    to.fill(0);
    merge(to, routed, with_source);
}

/// Makes a float of a source of that kind, as the denormal mode sees it. The result is `from` or `to`.
CKIT_INLINE const Lanes* as_input(Kind kind, Mode mode, const Lanes* from, Lanes& to) {
    const bool flush = (denormal_mode(mode, kind) & keeps_inputs) == 0;
    if (kind == Kind::f16) {
        widen_halves(*from, to);
        if (flush) {
            transform_floats(to, to, [](float value) { return flushed_f16(value); });
        }
    } else if (kind == Kind::bf16) {
        transform(*from, to, [](u32 code) { return bits_of(decode(formats::bf16, code)); });
    } else if (kind == Kind::f32 && flush) {
        transform_floats(*from, to, [](float value) { return flushed(value); });
    } else {
        return from;
    }
    return &to;
}

/// An f64 is two reads, so it is flushed when both are done.
void flush_double_inputs(const Plan& plan, Frame& frame, Lanes* spare) {
    for (unsigned at = 0; at < plan.read_count; ++at) {
        if (plan.reads[at].kind == Kind::f64 && plan.reads[at].dword == 0) {
            for (const unsigned dword : {at, at + 1}) {
                spare[dword] = *frame.sources[dword];
                frame.sources[dword] = &spare[dword];
            }
            transform_doubles(&spare[at], [](double value) { return flushed(value); });
        }
    }
}

CKIT_INLINE const Lanes& stage(const Wave& wave, const Instruction& instruction, Read read, LaneMask with_source,
                               Lanes& spare) {
    const Operand& operand = instruction.sources[read.operand];
    if (read.kind == Kind::mask) {
        return fetch_mask(wave, operand, wave.is_wide(), spare);
    }
    const Lanes* lanes = &fetch(wave, operand, read.dword, wave.is_wide(), spare);
    if (const LaneRouting* routing = plan_of(instruction).routing.get(); routing != nullptr && read.operand == 0) {
        route(*routing, with_source, *lanes, spare);
        lanes = &spare;
    }
    if (read.changes_bits) {
        transform(*lanes, spare, [read](u32 bits) { return read.apply(bits); });
        lanes = &spare;
    }
    return *as_input(read.kind, wave.mode, lanes, spare);
}

// The kernel

Rounding rounding_of(const Plan& plan, Mode mode) {
    if (plan.rounds == Operation::Rounds::by_mode) {
        return static_cast<Rounding>(plan.rounds_as_f32 ? mode.rounding32() : mode.rounding16_64());
    }
    return plan.rounds == Operation::Rounds::toward_zero ? Rounding::toward_zero : Rounding::nearest_even;
}

/// The compiler cannot move the kernel's arithmetic out from between the changes of mode, as it is behind a pointer.
CKIT_INLINE void compute(const Plan& plan, const Frame& frame) {
    const Rounding rounding = rounding_of(plan, frame.mode);
    if (rounding == Rounding::nearest_even || plan.rounds != Operation::Rounds::by_mode) {
        plan.kernel(frame);
        return;
    }
    constexpr std::array host_modes{FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    std::fesetround(host_modes[static_cast<unsigned>(rounding)]);
    plan.kernel(frame);
    std::fesetround(FE_TONEAREST);
}

// Results

/// What omod, clamp and the denormal mode do to a float result.
struct Finish {
    Finish(const Plan& plan, Mode mode)
        : flush((denormal_mode(mode, plan.result.kind) & keeps_results) == 0), clamp(plan.clamp),
          nan_to_zero(mode.dx10_clamp()),
          // omod is ignored in IEEE mode, and where denormal results are kept.
          factor(flush && !mode.ieee() ? std::array{1.0F, 2.0F, 4.0F, 0.5F}[plan.omod] : 1.0F) {}

    bool changes_value() const { return clamp || factor != 1; }

    template <typename T>
    CKIT_INLINE T operator()(T value) const {
        const T scaled = factor == 1 ? value : value * factor + T{0}; // omod also turns -0 into +0
        const bool to_zero = scaled <= 0 || (nan_to_zero && std::isnan(scaled));
        const T clamped = to_zero ? T{0} : (scaled > 1 ? T{1} : scaled);
        return clamp ? clamped : scaled;
    }

    bool flush;
    bool clamp;
    bool nan_to_zero;
    float factor;
};

CKIT_INLINE void finish_float(const Plan& plan, Mode mode, Lanes& value) {
    const Finish finish(plan, mode);
    if (finish.changes_value()) {
        transform_floats(value, value, finish);
    }
    if (plan.result.kind == Kind::bf16) {
        transform(value, value, [](u32 bits) { return encode(formats::bf16, std::bit_cast<float>(bits)); });
    } else if (plan.result.kind == Kind::f16) {
        narrow_halves(value, value, rounding_of(plan, mode),
                      mode.fp16_overflow() ? Overflow::saturate : Overflow::special);
        if (finish.flush) {
            transform(value, value, [](u32 code) { return (code & 0x7c00) == 0 ? code & 0x8000 : code; });
        }
    } else if (finish.flush) {
        transform_floats(value, value, [](float result) { return flushed(result); });
    }
}

void finish_double(const Plan& plan, Mode mode, Lanes* dwords) {
    if (const Finish finish(plan, mode); finish.changes_value() || finish.flush) {
        transform_doubles(dwords, [&](double value) { return finish.flush ? flushed(finish(value)) : finish(value); });
    }
}

/// Leaves in `results` the bits of the result's registers, and gives their number.
CKIT_INLINE unsigned finish_value(const Plan& plan, Mode mode, Results& results) {
    const auto [kind, pair] = plan.result;
    if (kind == Kind::f32 || kind == Kind::f16 || kind == Kind::bf16) {
        for (unsigned element = 0; element < (pair ? 2 : 1); ++element) {
            finish_float(plan, mode, results[element]);
        }
    } else if (kind == Kind::f64) {
        finish_double(plan, mode, results.data());
    }

    if (pair && width(kind) == 16) {
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            results[0][lane] |= results[1][lane] << 16;
        }
        return 1;
    }
    return pair || width(kind) == 64 ? 2 : 1;
}

/// Moves a result into its byte or word of the register.
CKIT_INLINE void place(const Plan& plan, const Lanes& old, Lanes& value) {
    const Field field = plan.result_field;
    const unsigned spare_bits = 32 - field.bits;
    const u32 taken = (field.sign_extended ? ~0U : field.low_mask()) << field.shift;
    const u32 kept = plan.preserves_rest ? ~taken : 0;
    CKIT_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const u32 extended = static_cast<i32>(value[lane] << spare_bits) >> spare_bits;
        value[lane] = (extended << field.shift & taken) | (old[lane] & kept);
    }
}

CKIT_INLINE void commit(Wave& wave, const Instruction& instruction, Results& results, LaneMask written) {
    const Plan& plan = plan_of(instruction);
    if (plan.is_scalar) [[unlikely]] {
        finish_value(plan, wave.mode, results);
        const bool compares = plan.result.kind == Kind::mask;
        wave.scalar[compares ? sreg::scc : instruction.result.value] = results[0][0] & (compares ? 1 : ~0U);
        return;
    }
    if (plan.result.kind == Kind::mask) {
        const LaneMask mask = gather_mask(results[0], wave.is_wide()) & written;
        wave.set_mask(instruction.result.value, mask);
        if (instruction.has(writes_exec)) {
            wave.set_mask(sreg::exec, mask);
        }
        return;
    }
    Lanes* const registers = &wave.vector[instruction.result.value];
    const unsigned dwords = finish_value(plan, wave.mode, results);
    if (!plan.result_field.is_whole()) {
        place(plan, registers[0], results[0]);
    }
    for (unsigned dword = 0; dword < dwords; ++dword) {
        merge(registers[dword], results[dword], written);
    }
    if (plan.has_flag) {
        wave.set_mask(instruction.second_result.value, gather_mask(results[dwords], wave.is_wide()) & written);
    }
}

CKIT_INLINE void run_staged(Wave& wave, const Instruction& instruction) {
    const Plan& plan = plan_of(instruction);
    LaneMask written = wave.exec();
    LaneMask with_source = all_lanes;
    if (plan.routing) {
        with_source = lanes_with_source(*plan.routing, wave);
        written &= plan.routing->enabled & (plan.routing->reads_zero ? all_lanes : with_source);
    }

    std::array<Lanes, max_source_dwords> spare;
    Results results;
    Frame frame;
    frame.results = {&results[0], &results[1], &results[2]};
    frame.mode = wave.mode;
    frame.is_wide = wave.is_wide();
    frame.immediate = plan.immediate;
    for (unsigned at = 0; at < plan.read_count; ++at) {
        frame.sources[at] = &stage(wave, instruction, plan.reads[at], with_source, spare[at]);
    }
    if ((wave.mode.denormals16_64() & keeps_inputs) == 0) {
        flush_double_inputs(plan, frame, spare.data());
    }
    // Such a result needs no finishing, so it goes straight to its register.
    if (plan.result.kind == Kind::b32 && !plan.result.pair && !plan.has_flag && plan.result_field.is_whole() &&
        written == wave.lanes && !plan.is_scalar) {
        frame.results[0] = &wave.vector[instruction.result.value];
        return compute(plan, frame);
    }
    compute(plan, frame);
    commit(wave, instruction, results, written);
}

} // namespace

Handler staged_handler() {
    return widest_simd<run_staged>();
}

} // namespace ckit::sim::valu
