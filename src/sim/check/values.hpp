// Follows uninitialized data and NaNs through the instructions of one workgroup. Neither is a finding by itself:
// padding may be loaded and never used, and a NaN may be masked. It becomes one where it is put to use.
#pragma once

#include "sim/check/origins.hpp"
#include "sim/check/probe.hpp"
#include "sim/check/shadow.hpp"

namespace ckit::sim::check {

class Values {
public:
    Values(Reporter& reporter, const Workgroup& group, Origins& origins);

    void before(const Wave& wave, const Facts& facts) {
        const Instruction& instruction = facts.instruction;
        if (facts.overwrites_source && facts.result_type != FloatType::none && instruction.category != Category::mfma) {
            std::copy_n(&wave.vector[instruction.result.value], old_count(facts), old_result_.begin());
        }
        probed_ = false;
        if (waves_[wave.number].registers.meets(facts.reads)) {
            use_tagged_sources(wave, facts);
        }
    }

    void after(const Wave& wave, const Facts& facts);

    RegisterMask mask(const Wave& wave) const {
        return waves_[wave.number].registers.mask() | waves_[wave.number].division.mask();
    }

    /// Comes first for each access. It is followed by `global` or by `local`.
    void check_address(const Wave& wave, const Facts& facts, const Access& access);
    void global(const Wave& wave, const Facts& facts, const Access& access, std::span<const Run> runs);
    void local(const Wave& wave, const Facts& facts, const Access& access);

private:
    struct WaveValues {
        RegisterTags registers;
        RegisterSet division;
        std::vector<Tag> scratch; ///< lane after lane; empty until tagged data is spilled
    };

    /// The tags of one lane's part of an access.
    using Piece = std::array<Tag, 64>;

    /// Tags on their way from memory to a register, which gets them when the instruction is done.
    struct Arrival {
        Operand::Kind kind;
        unsigned place;
        Lanes tags;
    };

    static unsigned old_count(const Facts& facts) { return std::min<unsigned>(facts.instruction.result.count, 2); }

    // values.cpp: registers
    void use_tagged_sources(const Wave& wave, const Facts& facts);
    void tag_vector_result(const Wave& wave, const Facts& facts, unsigned place, const Lanes* inherited);
    void tag_scalar_result(const Wave& wave, const Facts& facts, unsigned place);
    void tag_nans(const Wave& wave, const Facts& facts, unsigned place, const Lanes& inherited, Lanes& tags);
    void report_use(const Wave& wave, const Facts& facts, Tag tag, const char* use);

    template <typename Tell>
    Tag origin(Taint taint, const Facts& facts, Tell tell) {
        const auto [known, is_new] = origin_tags_.try_emplace(facts.address());
        if (is_new) {
            known->second = origins_.add(taint, reporter_.place(facts), facts.mnemonic(), tell());
        }
        return known->second;
    }

    // memory_values.cpp: loads and stores
    bool stores_tags(const Wave& wave, const Facts& facts, const Access& access) const;
    Piece stored_tags(const Wave& wave, const Facts& facts, const Access& access, unsigned lane) const;
    void deliver(const Facts& facts, const Access& access, unsigned lane, const Piece& tags);
    void land_arrivals(const Wave& wave);
    void load_global(const Wave& wave, const Facts& facts, const Access& access, Shadow& shadow, unsigned lane);
    void store_global(const Wave& wave, const Facts& facts, const Access& access, Shadow& shadow, unsigned lane);
    void load_local(const Facts& facts, const Access& access, const Tag* memory, unsigned lane);
    void report_nan(const Facts& store, Shadow& shadow, Tag tag, std::uint64_t address);

    Reporter& reporter_;
    Origins& origins_;
    std::vector<WaveValues> waves_;
    std::vector<Tag> lds_;
    std::map<std::uint32_t, Tag> origin_tags_; ///< by the instruction's address

    // Of the instruction that is executing.
    std::unique_ptr<Probe> probe_;
    bool probed_ = false;
    std::array<Lanes, 2> old_result_;
    std::vector<Arrival> arrivals_;
};

} // namespace ckit::sim::check
