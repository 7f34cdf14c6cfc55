#include "sim/check/values.hpp"

#include "sim/check/nans.hpp"
#include "sim/simd.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ckit::sim::check {
namespace {

/// Matrix instructions and v_writelane ignore EXEC.
LaneMask written_lanes(const Wave& wave, const Facts& facts) {
    const bool ignores_exec =
        facts.instruction.category == Category::mfma || facts.mnemonic().starts_with("v_writelane");
    return ignores_exec ? all_lanes : wave.exec();
}

/// 0xffff for each half that has a byte that is not 0.
std::uint32_t nonzero_halves(std::uint32_t word) {
    return ((word & 0xffff) != 0 ? 0xffff : 0) | ((word >> 16) != 0 ? 0xffff'0000 : 0);
}

/// Whether the instruction is an inner step of a division. Those are NaNs even for 0 / 1, which the last step repairs,
/// and following them would make sparse data slow. `steps` holds the registers of such steps.
bool follow_division(const Wave& wave, const Facts& facts, RegisterSet& steps) {
    if (!facts.starts_division && !steps.meets(facts.touches)) {
        return false;
    }
    const bool is_step = facts.result_type != FloatType::none && !facts.ends_division && wave.exec() == all_lanes &&
                         (facts.starts_division || steps.meets(facts.reads));
    const Operand& result = facts.instruction.result;
    for (unsigned offset = 0; result.is_vector() && offset < result.count; ++offset) {
        steps.set(result.value + offset, is_step);
    }
    return is_step;
}

struct Made {
    Lanes halves;
    std::uint32_t any = 0;
};

/// Gives a result's NaNs the tags that they inherit, and finds those that inherit none.
CKIT_INLINE void sort_nans(FloatType type, const Lanes& __restrict result, const Lanes& __restrict inherited,
                           Lanes& __restrict tags, Made& __restrict made) {
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const std::uint32_t nans = nan_halves(type, result[lane]) & ~nonzero_halves(tags[lane]);
        tags[lane] |= nans & inherited[lane];
        made.halves[lane] = nans & ~high_bytes(inherited[lane]);
        made.any |= made.halves[lane];
    }
}

/// For each lane, the tag that a NaN among a float instruction's results gets from its sources.
Lanes inherited_nans(const RegisterTags& registers, const Facts& facts) {
    // The last step of a division decides by divisor and dividend alone.
    Lanes tags = registers.by_lane(std::span(facts.read).subspan(facts.ends_division ? 1 : 0), Taint::nan);
    if (facts.instruction.category == Category::mfma || facts.instruction.has(crosses_lanes)) {
        std::ranges::replace(tags, 0U, std::ranges::max(tags));
    }
    return tags;
}

} // namespace

Values::Values(Reporter& reporter, const Workgroup& group, Origins& origins)
    : reporter_(reporter), origins_(origins), waves_(group.waves.size()), lds_(group.lds.size(), never_written) {}

void Values::use_tagged_sources(const Wave& wave, const Facts& facts) {
    const Instruction& instruction = facts.instruction;
    const RegisterTags& registers = waves_[wave.number].registers;
    if (instruction.category == Category::branch) {
        for (const Operand& operand : facts.read) {
            report_use(wave, facts, registers.find(operand, Taint::uninitialized, all_lanes), "branches on");
        }
        return;
    }
    const bool computes = !instruction.has(loads) && !instruction.has(stores) && !facts.written.empty();
    const bool drops_nans = facts.result_type != FloatType::none || facts.compares;
    if (computes && (!drops_nans || registers.has_uninitialized(facts.reads))) {
        if (probe_ == nullptr) {
            probe_ = std::make_unique<Probe>();
        }
        probe_->run(wave, facts, registers);
        probed_ = true;
    }
}

