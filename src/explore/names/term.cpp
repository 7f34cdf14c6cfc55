#include "explore/names/term.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace ckit::explore {
namespace {

constexpr int max_depth = 200;

bool is_word_character(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' || character == '-';
}

class Parser {
public:
    explicit Parser(std::string_view text) : rest_(text) {}

    Term outermost() {
        Term root;
        while (!rest_.empty()) {
            const std::size_t before = rest_.size();
            Term next = term(0);
            root.closed = root.closed && next.closed;
            if (!next.name.empty()) {
                root.arguments.push_back(std::move(next));
            }
            rest_.remove_prefix(rest_.size() == before ? 1 : 0);
        }
        return root;
    }

private:
    bool take(std::string_view text) {
        const bool found = rest_.starts_with(text);
        rest_.remove_prefix(found ? text.size() : 0);
        return found;
    }

    bool at_any(std::string_view characters) const {
        return !rest_.empty() && characters.find(rest_.front()) != std::string_view::npos;
    }

    void word(Term& term) {
        const std::string_view next(rest_.begin(), std::ranges::find_if_not(rest_, is_word_character));
        rest_.remove_prefix(next.size());
        if (next == "const" || next == "struct") {
            return;
        }
        term.name += term.name.empty() ? "" : " ";
        term.name += next;
        term.whole = !rest_.empty() && rest_ != ":";
    }

    /// Reads up to and including the closing bracket. Returns false where the text ends first.
    bool list(std::vector<Term>& terms, int depth) {
        if (depth > max_depth) {
            rest_ = {};
        }
        while (!rest_.empty()) {
            Term next = term(depth);
            if (!next.name.empty()) {
                terms.push_back(std::move(next));
            }
            if (take(">") || take(")")) {
                return true;
            }
            take(",");
        }
        return false;
    }

    /// At depth 0 a space ends a term; within brackets it joins words, as in `unsigned short`.
    Term term(int depth) {
        Term result;
        Term dropped;
        Term* target = &result;
        while (!rest_.empty() && !at_any(depth == 0 ? ",>) \t\r\n" : ",>)")) {
            if (is_word_character(rest_.front())) {
                word(*target);
            } else if (take("::")) {
                target->scope = std::exchange(target->name, "");
            } else if (target->name.empty() && take("(")) {
                std::vector<Term> cast;
                result.closed = list(cast, depth + 1);
                target->scope = cast.empty() ? "" : cast.front().name;
            } else if (take("<") || take("(")) {
                result.closed = list(target->arguments, depth + 1);
                target = &dropped;
            } else {
                rest_.remove_prefix(1);
            }
        }
        return result;
    }

    std::string_view rest_;
};

} // namespace

std::optional<std::int64_t> Term::integer() const {
    if (!whole || !scope.empty()) {
        return std::nullopt;
    }
    return parse_integer(std::string_view(name).substr(0, name.find_last_not_of("uUlL") + 1));
}

Term parse_terms(std::string_view text) {
    return Parser(text).outermost();
}

const Term* find_term(const Term& root, const std::function<bool(const Term&)>& wanted) {
    if (wanted(root)) {
        return &root;
    }
    for (const Term& argument : root.arguments) {
        if (const Term* found = find_term(argument, wanted)) {
            return found;
        }
    }
    return nullptr;
}

std::string to_string(const Term& term, int depth) {
    if (term.arguments.empty() || depth == 0) {
        return term.name;
    }
    Strings parts;
    for (const Term& argument : term.arguments) {
        parts.push_back(to_string(argument, depth - 1));
    }
    return term.name + "<" + join(parts, ", ") + ">";
}

} // namespace ckit::explore
