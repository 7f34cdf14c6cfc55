// Where instructions are in the source.
#pragma once

#include "report/records.hpp"
#include "sim/check/asm_text.hpp"
#include "sim/dispatch.hpp"

namespace ckit::sim::check {

struct Place {
    struct Source {
        std::string kernel;
        std::string instruction;
        std::vector<report::Frame> chain;
        report::Frame own;
    };

    /// All instructions of an asm statement have its first line, so one of several is known by its position.
    bool is_in_assembly() const { return position != 0; }

    std::string name;     ///< "transpose.hip:27", "moe.hpp:118 (instruction 412 of 725)", or else the address
    std::string identity; ///< the same for all instructions of one line of one kernel
    std::uint64_t address = 0;
    std::uint64_t statement = 0; ///< the address of the asm statement's first instruction
    unsigned position = 0;       ///< in it, from 1
    bool in_syncthreads = false;
    bool has_borrowed_line = false; ///< the compiler gave it none, so it has that of its data or of a neighbour
    std::shared_ptr<const Source> source;
};

/// The name of `first`'s line in the innermost function that leads to both. What must come between the two goes there,
/// and not into a helper that others share.
std::string line_before_parting(const Place& first, const Place& second);

/// Remembers the places that it has looked up. All members may be called from any thread.
class Places {
public:
    Place of(const Launch& launch, const Instruction& instruction);

    /// Whether no compiler made the kernel, and it has no line tables.
    bool is_all_assembly(const Launch& launch);

    /// When code has been unloaded.
    void clear();

private:
    using Key = std::pair<const codeobj::Kernel*, std::uint64_t>;

    /// Consecutive instructions of one line.
    struct Line {
        std::vector<std::uint64_t> addresses;
        std::vector<std::string> instructions;
        std::optional<AsmText> text;
    };

    Place locate(const Launch& launch, const Instruction& instruction);
    void find_position(const Launch& launch, Place& place);

    std::mutex mutex_;
    std::map<Key, Place> places_;
    std::map<const codeobj::Kernel*, bool> all_assembly_;
    std::map<Key, Line> lines_; ///< by the last address
};

} // namespace ckit::sim::check
