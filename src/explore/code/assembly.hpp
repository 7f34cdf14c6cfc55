// A kernel's assembly beside its source lines, and the difference between two builds of it.
#pragma once

#include "explore/code/machine_code.hpp"
#include "explore/code/sources.hpp"

namespace ckit::explore {

struct AssemblyLine {
    std::uint64_t offset = 0; ///< from the kernel's first instruction
    std::string text;
    std::string kind;
    bool hot = false;
    std::optional<std::uint64_t> branch_target; ///< an offset too
    std::string file;                           ///< of the innermost frame above CK's core and its warp GEMMs
    int line = 0;
    std::string source;
};
CKIT_DECLARE_JSON(AssemblyLine);

using Counts = std::map<std::string, unsigned>;

struct CodeSummary {
    report::Kernel kernel;
    std::string label;
    Counts counts; ///< by kind
    Counts hot_counts;
    unsigned hot_matrix_cycles = 0;
    std::string hot_order; ///< a letter for each run of matrix, memory and waiting instructions: "G4 | R2 . M8"
};
CKIT_DECLARE_JSON(CodeSummary);

struct Assembly {
    std::string source = "static";
    CodeSummary summary;
    std::vector<AssemblyLine> lines;
    std::optional<CodeSummary> against;
    std::string diff; ///< unified, from `against` to this build, without register numbers and branch distances
    Strings notices;
};
void to_json(Json& json, const Assembly& assembly);

enum class Extent {
    hot_loop, ///< or the whole kernel, where it has no loop or is short
    whole,
};

Assembly annotate(const MachineCode& code, Sources& sources, Extent extent);
Assembly compare(const MachineCode& code, const MachineCode& against, Extent extent, host::Host& local);

std::string to_text(const Assembly& assembly);

} // namespace ckit::explore
