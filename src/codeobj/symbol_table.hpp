// The functions and variables of a code object, by name and by address.
#pragma once

#include "codeobj/code_object.hpp"
#include "codeobj/elf.hpp"

#include <unordered_map>

namespace ckit::codeobj {

class SymbolTable {
public:
    SymbolTable(const ElfFile& elf, const std::string& origin);

    std::optional<Symbol> find_variable(std::string_view name) const;
    std::optional<Symbol> variable_at(std::uint64_t address) const;
    std::optional<Symbol> function_at(std::uint64_t address) const;

private:
    std::vector<Symbol> functions_; ///< sorted by address, like the variables
    std::vector<Symbol> variables_;
    std::unordered_map<std::string_view, Symbol> variables_by_name_;
};

} // namespace ckit::codeobj
