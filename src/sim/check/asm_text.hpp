// What the source text of an asm statement says of its instructions. Line tables do not tell them from those that the
// compiler makes on the same line.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ckit::sim::check {

struct AsmText {
    std::vector<std::string> mnemonics; ///< up to the first macro or directive
    bool is_whole = false;              ///< there was none
};

/// Nothing if no asm statement starts on that line, or the file is gone.
std::optional<AsmText> read_asm_text(const std::string& file, int line);

/// The part of a line's instructions that is the statement around the one at `index`. It is empty if that one is the
/// compiler's, and all of them if the text does not tell.
std::span<const std::string> find_statement(const AsmText& text, std::span<const std::string> instructions,
                                            std::size_t index);

} // namespace ckit::sim::check
