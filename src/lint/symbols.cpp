// C++ names, macros, and names that stand alone in a code span.
#include "lint/rules.hpp"

#include "support/cpp_lexer.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace ckit::lint {
namespace {

class CppNames {
public:
    explicit CppNames(const Tree& tree) {
        static const RE2 opening(R"((?m)^namespace (\w+)(?:::[\w:]+)?\s*\{)", RE2::Latin1);
        static const RE2 macro(R"((?m)^#\s*define ([A-Z][A-Z0-9]+_)\w+)", RE2::Latin1);
        for (const auto& source : tree.sources()) {
            if (source.path.ends_with(".py")) {
                continue;
            }
            // Only a file's first namespace is surely an outermost one.
            if (std::string name; RE2::PartialMatch(source.text, opening, &name)) {
                files_[name].push_back(&source);
            }
            re2::StringPiece rest(source.text);
            for (std::string prefix; RE2::FindAndConsume(&rest, macro, &prefix);) {
                ++macro_prefixes_[prefix];
            }
        }
        // Those who use CK add to its namespaces.
        for (const auto& [name, header] : {std::pair("ck", "ck/ck.hpp"), {"ck_tile", "ck_tile/core.hpp"}}) {
            if (std::ranges::none_of(tree.sources(), [&](const Source& each) { return each.path.ends_with(header); })) {
                files_.erase(name);
            }
        }
    }

    /// The words of the files that open the namespace. Null for one that is not the tree's own.
    const Words* words_of(const std::string& name) {
        // Projects add to these, but do not define them.
        static const auto foreign =
            split("std mlir llvm torch at c10 py pybind11 nb nanobind fmt testing detail impl boost");
        if (!files_.contains(name) || contains(foreign, name)) {
            return nullptr;
        }
        auto& words = words_[name];
        if (words.empty()) {
            for (const auto* source : files_[name]) {
                for_each_word(source->text, [&](std::string_view word) { words.insert(word); });
            }
        }
        return &words;
    }

