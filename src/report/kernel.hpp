// What a code object says about its kernels, with no run: the answers of the helper program ckit-codeobj.
// toolchain/code_objects.hpp asks the questions.
#pragma once

#include "report/records.hpp"

namespace ckit::report {

/// The "version" of the helper's answers.
inline constexpr int kernel_format_version = 1;

struct Kernel {
    std::string name; ///< demangled
    std::string symbol;
    std::string target; ///< "gfx942"
    unsigned sgprs = 0;
    unsigned vgprs = 0; ///< without the AGPRs
    unsigned agprs = 0;
    unsigned total_vgprs = 0; ///< what a wave takes of the register file: both kinds, with the padding between
    unsigned sgpr_spills = 0;
    unsigned vgpr_spills = 0;
    unsigned scratch_bytes = 0;  ///< per lane
    unsigned lds_bytes = 0;      ///< static, per workgroup
    unsigned workgroup_size = 0; ///< the largest that it may be launched with
    unsigned wavefront_size = 0;
    unsigned kernarg_bytes = 0;
    bool dynamic_stack = false;
    std::uint64_t address = 0; ///< of its first instruction, in the code object
    std::uint64_t code_bytes = 0;
};
CKIT_DECLARE_JSON(Kernel);

struct Instruction {
    std::uint64_t address = 0;
    unsigned size = 0;
    std::string text; ///< "v_add_f32_e32 v1, v2, v3"; ".long 0x..." for bytes that are no instruction
    std::optional<std::uint64_t> branch_target;
    /// The inlined call chain, innermost first, as indexes of `Listing::frames`. Empty without line tables.
    std::vector<unsigned> frames;

    std::string_view mnemonic() const { return std::string_view(text).substr(0, text.find(' ')); }
};
CKIT_DECLARE_JSON(Instruction);

/// A kernel's machine code. Each frame stands once, because CK's chains are deep and its names run to kilobytes.
struct Listing {
    Kernel kernel;
    std::vector<Instruction> instructions;
    std::vector<Frame> frames; ///< functions are demangled linkage names where the debug information has them

    std::vector<Frame> frames_of(const Instruction& instruction) const;
};
CKIT_DECLARE_JSON(Listing);

/// The sorted mnemonics of each GPU target, without encoding suffixes such as _e32.
using Mnemonics = std::map<std::string, Strings>;

} // namespace ckit::report
