#include "codeobj/symbol_table.hpp"

#include <algorithm>

namespace ckit::codeobj {
namespace {

/// The full table has the local functions too; a stripped image keeps only the dynamic one.
const ElfFile::Elf_Shdr& best_table(const ElfFile& elf, const std::string& origin) {
    const auto sections = checked(elf.sections(), origin);
    for (const unsigned type : {llvm::ELF::SHT_SYMTAB, llvm::ELF::SHT_DYNSYM}) {
        const auto* found =
            std::ranges::find_if(sections, [&](const auto& section) { return section.sh_type == type; });
        if (found != sections.end()) {
            return *found;
        }
    }
    throw_corrupt(origin, "it has no symbol table");
}

std::optional<Symbol> symbol_at(const std::vector<Symbol>& sorted, std::uint64_t address) {
    const auto after = std::ranges::upper_bound(sorted, address, {}, &Symbol::address);
    if (after == sorted.begin() || address - std::prev(after)->address >= std::prev(after)->size) {
        return std::nullopt;
    }
    return *std::prev(after);
}

} // namespace

SymbolTable::SymbolTable(const ElfFile& elf, const std::string& origin) {
    const auto& table = best_table(elf, origin);
    const auto names = checked(elf.getStringTableForSymtab(table), origin);
    for (const auto& entry : checked(elf.symbols(&table), origin)) {
        const bool is_function = entry.getType() == llvm::ELF::STT_FUNC;
        if (entry.isUndefined() || entry.isAbsolute() || (!is_function && entry.getType() != llvm::ELF::STT_OBJECT)) {
            continue;
        }
        Symbol symbol{checked(entry.getName(names), origin), entry.st_value, entry.st_size};
        if (is_function && symbol.size == 0) {
            // Hand-written assembly gives no size: its code runs to the next function or the section's end.
            const auto* section = checked(elf.getSection(entry.st_shndx), origin);
            symbol.size = section->sh_addr + section->sh_size - symbol.address;
        }
        (is_function ? functions_ : variables_).push_back(symbol);
    }
    std::ranges::stable_sort(functions_, {}, &Symbol::address);
    std::ranges::stable_sort(variables_, {}, &Symbol::address);
    for (std::size_t next = 1; next < functions_.size(); ++next) {
        auto& function = functions_[next - 1];
        function.size = std::min(function.size, functions_[next].address - function.address);
    }
    for (const auto& variable : variables_) {
        variables_by_name_.emplace(variable.name, variable);
    }
}

std::optional<Symbol> SymbolTable::find_variable(std::string_view name) const {
    const auto found = variables_by_name_.find(name);
    return found != variables_by_name_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Symbol> SymbolTable::variable_at(std::uint64_t address) const {
    return symbol_at(variables_, address);
}

std::optional<Symbol> SymbolTable::function_at(std::uint64_t address) const {
    return symbol_at(functions_, address);
}

} // namespace ckit::codeobj
