// One kernel's machine code, with what `trace` and `isa` both need: the kind of each instruction and the hot loop.
#pragma once

#include "host/host.hpp"
#include "report/kernel.hpp"

namespace ckit::explore {

enum class Kind {
    matrix,
    global_load,
    global_store,
    lds_read,
    lds_write,
    wait,
    barrier,
    spill,
    accumulator_move,
    branch,
    vector,
    scalar
};

std::string_view to_string(Kind kind);

/// The kind's letter in the one-line picture of a loop, or 0 for a kind that is left out there.
char letter_of(Kind kind);

/// Scratch accesses count as spills, and so do moves to and from lanes in a kernel that spills scalar registers.
Kind kind_of(const report::Instruction& instruction, const report::Kernel& kernel);

/// The indexes of the hot loop's instructions, in order; none where there is no loop. No run is behind it: it is the
/// deepest loop with matrix instructions of its own and among those the one with most, or else the deepest and longest.
std::vector<std::size_t> find_hot_loop(const report::Listing& listing);

struct MachineCode {
    report::Listing listing;
    std::vector<bool> hot; ///< for each instruction
    Strings notices;
};

MachineCode analyse(report::Listing listing);

struct KernelChoice {
    std::string part; ///< of the name, the symbol or the short name, or a kernel's number; empty for any
    std::optional<std::string> gpu;
};

/// Reads the largest of the kernels that match, and lists the others in a notice. Throws a usage Error if none does.
MachineCode read_machine_code(host::Host& local, const Path& file, const KernelChoice& choice);

/// "fmha_fwd fp16 ... (gfx942)"
std::string label_of(const report::Kernel& kernel);

} // namespace ckit::explore
