// What the simulator can execute, by mnemonic. Each family of instructions adds its definitions in one function.
#pragma once

#include "sim/instruction.hpp"

#include <string_view>
#include <unordered_map>

namespace ckit::gpu {
enum class Arch;
}

namespace ckit::sim {

/// How a source reads a constant: 1.0 is other bits in each float type, and a literal is the high half of an f64.
enum class Type : std::uint8_t { b32, b64, i64, f64, f16, bf16 };

/// What `Definition::bind` is given beside the instruction.
struct Binding {
    gpu::Arch arch;
    Description& description;
};

struct Definition {
    Handler execute = nullptr;
    Category category = Category::valu;
    std::uint8_t results = 1;    ///< how many of the assembler's operands, from the first, are results: 0 to 2
    std::array<Type, 5> types{}; ///< of the sources
    Effects effects = 0;
    const void* detail = nullptr;

    /// Runs once for each decoded instruction, after all of the above was put into it. It may change anything: pick
    /// a handler for these operands and modifiers, or attach a detail. A null handler means "not implemented".
    void (*bind)(Instruction&, Binding&) = nullptr;
};

class InstructionSet {
public:
    /// Every family's instructions, for all targets: the disassembler knows which of them a target has.
    InstructionSet();

    /// The mnemonic is LLVM's, without _e32, _e64, _dpp or _sdwa.
    void add(std::string mnemonic, const Definition& definition);

    /// A copy that lives as long as the set, for a definition's detail.
    template <typename T>
    const T* keep(T detail) {
        return static_cast<const T*>(details_.emplace_back(std::make_shared<T>(std::move(detail))).get());
    }

    /// Null for an instruction that is not implemented.
    const Definition* find(std::string_view mnemonic) const;

    std::vector<std::string> mnemonics() const; ///< sorted

private:
    std::unordered_map<std::string, Definition> definitions_;
    std::vector<std::shared_ptr<const void>> details_;
};

/// Made on first use.
const InstructionSet& instruction_set();

void add_scalar_alu(InstructionSet& set);
void add_control(InstructionSet& set);
void add_scalar_memory(InstructionSet& set);
void add_lds(InstructionSet& set);
void add_vector_memory(InstructionSet& set);
void add_matrix(InstructionSet& set);
void add_vector_alu(InstructionSet& set);

} // namespace ckit::sim
