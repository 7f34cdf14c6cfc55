// The calls that lead from a kernel to its instructions, as the compiler's inlining records give them.
#pragma once

#include "explore/code/machine_code.hpp"
#include "explore/code/sources.hpp"

namespace ckit::explore {

/// A class or function at the line where it calls the next, or at the end of a chain an instruction.
struct Step {
    std::string layer; ///< "kernel", "pipeline", "block GEMM", "warp GEMM", "epilogue", "instruction", or empty
    std::string name;
    std::string file;
    int line = 0;
    unsigned count = 0; ///< instructions in the code, not executions
    unsigned in_hot_loop = 0;
    std::vector<Step> calls;
};
void to_json(Json& json, const Step& step);

struct Trace {
    std::string source = "static";
    std::string kernel;
    std::string label;
    std::string gpu;
    std::string of; ///< which instructions were followed
    std::vector<Step> calls;
    Strings notices;
};
void to_json(Json& json, const Trace& trace);

/// `of` is a part of a kind ("matrix", "lds", "global load") or of a mnemonic. By default it is the matrix
/// instructions, or in a kernel that has none, the global accesses.
Trace trace_calls(const MachineCode& code, Sources& sources, const std::optional<std::string>& of = {});

std::string to_text(const Trace& trace);

} // namespace ckit::explore
