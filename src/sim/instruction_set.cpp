#include "sim/instruction_set.hpp"

#include "sim/fault.hpp"

#include <algorithm>

namespace ckit::sim {

InstructionSet::InstructionSet() {
    for (const auto add_family :
         {add_scalar_alu, add_control, add_scalar_memory, add_lds, add_vector_memory, add_matrix, add_vector_alu}) {
        add_family(*this);
    }
}

void InstructionSet::add(std::string mnemonic, const Definition& definition) {
    definitions_.insert_or_assign(std::move(mnemonic), definition);
}

const Definition* InstructionSet::find(std::string_view mnemonic) const {
    const auto found = definitions_.find(std::string(mnemonic));
    return found == definitions_.end() ? nullptr : &found->second;
}

std::vector<std::string> InstructionSet::mnemonics() const {
    std::vector<std::string> names;
    names.reserve(definitions_.size());
    for (const auto& [name, definition] : definitions_) {
        names.push_back(name);
    }
    std::ranges::sort(names);
    return names;
}

const InstructionSet& instruction_set() {
    // Never destroyed: a program may launch kernels from its own static destructors.
    static const auto* const set = new InstructionSet;
    return *set;
}

void unimplemented(const std::string& what) {
    throw Stop(FaultKind::unimplemented, what + " is not implemented");
}

} // namespace ckit::sim
