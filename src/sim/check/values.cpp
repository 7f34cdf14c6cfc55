#include "sim/check/values.hpp"

#include "sim/check/nans.hpp"
#include "sim/simd.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ckit::sim::check {
namespace {

/// Matrix instructions and v_writelane ignore EXEC.
LaneMask written_lanes(const Wave& wave, const InstructionInfo& info) {
    const bool ignores_exec =
        info.instruction.category == Category::mfma || info.instruction.traits.work == Work::write_lane;
    return ignores_exec ? wave.lanes : wave.exec();
}

/// 0xffff for each half that has a byte that is not 0.
std::uint32_t nonzero_halves(std::uint32_t word) {
    return ((word & 0xffff) != 0 ? 0xffff : 0) | ((word >> 16) != 0 ? 0xffff'0000 : 0);
}

/// Whether the instruction is an inner step of a division. Those are NaNs even for 0 / 1, which the last step repairs,
/// and following them would make sparse data slow. `steps` holds the registers of such steps.
bool follow_division(const Wave& wave, const InstructionInfo& info, RegisterSet& steps) {
    if (!info.starts_division && !steps.meets(info.touches)) {
        return false;
    }
    const bool is_step = info.result_type != FloatType::none && !info.ends_division && wave.is_whole() &&
                         (info.starts_division || steps.meets(info.reads));
    const Operand& result = info.instruction.result;
    for (unsigned offset = 0; result.is_vector() && offset < result.count; ++offset) {
        steps.set(result.value + offset, is_step);
    }
    return is_step;
}

struct Made {
    Lanes bytes;
    std::uint32_t any = 0;
};

/// Gives a result's NaNs the tags that they inherit, and finds those that inherit none.
CKIT_INLINE void sort_nans(FloatType type, const Lanes& __restrict result, const Lanes& __restrict inherited,
                           Lanes& __restrict tags, Made& __restrict made) {
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const std::uint32_t nans = nan_halves(type, result[lane]) & ~nonzero_halves(tags[lane]);
        tags[lane] |= nans & inherited[lane];
        made.bytes[lane] = nans & ~high_bytes(inherited[lane]);
        made.any |= made.bytes[lane];
    }
}

void sort_small_nans(const FloatFormat& format, const Lanes& result, const Lanes& inherited, Lanes& tags, Made& made) {
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const std::uint32_t nans = nan_bytes(format, result[lane]) & ~nonzero_bytes(tags[lane]);
        tags[lane] |= nans & inherited[lane];
        made.bytes[lane] = nans & ~high_bytes(inherited[lane]);
        made.any |= made.bytes[lane];
    }
}

/// For each lane, the tag that a NaN among a float instruction's results gets from its sources.
Lanes inherited_nans(const RegisterTags& registers, const InstructionInfo& info) {
    // The last step of a division decides by divisor and dividend alone.
    Lanes tags = registers.by_lane(std::span(info.read).subspan(info.ends_division ? 1 : 0), Taint::nan);
    if (info.instruction.category == Category::mfma || info.instruction.has(crosses_lanes)) {
        std::ranges::replace(tags, 0U, std::ranges::max(tags));
    }
    return tags;
}

} // namespace

Values::Values(Reporter& reporter, const Workgroup& group, Origins& origins)
    : reporter_(reporter), origins_(origins), waves_(group.waves.size()), lds_(group.lds.size(), never_written) {}

void Values::use_tagged_sources(const Wave& wave, const InstructionInfo& info) {
    const Instruction& instruction = info.instruction;
    const RegisterTags& registers = waves_[wave.number].registers;
    if (instruction.category == Category::branch) {
        for (const Operand& operand : info.read) {
            report_use(wave, info, registers.find(operand, Taint::uninitialized, all_lanes), "branches on");
        }
        return;
    }
    const bool computes = !instruction.has(loads) && !instruction.has(stores) && !info.written.empty();
    const bool drops_nans = info.result_type != FloatType::none || info.compares;
    if (computes && (!drops_nans || registers.has_uninitialized(info.reads))) {
        if (probe_ == nullptr) {
            probe_ = std::make_unique<Probe>();
        }
        probe_->run(wave, info, registers);
        probed_ = true;
    }
}

void Values::tag_results(const Wave& wave, const InstructionInfo& info) {
    RegisterTags& registers = waves_[wave.number].registers;
    const bool is_float =
        !follow_division(wave, info, waves_[wave.number].division) && info.result_type != FloatType::none;
    const bool makes_nan = is_float && has_nan(wave, info);
    if (probed_ || makes_nan) {
        const Lanes inherited = makes_nan ? inherited_nans(registers, info) : Lanes{};
        for (const Operand& result : info.written) {
            for (unsigned place = result.value; place < result.value + result.count; ++place) {
                if (result.is_vector()) {
                    tag_vector_result(wave, info, place, makes_nan ? &inherited : nullptr);
                } else {
                    tag_scalar_result(wave, info, place);
                }
            }
        }
        return;
    }
    if (registers.meets(info.writes)) {
        for (const Operand& result : info.written) {
            registers.clear(result, written_lanes(wave, info));
        }
    }
    if (!arrivals_.empty()) {
        land_arrivals(wave);
    }
}

