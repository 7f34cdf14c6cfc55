// Links, and paths in code.
#include "lint/rules.hpp"
#include "support/lexical.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace ckit::lint {
namespace {

/// A path that nothing has.
struct Mention {
    const Document* document;
    int line;
    std::string token;
    std::string path; ///< from the root
    bool is_sure;     ///< it can only mean a file of this repository; others need git's word that they once were
};

std::string decoded(std::string_view link) {
    static const RE2 escape("(.*?)%([0-9A-Fa-f]{2})", RE2::Latin1);
    std::string text;
    re2::StringPiece rest(link);
    unsigned byte = 0;
    for (std::string plain; RE2::Consume(&rest, escape, &plain, RE2::Hex(&byte));) {
        text += plain + static_cast<char>(byte);
    }
    return text + std::string(rest);
}

void add_link(const Tree& tree, const Document& document, const Piece& link, std::vector<Mention>& mentions) {
    const auto target = link.text.substr(0, link.text.find_first_of("#?"));
    const std::string path = normal(target.starts_with('/') ? Path(decoded(target.substr(1)))
                                                            : Path(document.path).parent_path() / decoded(target));
    const auto has_page = [&](const char* extension) { return tree.has(Path(path).replace_extension(extension)); };
    if (!target.empty() && !contains(target, ":") && !is_placeholder(normal(target).native()) &&
        !path.starts_with("..") && path != "." && !tree.has(path) && !has_page(".md") && !has_page(".rst") &&
        target.find_first_of("./") != std::string::npos) {
        mentions.push_back({&document, link.line, target, path, true});
    }
}

bool is_found(const Tree& tree, const Document& document, const std::string& path) {
    return tree.has(normal(Path(document.path).parent_path() / path)) || !tree.ending_with(path).empty();
}

void add_paths(const Tree& tree, const Document& document, const Snippet& snippet, std::vector<Mention>& mentions) {
    static const RE2 word(R"((?:^|[\s"'=(])((?:\./|\$\{CLAUDE_SKILL_DIR\}/)?([\w.-]+/[^\s"'`:;,()\[\]#|\\]*)))",
                          RE2::Latin1);
    static const RE2 makes(
        R"((?i)\b(creat\w+|new|writ\w+|generat\w+|output\w*|sav\w+|mkdir|touch|e\.g|example|such as)\b|>|(^|\s)-o\b)",
        RE2::Latin1);
    const auto& line = document.line(snippet.line);
    re2::StringPiece rest(snippet.text);
    for (std::string token, bare; RE2::FindAndConsume(&rest, word, &token, &bare);) {
        const std::string path = normal(bare);
        if (path.starts_with("..") || path == "." || path.empty() || is_placeholder(path) ||
            is_found(tree, document, path) || disowns(line)) {
            continue;
        }
        const auto folder = Path(path).parent_path();
        const bool has_folder =
            !folder.empty() && (tree.has(folder) || tree.has(normal(Path(document.path).parent_path() / folder)));
        const bool is_run =
            snippet.is_in({"bash", "sh", "shell", "console"}) &&
            RE2::PartialMatch(snippet.text, R"(^\s*(\$ )?((python3?|bash|sh|source) +|\./))" + RE2::QuoteMeta(bare));
        const bool is_whole_span = snippet.fence == nullptr && snippet.text.starts_with(token) &&
                                   (Path(path).has_extension() || bare.ends_with('/'));
        const bool is_sure = token.starts_with('$') || (has_folder && (is_run || is_whole_span) &&
                                                        !RE2::PartialMatch(replace_all(line, token, ""), makes));
        mentions.push_back({&document, snippet.line, bare, path, is_sure});
    }
}

/// In "`kernels/` has `a/`, `b/` and `c/`", one that is elsewhere is wrong, though some path ends with it.
void add_listed_folders(const Tree& tree, const Document& document, std::vector<Mention>& mentions) {
    std::map<int, Strings> lines;
    for (const auto& piece : document.pieces) {
        if (piece.kind == PieceKind::code && piece.text.ends_with('/')) {
            lines[piece.line].push_back(piece.text);
        }
    }
    for (const auto& [line, folders] : lines) {
        Strings missing;
        std::copy_if(folders.begin() + 1, folders.end(), std::back_inserter(missing),
                     [&, &base = folders[0]](const std::string& folder) {
                         return !tree.has(normal(base + folder)) && !tree.has(normal(folder));
                     });
        const auto inside = std::ranges::count_if(
            folders, [&, &base = folders[0]](const std::string& folder) { return tree.has(normal(base + folder)); });
        if (missing.size() == 1 && inside >= 3 && !is_placeholder(normal(missing[0]).native())) {
            mentions.push_back({&document, line, missing[0], normal(folders[0] + missing[0]), true});
        }
    }
}

void flag(const Linting& linting, const Mention& mention, const Fate* fate) {
    const auto namesakes = linting.tree.ending_with(Path(mention.path).filename());
    const auto moved_to = fate != nullptr ? fate->moved_to : std::nullopt;
    Guess guess{moved_to                ? moved_to
                : namesakes.size() == 1 ? std::optional(namesakes[0])
                                        : std::nullopt,
                moved_to && normal(mention.token) == mention.path};
    if (guess.name && normal(Path(mention.document->path).parent_path() / mention.token) == mention.path) {
        guess.name = Path(*guess.name).lexically_relative(Path(mention.document->path).parent_path());
        guess.is_certain = moved_to && !contains(*guess.name, " ");
    }
    linting.flag(*mention.document, mention.line, "path", mention.token,
                 fate == nullptr ? "there is no such file"
                                 : fmt::format("it was {} in {}", moved_to ? "moved" : "removed", fate->commit),
                 guess);
}

} // namespace

void check_paths(const Linting& linting) {
    const auto& tree = linting.tree;
    std::vector<Mention> mentions;
    for (const auto& document : linting.documents) {
        for (const auto& piece : document.pieces) {
            if (piece.kind == PieceKind::link) {
                add_link(tree, document, piece, mentions);
            }
        }
        for (const auto& snippet : snippets_of(document)) {
            add_paths(tree, document, snippet, mentions);
        }
        add_listed_folders(tree, document, mentions);
    }

    std::set<std::string> unique;
    std::ranges::transform(mentions, std::inserter(unique, unique.end()), &Mention::path);
    const auto ignored = tree.ignored({unique.begin(), unique.end()});
    std::erase_if(unique, [&](const std::string& path) { return ignored.contains(path); });
    const auto fates = tree.fates({unique.begin(), unique.end()});
    for (const auto& mention : mentions) {
        const auto fate = fates.find(mention.path);
        if (!ignored.contains(mention.path) &&
            (mention.is_sure || (fate != fates.end() && contains(mention.path, "/")))) {
            flag(linting, mention, fate == fates.end() ? nullptr : &fate->second);
        }
    }
}

} // namespace ckit::lint
