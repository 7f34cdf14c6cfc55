// A C++ file as tokens with matched brackets: enough to find a local variable's declaration, a call's arguments and a
// function's results. It knows no types and expands no macros, and it keeps all branches of an #if.
#pragma once

#include "support/text.hpp"

#include <functional>

namespace ckit::debug {

/// The text of a build's file, if it can be read.
using ReadSource = std::function<std::optional<std::string>(const std::string& path)>;

/// Code that is cut to fit a line or two of a report.
std::string shortened(std::string_view code);

class SourceCode {
public:
    static constexpr std::size_t none = ~std::size_t{0};

    /// Of tokens.
    struct Range {
        std::size_t begin = 0;
        std::size_t end = 0;
    };

    struct Declaration {
        std::size_t name = none;
        std::size_t scope = none;        ///< the `{` of its block, or of a parameter's function
        std::size_t parameters = none;   ///< of a parameter: the `(` of the list
        std::optional<unsigned> ordinal; ///< in that list, or in a structured binding
        Range initializer;
    };

    SourceCode(std::string path, std::string_view text);

    const std::string& path() const { return path_; }

    /// Empty where there is no such token.
    std::string_view operator[](std::size_t at) const;
    int line(std::size_t at) const { return tokens_.at(at).line; }
    bool is_name(std::size_t at) const;

    /// The token after this one, or after the brackets that it opens.
    std::size_t next(std::size_t at) const;

    /// The parts between the commas in the brackets that open here.
    std::vector<Range> list(std::size_t open) const;

    /// From here to the next `;` outside brackets.
    Range rest_of_statement(std::size_t at) const;

    /// On one line, without comments.
    std::string text(Range range) const;

    /// The longest statement that has a token on the line, up to any block that it opens. Empty if there is none.
    Range statement_on(int line) const;

    /// The token before a `(` and its template arguments. That of `operator()` is `operator`.
    std::size_t callee(std::size_t open) const;

    /// The `(` of each call that line tables would put on the line.
    std::vector<std::size_t> calls_on(int line) const;

    /// Of a parameter or local variable that is used here.
    std::optional<Declaration> declaration(std::size_t use) const;

    /// The `{` of each function of this name that has so many parameters.
    std::vector<std::size_t> definitions(std::string_view name, std::size_t parameters) const;

    /// The `{` of the lambda that starts here, or none.
    std::size_t lambda_body(std::size_t at) const;

    /// What the body's own `return` statements give.
    std::vector<Range> results(std::size_t body) const;

private:
    struct Token {
        std::size_t offset = 0;
        std::size_t size = 0;
        int line = 0;
        std::size_t partner = none; ///< of a bracket
    };

    void add(Token token, std::vector<std::size_t>& open);
    bool separates_statements(std::size_t at) const;
    std::size_t previous(std::size_t at) const;
    std::size_t parameters_of(std::size_t body) const;
    bool follows_type(std::size_t at) const;
    std::optional<Declaration> declared_by(std::size_t at, std::string_view name) const;

    std::string path_;
    std::string code_;
    std::vector<Token> tokens_;
};

} // namespace ckit::debug
