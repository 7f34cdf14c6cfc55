#include "sim/check/asm_text.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

namespace ckit::sim::check {
namespace {

/// LLVM takes older spellings too, such as `v_mfma_f32_16x16x16f16`, and prints the encoding after the name.
std::string plain_mnemonic(const std::string& instruction) {
    static const RE2 spelling(R"((_e32|_e64|_dpp|_sdwa)*(\s.*)?$|_)");
    std::string name = instruction;
    RE2::GlobalReplace(&name, spelling, "");
    return name;
}

AsmText parse(re2::StringPiece source) {
    static const RE2 literal(R"re((?s)(?:\s|\\\n|//[^\n]*|/\*.*?\*/)*"((?:[^"\\]|\\.)*)")re");
    static const RE2 end(R"((?s)^(?:\s|\\\n|//[^\n]*|/\*.*?\*/)*[:)])");
    std::string code;
    for (std::string piece; RE2::Consume(&source, literal, &piece);) {
        code += piece;
    }
    AsmText text{.is_whole = RE2::PartialMatch(source, end)};
    code += text.is_whole ? "\\n" : "";

    static const RE2 line(R"((?:\s|\\t|[\w.%=]+:)*(.*?)\\n)");
    static const RE2 comment("^(;|//|$)");
    static const RE2 mnemonic(R"(^((?:s|v|ds|global|buffer|tbuffer|flat|scratch)_\w+))");
    re2::StringPiece rest(code);
    for (std::string one, name; RE2::Consume(&rest, line, &one);) {
        if (RE2::PartialMatch(one, mnemonic, &name)) {
            text.mnemonics.push_back(plain_mnemonic(name));
        } else if (!RE2::PartialMatch(one, comment)) {
            text.is_whole = false;
            break;
        }
    }
    return text;
}

/// CK keeps long statements in files of their own, which start by defining macros.
AsmText parse_included(const std::filesystem::path& file) {
    static const RE2 directive(R"((?m)^[ \t]*#(?:.*\\\n)*.*)");
    std::ifstream stream(file);
    std::string source(std::istreambuf_iterator<char>(stream), {});
    RE2::GlobalReplace(&source, directive, "");
    return parse(source);
}

} // namespace

std::optional<AsmText> read_asm_text(const std::string& file, int line) {
    static const RE2 keyword(R"(\b(?:__)?asm(?:__)?\b[\w\s]*\(?)");
    std::ifstream stream(file);
    std::string source;
    for (int read = 0; read < line && std::getline(stream, source); ++read) {
    }
    if (stream.fail() || !RE2::PartialMatch(source, keyword)) {
        return std::nullopt;
    }
    source += '\n';
    source.append(std::istreambuf_iterator<char>(stream), {});
    re2::StringPiece rest(source);
    RE2::FindAndConsume(&rest, keyword);
    static const RE2 include(R"re(^(?:\s*#\s*define.*)*\s*#\s*include\s*"(.*?)")re");
    std::string name;
    return RE2::PartialMatch(rest, include, &name) ? parse_included(std::filesystem::path(file).parent_path() / name)
                                                   : parse(rest);
}

std::span<const std::string> find_statement(const AsmText& text, std::span<const std::string> instructions,
                                            std::size_t index) {
    std::span<const std::string> found = instructions;
    for (auto rest = instructions;;) {
        const std::span match = std::ranges::search(rest, text.mnemonics, {}, plain_mnemonic);
        if (match.empty()) {
            return found;
        }
        if (&instructions[index] < match.data()) {
            return {};
        }
        if (!text.is_whole) {
            return {match.begin(), rest.end()};
        }
        if (&instructions[index] <= &match.back()) {
            return match;
        }
        found = {};
        rest = {match.end(), rest.end()};
    }
}

} // namespace ckit::sim::check