void Values::tag_vector_result(const Wave& wave, const InstructionInfo& info, unsigned place, const Lanes* inherited) {
    Lanes tags = probed_ ? probe_->vector_tags(wave, place, Taint::uninitialized) : Lanes{};
    for (unsigned lane = 0; probed_ && lane < lane_count; ++lane) { // a float sum may equal its larger operand
        const bool moves = info.result_type == FloatType::none && tags[lane] != 0;
        tags[lane] &=
            ~in_each_byte(padding_bit) | (moves ? probe_->copied_bytes(place, lane, Taint::uninitialized) : 0);
    }
    const bool is_low_word = info.result_type == FloatType::f64 && (place - info.instruction.result.value) % 2 == 0;
    if (info.result_type == FloatType::none) {
        const Lanes moved = probe_->vector_tags(wave, place, Taint::nan);
        const FloatFormat& small = small_format(FloatType::bf8, wave.arch);
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            const std::uint32_t nans =
                nan_halves(FloatType::none, wave.vector[place][lane]) & ~nonzero_halves(tags[lane]);
            tags[lane] |= nans & nonzero_halves(moved[lane]) & in_each_byte(top_tag(moved[lane]));
            if (moved[lane] != 0) {
                tags[lane] |= nan_bytes(small, wave.vector[place][lane]) &
                              probe_->copied_bytes(place, lane, Taint::nan) & ~nonzero_bytes(tags[lane]) & moved[lane];
            }
        }
    } else if (inherited != nullptr && !is_low_word) {
        tag_nans(wave, info, place, *inherited, tags);
    }
    waves_[wave.number].registers.set_vector(place, tags, written_lanes(wave, info));
}

// A NaN that inherits no tag is made here.
void Values::tag_nans(const Wave& wave, const InstructionInfo& info, unsigned place, const Lanes& inherited,
                      Lanes& tags) {
    const FloatType type = info.result_type;
    const Lanes& result = wave.vector[place];
    static const auto sort = simd<sort_nans>();
    Made made;
    if (is_small(type)) {
        sort_small_nans(small_format(type, wave.arch), result, inherited, tags, made);
    } else {
        sort(type, result, inherited, tags, made);
    }
    const bool has_old = info.overwrites_source && keeps_old_result(info.instruction);
    const bool keeps_part =
        has_old && info.instruction.has(reads_result) && type != FloatType::f32 && type != FloatType::f64;
    const auto parts = is_small(type) ? nonzero_bytes : nonzero_halves;
    for_each_lane(made.any != 0 ? written_lanes(wave, info) : 0, [&](unsigned lane) {
        made.bytes[lane] &= keeps_part ? parts(result[lane] ^ old_result_[0][lane]) : ~0U;
        if (made.bytes[lane] != 0) {
            const auto old = std::span(old_result_).first(has_old ? old_count(info) : 0);
            const Tag tag = origin(Taint::nan, info, [&] { return tell_making(wave, info, lane, old); });
            tags[lane] |= made.bytes[lane] & in_each_byte(tag);
        }
    });
}

void Values::tag_scalar_result(const Wave& wave, const InstructionInfo& info, unsigned place) {
    ScalarTag tag;
    if (probed_) {
        tag = probe_->scalar_tag(wave, place, Taint::uninitialized);
        if (tag.bits == 0 && !info.compares) {
            tag = probe_->scalar_tag(wave, place, Taint::nan);
            tag.bits = nonzero_halves(tag.bits) & nan_halves(FloatType::none, wave.scalar[place]);
        }
    }
    // Choosing the active lanes is how a wave branches on a vector value.
    if (place - sreg::exec < 2) {
        if (tag.bits_with(Taint::uninitialized) != 0) {
            report_use(wave, info, tag.tag, "branches on");
        }
        tag = {};
    }
    waves_[wave.number].registers.set_scalar(place, tag);
}

void Values::report_use(const Wave& wave, const InstructionInfo& info, Tag tag, const char* use) {
    if (tag == no_tag) {
        return;
    }
    reporter_.report(Kind::uninitialized, info, tag, 1, [&] {
        const Origin& from = origins_.at(tag);
        return Sighting{reporter_.place(info), from.place,
                        fmt::format("wave {} {} a value that comes from {}, read at {}", wave.number, use,
                                    from.story.text, from.place.name),
                        "write that memory first, or mask the value with a select: a product with 0 keeps a NaN"};
    });
}

} // namespace ckit::sim::check
