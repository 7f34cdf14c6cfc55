#include "debug/source_code.hpp"

#include "support/cpp_lexer.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <utility>

namespace ckit::debug {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

bool is_word_character(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

std::size_t token_size(std::string_view rest) {
    if (is_word_character(rest[0])) {
        return std::ranges::find_if_not(rest, is_word_character) - rest.begin();
    }
    return is_among(rest.substr(0, 2), {"::", "->", "<<", "<=", ">=", "==", "!=", "&&", "+=", "-=", "*=", "/="}) ? 2
                                                                                                                 : 1;
}

} // namespace

std::string shortened(std::string_view code) {
    constexpr std::size_t longest = 280;
    return code.size() <= longest ? std::string(code)
                                  : std::string(code.substr(0, character_start(code, longest))) + " ...";
}

SourceCode::SourceCode(std::string path, std::string_view text)
    : path_(std::move(path)), code_(without_comments(text, Literals::drop)) {
    std::vector<std::size_t> open;
    std::vector<std::vector<std::size_t>> open_at_ifs; // the branches of an #if may each close the same bracket
    int number = 0;
    bool is_directive = false;
    for (const std::string_view line : split_lines(code_)) {
        ++number;
        const std::string_view directive = trim(line).starts_with('#') ? trim(trim(line).substr(1)) : "";
        if (directive.starts_with("if")) {
            open_at_ifs.push_back(open);
        } else if (directive.starts_with("el") && !open_at_ifs.empty()) {
            open = open_at_ifs.back();
        } else if (directive.starts_with("endif") && !open_at_ifs.empty()) {
            open_at_ifs.pop_back();
        }
        is_directive = is_directive || !directive.empty();
        for (std::string_view rest = trim(line); !is_directive && !rest.empty();) {
            add({static_cast<std::size_t>(rest.data() - code_.data()), token_size(rest), number}, open);
            rest = trim(rest.substr(tokens_.back().size));
        }
        is_directive = is_directive && line.ends_with('\\');
    }
}

// A `<` with no space before it opens template arguments, unless their `>` does not come.
void SourceCode::add(Token token, std::vector<std::size_t>& open) {
    const std::size_t at = tokens_.size();
    tokens_.push_back(token);
    const std::string_view word = (*this)[at];
    const bool closes = is_among(word, {")", "]", "}"});
    while ((closes || word == ";") && !open.empty() && (*this)[open.back()] == "<") {
        open.pop_back();
    }
    if (is_among(word, {"(", "[", "{"}) ||
        (word == "<" && at > 0 && tokens_[at - 1].offset + tokens_[at - 1].size == token.offset)) {
        open.push_back(at);
    } else if (!open.empty() && (closes || (word == ">" && (*this)[open.back()] == "<"))) {
        tokens_[at].partner = open.back();
        tokens_[open.back()].partner = at;
        open.pop_back();
    }
}

std::string_view SourceCode::operator[](std::size_t at) const {
    return at < tokens_.size() ? std::string_view(code_).substr(tokens_[at].offset, tokens_[at].size) : "";
}

bool SourceCode::is_name(std::size_t at) const {
    const std::string_view word = (*this)[at];
    return !word.empty() && is_word_character(word[0]) && std::isdigit(static_cast<unsigned char>(word[0])) == 0 &&
           !is_among(word, {"return", "else", "do", "if", "for", "while", "switch", "case"});
}

std::size_t SourceCode::next(std::size_t at) const {
    return (at < tokens_.size() && tokens_[at].partner != none ? std::max(at, tokens_[at].partner) : at) + 1;
}

/// The token before this one, or before the brackets that it closes.
std::size_t SourceCode::previous(std::size_t at) const {
    return at < tokens_.size() ? std::min(at, tokens_[at].partner) - 1 : none;
}

std::vector<SourceCode::Range> SourceCode::list(std::size_t open) const {
    std::vector<Range> parts;
    const std::size_t close = next(open) - 1;
    for (std::size_t at = open + 1; at < close; ++at) {
        const std::size_t begin = at;
        while (at < close && (*this)[at] != ",") {
            at = next(at);
        }
        parts.push_back({begin, std::min(at, close)});
    }
    return parts;
}

SourceCode::Range SourceCode::rest_of_statement(std::size_t at) const {
    Range range{at, at};
    while (!is_among((*this)[range.end], {";", ")", "}", ""})) {
        range.end = next(range.end);
    }
    return range;
}

std::string SourceCode::text(Range range) const {
    if (range.begin >= std::min(range.end, tokens_.size())) {
        return "";
    }
    const Token& last = tokens_[std::min(range.end, tokens_.size()) - 1];
    const std::size_t first = tokens_[range.begin].offset;
    return replace_all(join(split(std::string_view(code_).substr(first, last.offset + last.size - first)), " "), "( ",
                       "(");
}

/// A block has a `;` in it, which the braces of an initializer lack.
bool SourceCode::separates_statements(std::size_t at) const {
    if (((*this)[at] != "{" && (*this)[at] != "}") || tokens_[at].partner == none) {
        return is_among((*this)[at], {";", "{", "}", ""});
    }
    const auto [open, close] = std::minmax(at, tokens_[at].partner);
    return std::ranges::any_of(std::views::iota(open, close), [&](std::size_t inner) { return (*this)[inner] == ";"; });
}

SourceCode::Range SourceCode::statement_on(int line) const {
    const auto [first, last] = std::ranges::equal_range(tokens_, line, {}, &Token::line);
    Range longest;
    for (auto at = static_cast<std::size_t>(first - tokens_.begin()); std::cmp_less(at, last - tokens_.begin());) {
        Range range{at, at};
        while (!separates_statements(range.begin - 1) && !separates_statements(at)) {
            --range.begin;
        }
        while (!separates_statements(range.end)) {
            ++range.end;
        }
        longest = range.end - range.begin > longest.end - longest.begin ? range : longest;
        at = range.end + 1;
    }
    return longest;
}

std::size_t SourceCode::callee(std::size_t open) const {
    const std::size_t at = (*this)[open - 1] == ">" ? previous(open - 1) : open - 1;
    return (*this)[at] == ")" && (*this)[previous(at)] == "operator" ? previous(at) : at;
}

std::vector<std::size_t> SourceCode::calls_on(int line) const {
    std::vector<std::size_t> calls;
    for (std::size_t at = 1; at < tokens_.size(); ++at) {
        if ((*this)[at] == "(" && callee(at) != none && (tokens_[at].line == line || this->line(callee(at)) == line)) {
            calls.push_back(at);
        }
    }
    return calls;
}

/// The `(` before the `{` of a function or a lambda, or none for another block.
std::size_t SourceCode::parameters_of(std::size_t body) const {
    std::size_t at = body - 1;
    while (is_among((*this)[at], {"const", "noexcept", "mutable"})) {
        --at;
    }
    const bool is_control = is_among((*this)[previous(at)], {"if", "constexpr", "for", "while", "switch"});
    return (*this)[at] == ")" && !is_control ? tokens_[at].partner : none;
}

/// Whether nothing but a type stands between the statement's start and this token.
bool SourceCode::follows_type(std::size_t at) const {
    std::size_t start = at - 1;
    while (is_name(start) || is_among((*this)[start], {"&", "&&", "*", "::"}) ||
           ((*this)[start] == ">" && tokens_[start].partner != none)) {
        start = previous(start);
    }
    return start != at - 1 && (*this)[at - 1] != "::" && is_among((*this)[start], {";", "{", "}"});
}

/// `at` is the declared name, or the `]` of a structured binding.
std::optional<SourceCode::Declaration> SourceCode::declared_by(std::size_t at, std::string_view name) const {
    const Range initializer = rest_of_statement((*this)[at + 1] == "=" ? at + 2 : at + 1);
    if ((*this)[at] == name && is_among((*this)[at + 1], {"=", "{", "(", ";", "["}) && follows_type(at)) {
        return Declaration{.name = at, .initializer = initializer};
    }
    if ((*this)[at] == "]" && is_among((*this)[previous(at)], {"auto", "&", "&&"})) {
        const std::vector<Range> names = list(tokens_[at].partner);
        const auto found = std::ranges::find(names, name, [&](Range each) { return (*this)[each.begin]; });
        if (found != names.end()) {
            return Declaration{.name = found->begin, .ordinal = found - names.begin(), .initializer = initializer};
        }
    }
    return std::nullopt;
}

std::optional<SourceCode::Declaration> SourceCode::declaration(std::size_t use) const {
    const std::string_view name = (*this)[use];
    std::optional<Declaration> found;
    for (std::size_t at = use - 1; at != none; at = previous(at)) {
        if ((*this)[at] != "{") {
            found = found || ((*this)[at] != name && (*this)[at] != "]") ? found : declared_by(at, name);
            continue;
        }
        if (found) {
            found->scope = at;
            return found;
        }
        const std::size_t open = parameters_of(at);
        const std::vector<Range> parameters = open != none ? list(open) : std::vector<Range>();
        for (unsigned ordinal = 0; ordinal < parameters.size(); ++ordinal) {
            for (std::size_t word = parameters[ordinal].begin + 1; word < parameters[ordinal].end; word = next(word)) {
                if ((*this)[word] == name && is_among((*this)[word + 1], {",", ")", "="})) {
                    return Declaration{.name = word, .scope = at, .parameters = open, .ordinal = ordinal};
                }
            }
        }
        if (open != none && (*this)[open - 1] != "]") {
            break;
        }
    }
    return std::nullopt;
}

std::vector<std::size_t> SourceCode::definitions(std::string_view name, std::size_t parameters) const {
    std::vector<std::size_t> bodies;
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
        const std::size_t open = (*this)[at] == "{" ? parameters_of(at) : none;
        if (open != none && (*this)[callee(open)] == name && list(open).size() == parameters) {
            bodies.push_back(at);
        }
    }
    return bodies;
}

std::size_t SourceCode::lambda_body(std::size_t at) const {
    if ((*this)[at] != "[" || is_name(at - 1) || is_among((*this)[at - 1], {")", "]"})) {
        return none;
    }
    for (at = next(at); (*this)[at] == "(" || is_name(at);) {
        at = next(at);
    }
    return (*this)[at] == "{" ? at : none;
}

std::vector<SourceCode::Range> SourceCode::results(std::size_t body) const {
    std::vector<Range> found;
    for (std::size_t at = body + 1; at < next(body); at = lambda_body(at) != none ? next(lambda_body(at)) : at + 1) {
        if ((*this)[at] == "return") {
            found.push_back(rest_of_statement(at + 1));
        }
    }
    return found;
}

} // namespace ckit::debug
