// Turns machine code into instructions that are ready to run.
#pragma once

#include "codeobj/disassembler.hpp"
#include "sim/instruction_set.hpp"

namespace ckit::sim {

/// For one thread at a time.
class Decoder {
public:
    explicit Decoder(gpu::Arch arch);

    /// The instruction that `code` starts with; `description` is filled in and must outlive it. Bytes that are no
    /// instruction, or one that is not implemented, give one that stops the kernel if it is ever reached.
    Instruction decode(std::span<const std::uint8_t> code, Description& description);

private:
    gpu::Arch arch_;
    codeobj::Disassembler disassembler_;
};

/// Whether running the instruction does more than stop the kernel as invalid or not implemented.
bool is_implemented(const Instruction& instruction);

} // namespace ckit::sim
