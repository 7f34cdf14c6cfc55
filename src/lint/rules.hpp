// The rules, one source each, and what they share.
#pragma once

#include "lint/document.hpp"
#include "lint/lint.hpp"
#include "lint/tree.hpp"

#include <mutex>

namespace ckit::lint {

/// A code span, or one line of a fence.
struct Snippet {
    std::string text;
    int line;
    const Fence* fence = nullptr;

    bool is_in(std::initializer_list<std::string_view> languages) const;
};

std::vector<Snippet> snippets_of(const Document& document);

/// Whether the line speaks of a name as one that is gone, is not there yet, or is made up.
bool disowns(std::string_view line);
bool is_placeholder(std::string_view name);

class Linting {
public:
    const Tree& tree;
    const Settings& settings;
    const std::vector<Document>& documents;
    Report& report;
    mutable std::mutex reporting; ///< rules run side by side

    /// Unless the line or the settings opt out. A guess that is certain makes it fixable.
    void flag(const Document& document, int line, std::string kind, std::string token, std::string message,
              const Guess& guess = {}) const;
    void note(std::string notice) const;
};

void check_frontmatter(const Linting& linting);
void check_skill_references(const Linting& linting);
void check_paths(const Linting& linting);
void check_python_syntax(const Linting& linting);
void check_environment(const Linting& linting);
void check_commands(const Linting& linting, const std::vector<CommandShape>& commands);

/// Returns every mnemonic that LLVM has, if it had to look any up.
std::set<std::string> check_hardware(const Linting& linting);

/// An instruction's name is the hardware rule's to judge.
void check_python_symbols(const Linting& linting, const std::set<std::string>& mnemonics);
void check_other_symbols(const Linting& linting, const std::set<std::string>& mnemonics);

} // namespace ckit::lint
