// A backward dynamic slice: goes through a recording from its position to its start, with the set of bits that are
// wanted. An instruction that wrote some of them is a link of the path, and what it made them of is wanted next.
#pragma once

#include "sim/debug/dependences.hpp"
#include "sim/debug/recording.hpp"

#include <set>

namespace ckit::sim::debug {

/// What a value is wanted for.
struct Use {
    std::optional<ElementType> type; ///< as its consumer reads it
    bool is_control = false;         ///< it serves a condition or an address
    bool is_factor = false;
};

/// One element that one instruction gave to the path.
struct Link {
    std::size_t position = 0;
    const Instruction* instruction = nullptr;
    unsigned wave = 0;
    unsigned lane = 0;
    Action action = Action::compute;
    Use use;
    ElementType type = ElementType::i32;
    std::uint64_t bits = 0;
    std::optional<Space> space;
    std::uint64_t address = 0;
    std::string comparison; ///< of a condition

    const Operands* operands = nullptr;
    std::uint32_t wanted = 0; ///< of the result's register
};

class Slice {
public:
    enum class Reach {
        inputs,        ///< the data alone, through LDS to global memory
        nearest_loads, ///< with conditions and what they are made of, which is data if they compare floats; not through
                       ///< LDS
    };

    /// The slice ends where `visit` returns false.
    Slice(Recording& recording, Reach reach, std::function<bool(const Link&)> visit);

    void want_memory(Space space, unsigned wave, unsigned lane, std::uint64_t address, const Use& use);
    void want(unsigned wave, const RegisterBits& bits, const Use& use);

    /// Of the step at the recording's position.
    void want_address(const Step& step, unsigned lane, const Use& use);

    /// Goes back to this position.
    void run(std::size_t until = 0);

    /// After `run`: the bytes of global memory that were loaded and not stored before, and what else was used.
    const std::unordered_map<std::uint64_t, Use>& inputs() const { return global_; }
    Strings other_sources() const;

private:
    struct Wanted {
        RegisterBits bits;
        Use use;
    };
    using WantedRegisters = std::map<std::pair<Operand::Kind, unsigned>, Wanted>;

    /// The wanted results of the step that is being undone.
    struct Result : Wanted {
        Lanes value;
    };

    const Operands& operands_of(const Instruction& instruction);
    std::vector<Result> take_results(const Step& step, const Operands& operands);
    void emit(const Step& step, Link link);
    void emit_results(const Step& step, const std::vector<Result>& results, Action action);
    void want_lane(unsigned wave, const Operand& operand, unsigned lane, const Use& use);

    // slice_memory.cpp
    std::unordered_map<std::uint64_t, Use>& wanted_bytes(Space space);
    std::uint64_t key_of(Space space, unsigned wave, unsigned lane, std::uint64_t address) const;
    void undo_store(const Step& step, const KeptAccess& access, unsigned lane);
    void undo_direct_load(const Step& step, unsigned lane, unsigned byte, const Use& use, const Link& store);
    void undo_load(const Step& step, const std::vector<Result>& results);
    void undo_lane_load(const Step& step, const KeptAccess& access, const Result& result, const Result* high,
                        unsigned lane);
    void undo_transposed_load(const Step& step, const std::vector<Result>& results);
    void loaded(const Step& step, const KeptAccess& access, Link link, unsigned bytes);

    // slice.cpp
    void undo_comparison(const Step& step, const Operands& operands, const std::vector<Result>& results);
    void undo_matrix(const Step& step, const Operands& operands, const std::vector<Result>& results);
    void undo_computation(const Step& step, const Operands& operands, const std::vector<Result>& results);

    Recording* recording_;
    Reach reach_;
    std::function<bool(const Link&)> visit_;
    bool goes_on_ = true;

    std::vector<WantedRegisters> registers_; ///< by wave
    std::unordered_map<std::uint64_t, Use> global_;
    std::unordered_map<std::uint64_t, Use> lds_;
    std::unordered_map<std::uint64_t, Use> scratch_;
    std::set<std::string> notes_;

    std::unordered_map<const Instruction*, Operands> operands_;
    Dependences dependences_;
};

/// The type in which to show `bytes` bytes that are wanted for this use: half of an f32 is a bf16.
ElementType shown_type(const Use& use, unsigned bytes);

} // namespace ckit::sim::debug
