#include "sim/check/probe.hpp"

#include <algorithm>

namespace ckit::sim::check {
namespace {

struct Filling {
    Taint taint;
    std::uint8_t vector;
    std::uint8_t scalar;
    std::uint8_t step; ///< from one source to the next, so that the difference of two sources does not cancel
};

// In every float format these are a NaN, which survives a product with 0, a huge number of each sign, which wins a
// maximum or a minimum, and an ordinary number. A lane mask needs all ones and all zeros.
constexpr std::array<Filling, 4> fillings = {{{Taint::uninitialized, 0xff, 0xff, 0},
                                              {Taint::uninitialized, 0x7a, 0x7a, 1},
                                              {Taint::uninitialized, 0xfa, 0x00, 0},
                                              {Taint::nan, 0x3c, 0x3c, 0}}};

void fill_vector(Lanes& to, const Lanes& from, const Lanes* tags, const Filling& filling) {
    if (tags == nullptr) {
        to = from;
        return;
    }
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const std::uint32_t bytes = bytes_with(filling.taint, (*tags)[lane]);
        to[lane] = (from[lane] & ~bytes) | (in_each_byte(filling.vector) & bytes);
    }
}

template <typename Visit>
void for_each_register(const std::vector<Operand>& operands, Operand::Kind kind, Visit visit) {
    for (const Operand& operand : operands) {
        for (unsigned offset = 0; operand.kind == kind && offset < operand.count; ++offset) {
            visit(operand.value + offset);
        }
    }
}

} // namespace

// A lane with no tag of its own can only have been changed by another lane's.
Probe::Sources Probe::find_sources(const Facts& facts, const RegisterTags& tags, Taint taint) {
    Sources found{.by_lane = tags.by_lane(facts.read, taint)};
    const std::uint32_t any = std::ranges::max(found.by_lane);
    found.any = static_cast<Tag>(any);
    std::ranges::replace(found.by_lane, 0U, any);
    return found;
}

void Probe::run(const Wave& wave, const Facts& facts, const RegisterTags& tags) {
    // Float arithmetic shows by its result whether a NaN went through.
    sources_[0] = tags.has_uninitialized(facts.reads) ? find_sources(facts, tags, Taint::uninitialized) : Sources{};
    sources_[1] = facts.result_type == FloatType::none ? find_sources(facts, tags, Taint::nan) : Sources{};
    for (std::size_t number = 0; number < fillings.size(); ++number) {
        if (sources(fillings[number].taint).any != no_tag) {
            run_trial(number, wave, facts, tags);
        }
    }
    compared_ = {};
    if (facts.compares) {
        find_compared(wave, facts, tags);
    }
}

void Probe::run_trial(std::size_t number, const Wave& wave, const Facts& facts, const RegisterTags& tags) {
    Filling filling = fillings[number];
    Trial& trial = trials_[number];
    if (trial.vector == nullptr) {
        trial.vector = std::make_unique_for_overwrite<Lanes[]>(vreg::count);
    }
    Wave copy = wave;
    copy.vector = trial.vector.get();
    copy.observed = false;
    for_each_register(facts.written, Operand::Kind::vector,
                      [&](unsigned place) { copy.vector[place] = wave.vector[place]; });
    for (const Operand& source : facts.read) {
        for (unsigned place = source.value; place < source.value + source.count; ++place) {
            if (source.is_vector()) {
                fill_vector(copy.vector[place], wave.vector[place], tags.vector(place), filling);
            } else {
                const std::uint32_t bits = tags.scalar(place).bits_with(filling.taint);
                copy.scalar[place] = (wave.scalar[place] & ~bits) | (in_each_byte(filling.scalar) & bits);
            }
        }
        filling.vector -= filling.step;
        filling.scalar -= filling.step;
    }
    facts.instruction.execute(copy, facts.instruction);
    trial.scalar = copy.scalar;
}

// No few values would show that `x == 42` depends on x, so a comparison depends on all that it reads.
void Probe::find_compared(const Wave& wave, const Facts& facts, const RegisterTags& tags) {
    const std::uint32_t width = facts.mnemonic().ends_with("16") ? 0xffff : 0xffff'ffff;
    LaneMask lanes = 0;
    for_each_register(facts.read, Operand::Kind::scalar, [&](unsigned place) {
        lanes |= (tags.scalar(place).bits_with(Taint::uninitialized) & width) != 0 ? all_lanes : 0;
    });
    for_each_register(facts.read, Operand::Kind::vector, [&](unsigned place) {
        const Lanes* tagged = tags.vector(place);
        for (unsigned lane = 0; tagged != nullptr && lane < lane_count; ++lane) {
            lanes |= LaneMask{(bytes_with(Taint::uninitialized, (*tagged)[lane]) & width) != 0} << lane;
        }
    });
    for (const Operand& result : facts.written) {
        if (result.value == sreg::scc) {
            compared_[sreg::scc] = lanes != 0 ? 1 : 0;
        } else {
            const LaneMask active = lanes & wave.exec();
            std::memcpy(&compared_[result.value], &active, sizeof active);
        }
    }
}

Lanes Probe::vector_tags(const Wave& wave, unsigned place, Taint taint) const {
    Lanes changed{};
    if (sources(taint).any == no_tag) {
        return changed;
    }
    for (std::size_t number = 0; number < fillings.size(); ++number) {
        for (unsigned lane = 0; fillings[number].taint == taint && lane < lane_count; ++lane) {
            changed[lane] |= trials_[number].vector[place][lane] ^ wave.vector[place][lane];
        }
    }
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        changed[lane] = nonzero_bytes(changed[lane]) & sources(taint).by_lane[lane];
    }
    return changed;
}

ScalarTag Probe::scalar_tag(const Wave& wave, unsigned place, Taint taint) const {
    if (sources(taint).any == no_tag) {
        return {};
    }
    std::uint32_t changed = taint == Taint::uninitialized ? compared_[place] : 0;
    for (std::size_t number = 0; number < fillings.size(); ++number) {
        changed |= fillings[number].taint == taint ? trials_[number].scalar[place] ^ wave.scalar[place] : 0;
    }
    return {changed, sources(taint).any};
}

} // namespace ckit::sim::check
