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

    [[gnu::always_inline]] void before(const Wave& wave, const InstructionInfo& info) {
        const Instruction& instruction = info.instruction;
        if (info.overwrites_source && info.result_type != FloatType::none && keeps_old_result(instruction)) {
            std::copy_n(&wave.vector[instruction.result.value], old_count(info), old_result_.begin());
        }
        probed_ = false;
        if (waves_[wave.number].registers.meets(info.reads)) {
            use_tagged_sources(wave, info);
        }
    }

    [[gnu::always_inline]] void after(const Wave& wave, const InstructionInfo& info) {
        const WaveValues& values = waves_[wave.number];
        const RegisterMask followed = values.registers.mask() | values.division.mask();
        if (info.result_type != FloatType::none || info.starts_division || probed_ || !arrivals_.empty() ||
            (followed & info.touches.mask()) != 0) {
            tag_results(wave, info);
        }
    }

    RegisterMask mask(const Wave& wave) const {
        return waves_[wave.number].registers.mask() | waves_[wave.number].division.mask();
    }

    /// Comes first for each access. It is followed by the call for its space.
    void check_address(const Wave& wave, const InstructionInfo& info, const Access& access);
    void global(const Wave& wave, const InstructionInfo& info, const Access& access, std::span<const Run> runs);
    void lds(const Wave& wave, const InstructionInfo& info, const Access& access);
    void scratch(const Wave& wave, const InstructionInfo& info, const Access& access);

private:
    struct WaveValues {
        RegisterTags registers;
        RegisterSet division;
        std::vector<Lanes> scratch; ///< shaped like Wave::scratch, as far as the wave has used it
    };

    /// The tags of one lane's part of an access.
    using Piece = std::array<Tag, 64>;

    /// Tags on their way from memory to a register, which gets them when the instruction is done.
    struct Arrival {
        Operand::Kind kind;
        unsigned place;
        Lanes tags;
    };

    static unsigned old_count(const InstructionInfo& info) {
        return std::min<unsigned>(info.instruction.result.count, 4);
    }

    /// A message shows the operands, but not a matrix instruction's C.
    static bool keeps_old_result(const Instruction& instruction) {
        return instruction.category != Category::mfma || instruction.result.value != instruction.sources[2].value;
    }

    // values.cpp: registers
    void use_tagged_sources(const Wave& wave, const InstructionInfo& info);
    void tag_results(const Wave& wave, const InstructionInfo& info);
    void tag_vector_result(const Wave& wave, const InstructionInfo& info, unsigned place, const Lanes* inherited);
    void tag_scalar_result(const Wave& wave, const InstructionInfo& info, unsigned place);
    void tag_nans(const Wave& wave, const InstructionInfo& info, unsigned place, const Lanes& inherited, Lanes& tags);
    void report_use(const Wave& wave, const InstructionInfo& info, Tag tag, const char* use);

    template <typename Tell>
    Tag origin(Taint taint, const InstructionInfo& info, Tell tell) {
        const auto [known, is_new] = origin_tags_.try_emplace(info.address());
        if (is_new) {
            known->second = origins_.add(taint, reporter_.place(info), info.mnemonic(), Story{tell()});
        }
        return known->second;
    }

    // memory_values.cpp: loads and stores
    bool stores_tags(const Wave& wave, const InstructionInfo& info, const Access& access) const;
    Piece stored_tags(const Wave& wave, const InstructionInfo& info, const Access& access, unsigned lane) const;
    void deliver(const InstructionInfo& info, const Access& access, unsigned lane, const Piece& tags);
    void land_arrivals(const Wave& wave);
    void load_global(const Wave& wave, const InstructionInfo& info, const Access& access, std::span<const Run> runs);
    void store_global(const Wave& wave, const InstructionInfo& info, const Access& access, Shadow& shadow,
                      unsigned lane);

    // `memory(lane, address)` is the tag of a byte, and `name(lane, address)` what a message calls it.
    template <typename Memory, typename Name>
    void load(const Wave& wave, const InstructionInfo& info, const Access& access, LaneMask lanes, Memory memory,
              Name name);
    template <typename Memory>
    void store_local(const Wave& wave, const InstructionInfo& info, const Access& access, Memory memory);

    void report_nan(const InstructionInfo& store, Shadow& shadow, Tag tag, std::uint64_t offset);

    Reporter& reporter_;
    Origins& origins_;
    std::vector<WaveValues> waves_;
    std::vector<Tag> lds_;
    std::map<std::uint32_t, Tag> origin_tags_; ///< by the instruction's address

    // Of the instruction that is executing.
    std::unique_ptr<Probe> probe_;
    bool probed_ = false;
    std::array<Lanes, 4> old_result_;
    std::vector<Arrival> arrivals_;
};

} // namespace ckit::sim::check
