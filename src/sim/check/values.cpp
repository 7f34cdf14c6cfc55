#include "sim/check/values.hpp"

#include "sim/check/nans.hpp"

#include <fmt/core.h>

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
    } else if (!instruction.has(loads) && !instruction.has(stores) && !facts.written.empty()) {
        if (probe_ == nullptr) {
            probe_ = std::make_unique<Probe>();
        }
        probe_->run(wave, facts, registers);
        probed_ = true;
    }
}

void Values::after(const Wave& wave, const Facts& facts) {
    RegisterTags& registers = waves_[wave.number].registers;
    if (probed_ || (facts.result_type != FloatType::none && has_nan(wave, facts))) {
        for (const Operand& result : facts.written) {
            for (unsigned place = result.value; place < result.value + result.count; ++place) {
                if (result.is_vector()) {
                    tag_vector_result(wave, facts, place);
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

void Values::tag_vector_result(const Wave& wave, const Facts& facts, unsigned place) {
    Lanes tags = probed_ ? probe_->vector_tags(wave, place, Taint::uninitialized) : Lanes{};
    const bool is_low_word = facts.result_type == FloatType::f64 && (place - facts.instruction.result.value) % 2 == 0;
    if (!is_low_word && (facts.result_type != FloatType::none || probe_->without_nans(place) != nullptr)) {
        tag_nans(wave, facts, place, tags);
    }
    waves_[wave.number].registers.set_vector(place, tags, written_lanes(wave, facts));
}

// A NaN is inherited if it would not be there had the tagged NaNs been numbers. Otherwise it is made here.
void Values::tag_nans(const Wave& wave, const Facts& facts, unsigned place, Lanes& tags) {
    const FloatType type = facts.result_type;
    const Lanes& result = wave.vector[place];
    const Lanes* without = probed_ ? probe_->without_nans(place) : nullptr;
    const Lanes inherited = probed_ ? probe_->vector_tags(wave, place, Taint::nan) : Lanes{};
    const bool has_old = facts.overwrites_source && facts.instruction.category != Category::mfma;
    const bool keeps_half = has_old && facts.instruction.has(reads_result) && type <= FloatType::bf16;

    for_each_lane(written_lanes(wave, facts), [&](unsigned lane) {
        const std::uint32_t nans = nan_halves(type, result[lane]) & ~nonzero_halves(tags[lane]);
        if (nans == 0) {
            return;
        }
        std::uint32_t made = type == FloatType::none ? 0 : nans;
        made &= without != nullptr ? nan_halves(type, (*without)[lane]) : ~0U;
        made &= keeps_half ? nonzero_halves(result[lane] ^ old_result_[0][lane]) : ~0U;
        tags[lane] |=
            nans & ~made & nonzero_halves(inherited[lane]) & in_each_byte(tag_with(Taint::nan, inherited[lane]));
        if (made != 0) {
            const auto old = std::span(old_result_).first(has_old ? old_count(facts) : 0);
            tags[lane] |=
                made & in_each_byte(origin(Taint::nan, facts, [&] { return tell_making(wave, facts, lane, old); }));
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
