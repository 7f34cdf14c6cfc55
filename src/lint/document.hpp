// A Markdown or reStructuredText file as the pieces that rules look at, each with its line.
#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace ckit::lint {

enum class PieceKind { code, strong, link };

struct Piece {
    PieceKind kind;
    std::string text;
    int line;
};

struct Fence {
    std::string language; ///< in lower case
    int first_line = 0;
    Strings lines;
};

struct Document {
    std::string path; ///< from the root
    Strings lines;
    std::optional<std::string> frontmatter; ///< from line 2
    std::vector<Piece> pieces;
    std::vector<Fence> fences;

    bool is_skill() const { return Path(path).filename() == "SKILL.md"; }
    const std::string& line(int number) const { return lines.at(number - 1); }
};

Document parse_document(std::string path, std::string_view bytes);

} // namespace ckit::lint