    bool owns_macro_prefix(const std::string& name) {
        constexpr int fewest = 3;
        static const auto foreign =
            split("HIP_ CUDA_ CMAKE_ ROCM_ HSA_ AMD_ MAX_ MIN_ NUM_ USE_ ENABLE_ BUILD_ GPU_ TORCH_ LLVM_ MLIR_ TEST_");
        const auto prefix = name.substr(0, name.find('_') + 1);
        return macro_prefixes_[prefix] >= fewest && !contains(foreign, prefix);
    }

private:
    std::map<std::string, std::vector<const Source*>> files_;
    std::map<std::string, Words> words_;
    std::map<std::string, int> macro_prefixes_;
};

void check_qualified(const Linting& linting, CppNames& names, const Document& document, const Snippet& snippet) {
    static const RE2 qualified(R"((?:^|[^\w:])(\w+)((?:::\w+)+)([*{]?))", RE2::Latin1);
    const auto code = without_comments(snippet.text);
    re2::StringPiece rest(code);
    for (std::string outer, inner, pattern; RE2::FindAndConsume(&rest, qualified, &outer, &inner, &pattern);) {
        const auto* words = pattern.empty() ? names.words_of(outer) : nullptr;
        for (const auto& name : words != nullptr ? split(inner, ":") : Strings()) {
            if (!words->contains(name) && !is_placeholder(name)) {
                auto guess = guess_among(name, *words);
                guess.name = guess.name ? std::optional(outer + "::" + *guess.name) : std::nullopt;
                linting.flag(document, snippet.line, "symbol", outer + "::" + name,
                             fmt::format("the namespace {} has no {}", split(outer, ":")[0], name), guess);
                break;
            }
            outer += "::" + name;
        }
    }
}

/// Whether the line gives the name to somebody: "Triton's `name`". Nothing where it does not.
std::optional<std::string> owner_in(const std::string& line, const std::string& name) {
    std::string owner;
    return RE2::PartialMatch(line, RE2(R"((\w+)'s `+)" + name, RE2::Latin1), &owner) ? std::optional(owner)
                                                                                     : std::nullopt;
}

/// That of the repository's folder, or of an outermost Python package.
bool is_project_name(const Tree& tree, const std::string& name) {
    const auto is_outermost = [&](const Path& file) {
        return !tree.has(file.parent_path().parent_path() / "__init__.py");
    };
    return name == to_lower(tree.root().filename().string()) ||
           std::ranges::any_of(tree.ending_with(name + "/__init__.py"), is_outermost);
}

/// Variables such as TOOL_DEBUG_DUMP_IR are often put together from a prefix and an option's name, dump_ir.
bool is_composed(const std::string& name, const Words& words) {
    for (auto at = name.find('_'); at != name.rfind('_'); at = name.find('_', at + 1)) {
        if (words.contains(to_lower(name.substr(at + 1)))) {
            return true;
        }
    }
    return false;
}

void check_bare(const Linting& linting, CppNames& names, const Document& document, const Snippet& span,
                const Words& shown) {
    static const RE2 bare(R"((?:-D)?([A-Za-z_]\w{5,})(\(.*\)|<.*>|=\S*)?)", RE2::Latin1);
    static const RE2 compound(R"([a-z0-9]_[a-z0-9]|[a-z][A-Z])");
    const auto& words = linting.tree.words();
    std::string name;
    std::string suffix;
    if (!RE2::FullMatch(span.text, bare, &name, &suffix) || words.contains(name) || is_placeholder(name) ||
        contains(document.line(span.line), "e.g.")) {
        return;
    }
    const bool is_macro = name == to_upper(name);
    if (is_macro ? !names.owns_macro_prefix(name) || is_composed(name, words)
                 : !RE2::PartialMatch(name, compound) || shown.contains(name)) {
        return;
    }
    const auto owner = owner_in(document.line(span.line), name);
    const bool is_said_to_be_ours = owner && is_project_name(linting.tree, to_lower(*owner));
    const auto guess = guess_among(name, words);
    const bool is_misspelt =
        guess.name && name.size() >= 12 && to_lower(name) != to_lower(*guess.name) &&
        (guess.is_certain || (edit_distance(name, *guess.name) == 1 && !RE2::PartialMatch(name, R"(\d)")));
    if (is_said_to_be_ours || (!owner && (is_macro || is_misspelt || suffix == "()" || suffix.starts_with('<')))) {
        linting.flag(document, span.line, "symbol", name, "no code of the tree has this name", guess);
    }
}

} // namespace

void check_other_symbols(const Linting& linting, const std::set<std::string>& mnemonics) {
    CppNames names(linting.tree);
    for (const auto& document : linting.documents) {
        // A name that the document's own code defines or assigns is its own.
        static const RE2 definition(R"(\b(?:def|class|struct|void|using|auto|define) (\w+)|(\w+) *=[^=])", RE2::Latin1);
        const auto snippets = snippets_of(document);
        Words shown;
        for (const auto& snippet : snippets) {
            re2::StringPiece rest(snippet.text);
            for (re2::StringPiece defined, assigned; RE2::FindAndConsume(&rest, definition, &defined, &assigned);) {
                shown.insert({std::string_view(defined.data(), defined.size()),
                              std::string_view(assigned.data(), assigned.size())});
            }
        }
        for (const auto& snippet : snippets) {
            if (disowns(document.line(snippet.line))) {
                continue;
            }
            if (snippet.fence == nullptr || snippet.is_in({"cpp", "c++", "c", "hip", "cuda"})) {
                check_qualified(linting, names, document, snippet);
            }
            if (snippet.fence == nullptr && !mnemonics.contains(snippet.text)) {
                check_bare(linting, names, document, snippet, shown);
            }
        }
    }
}

} // namespace ckit::lint