void Values::after(const Wave& wave, const Facts& facts) {
    RegisterTags& registers = waves_[wave.number].registers;
    const bool is_float =
        !follow_division(wave, facts, waves_[wave.number].division) && facts.result_type != FloatType::none;
    const bool makes_nan = is_float && has_nan(wave, facts);
    if (probed_ || makes_nan) {
        const Lanes inherited = makes_nan ? inherited_nans(registers, facts) : Lanes{};
        for (const Operand& result : facts.written) {
            for (unsigned place = result.value; place < result.value + result.count; ++place) {
                if (result.is_vector()) {
                    tag_vector_result(wave, facts, place, makes_nan ? &inherited : nullptr);
                } else {
                    tag_scalar_result(wave, facts, place);
                }
            }
        }
        return;
    }
    if (registers.meets(facts.writes)) {
        for (const Operand& result : facts.written) {
            registers.clear(result, written_lanes(wave, facts));
        }
    }
    if (!arrivals_.empty()) {
        land_arrivals(wave);
    }
}

void Values::tag_vector_result(const Wave& wave, const Facts& facts, unsigned place, const Lanes* inherited) {
    Lanes tags = probed_ ? probe_->vector_tags(wave, place, Taint::uninitialized) : Lanes{};
    const bool is_low_word = facts.result_type == FloatType::f64 && (place - facts.instruction.result.value) % 2 == 0;
    if (facts.result_type == FloatType::none) {
        const Lanes moved = probe_->vector_tags(wave, place, Taint::nan);
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            const std::uint32_t nans =
                nan_halves(FloatType::none, wave.vector[place][lane]) & ~nonzero_halves(tags[lane]);
            tags[lane] |= nans & nonzero_halves(moved[lane]) & in_each_byte(top_tag(moved[lane]));
        }
    } else if (inherited != nullptr && !is_low_word) {
        tag_nans(wave, facts, place, *inherited, tags);
    }
    waves_[wave.number].registers.set_vector(place, tags, written_lanes(wave, facts));
}

// A NaN that inherits no tag is made here.
void Values::tag_nans(const Wave& wave, const Facts& facts, unsigned place, const Lanes& inherited, Lanes& tags) {
    const FloatType type = facts.result_type;
    const Lanes& result = wave.vector[place];
    static const auto sort = simd<sort_nans>();
    Made made;
    sort(type, result, inherited, tags, made);
    const bool has_old = facts.overwrites_source && facts.instruction.category != Category::mfma;
    const bool keeps_half = has_old && facts.instruction.has(reads_result) && type <= FloatType::bf16;
    for_each_lane(made.any != 0 ? written_lanes(wave, facts) : 0, [&](unsigned lane) {
        made.halves[lane] &= keeps_half ? nonzero_halves(result[lane] ^ old_result_[0][lane]) : ~0U;
        if (made.halves[lane] != 0) {
            const auto old = std::span(old_result_).first(has_old ? old_count(facts) : 0);
            const Tag tag = origin(Taint::nan, facts, [&] { return tell_making(wave, facts, lane, old); });
            tags[lane] |= made.halves[lane] & in_each_byte(tag);
        }
    });
}

void Values::tag_scalar_result(const Wave& wave, const Facts& facts, unsigned place) {
    ScalarTag tag;
    if (probed_) {
        tag = probe_->scalar_tag(wave, place, Taint::uninitialized);
        if (tag.bits == 0 && !facts.compares) {
            tag = probe_->scalar_tag(wave, place, Taint::nan);
            tag.bits = nonzero_halves(tag.bits) & nan_halves(FloatType::none, wave.scalar[place]);
        }
    }
    // Choosing the active lanes is how a wave branches on a vector value.
    if (place - sreg::exec < 2) {
        if (tag.bits_with(Taint::uninitialized) != 0) {
            report_use(wave, facts, tag.tag, "branches on");
        }
        tag = {};
    }
    waves_[wave.number].registers.set_scalar(place, tag);
}

void Values::report_use(const Wave& wave, const Facts& facts, Tag tag, const char* use) {
    if (tag == no_tag) {
        return;
    }
    reporter_.report(Kind::uninitialized, facts, tag, 1, [&] {
        const Origin& from = origins_.at(tag);
        return Sighting{reporter_.place(facts), from.place,
                        fmt::format("wave {} {} a value that comes from {}, read at {}", wave.number, use, from.story,
                                    from.place.name),
                        "write that memory first, or mask the value with a select: a product with 0 keeps a NaN"};
    });
}

} // namespace ckit::sim::check
