// C++ type names as a tree. The text may be cut off anywhere, and may be surrounded by other words of a log's line.
#pragma once

#include "support/text.hpp"

#include <functional>

namespace ckit::explore {

/// `a::b::Name<arguments>`, `Seq(1, 2)`, a number, or an enumerator. Members of a template (`::Kargs`) are dropped.
struct Term {
    std::string name;  ///< unqualified; for `(a::Enum)3` it is "3"
    std::string scope; ///< the last qualifier, or the type of a cast
    std::vector<Term> arguments;
    bool whole = true;  ///< false where the text ends within the name, which may then go on
    bool closed = true; ///< false where the text ends within the arguments

    /// The value of an integer literal that is whole.
    std::optional<std::int64_t> integer() const;
    bool is_boolean() const { return name == "true" || name == "false"; }
    bool is_sequence() const { return name == "sequence" || name == "Sequence" || name == "Seq"; }
};

/// A nameless term whose arguments are the text's outermost terms.
Term parse_terms(std::string_view text);

/// The first term, outermost first and then from left to right, that `wanted` accepts.
const Term* find_term(const Term& root, const std::function<bool(const Term&)>& wanted);

/// The term again as text, with template arguments down to `depth` levels.
std::string to_string(const Term& term, int depth);

} // namespace ckit::explore
