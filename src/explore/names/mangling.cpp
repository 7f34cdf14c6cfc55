#include "explore/names/mangling.hpp"

#include <array>
#include <cctype>
#include <charconv>
#include <utility>
#include <vector>

namespace ckit::explore {
namespace {

// Substitutions can double the text at each step, so both the depth and the bytes are bounded.
constexpr int max_depth = 200;
constexpr std::size_t max_bytes = std::size_t{4} << 20;

using Spelling = std::pair<std::string_view, std::string_view>;

constexpr auto builtins = std::to_array<Spelling>({
    {"v", "void"},
    {"b", "bool"},
    {"c", "char"},
    {"a", "signed char"},
    {"h", "unsigned char"},
    {"s", "short"},
    {"t", "unsigned short"},
    {"i", "int"},
    {"j", "unsigned int"},
    {"l", "long"},
    {"m", "unsigned long"},
    {"x", "long long"},
    {"y", "unsigned long long"},
    {"f", "float"},
    {"d", "double"},
    {"Dh", "half"},
    {"DF16_", "_Float16"},
    {"DF16b", "__bf16"},
    {"Dn", "nullptr_t"},
});

constexpr auto qualifiers = std::to_array<Spelling>({{"P", "*"}, {"R", "&"}, {"O", "&&"}, {"K", " const"}});

/// Every step returns false where reading must stop, and leaves what it has read in the text.
class Reader {
public:
    explicit Reader(std::string_view symbol) : rest_(symbol.substr(2)) {}

    Demangled read() {
        const bool whole = name();
        return {std::move(text_), !whole && ran_out_};
    }

private:
    bool take(std::string_view code) {
        if (!rest_.starts_with(code)) {
            ran_out_ = ran_out_ || code.starts_with(rest_);
            return false;
        }
        rest_.remove_prefix(code.size());
        return true;
    }

    bool at_digit() const { return !rest_.empty() && std::isdigit(static_cast<unsigned char>(rest_.front())) != 0; }

    bool number(std::size_t& value, int base = 10) {
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
        rest_.remove_prefix(end - rest_.data());
        ran_out_ = ran_out_ || rest_.empty();
        return error == std::errc{} && !rest_.empty();
    }

    bool remember(std::size_t start) {
        substitutions_.emplace_back(start, text_.size() - start);
        return true;
    }

    bool identifier() {
        std::size_t length = 0;
        if (!number(length)) {
            return false;
        }
        text_ += rest_.substr(0, length);
        ran_out_ = length > rest_.size();
        rest_.remove_prefix(std::min(length, rest_.size()));
        if (rest_.empty() && !ran_out_) {
            text_ += ' '; // tells the reader of the text that the word is whole
        }
        return !ran_out_;
    }

    /// After "S": "_" is the first entry, and the others count from "0_" in base 36.
    bool substitution() {
        std::size_t index = 0;
        if (!take("_")) {
            if (!number(index, 36) || !take("_")) {
                return false;
            }
            ++index;
        }
        if (index >= substitutions_.size() || text_.size() > max_bytes) {
            return false;
        }
        text_ += text_.substr(substitutions_[index].first, substitutions_[index].second);
        return true;
    }

    /// Each prefix of a name is a substitution. The whole is one only for a type, so the caller adds it.
    bool nested_name() {
        const std::size_t start = text_.size();
        take("K");
        bool unremembered = false;
        if (take("St")) {
            text_ += "std";
        } else if (take("S") && !substitution()) {
            return false;
        }
        while (!take("E")) {
            if (std::exchange(unremembered, true)) {
                remember(start);
            }
            if (!(take("I") ? template_arguments() : component(start))) {
                return false;
            }
        }
        return true;
    }

    bool component(std::size_t start) {
        take("L");
        if (rest_.empty()) {
            return false;
        }
        text_ += text_.size() > start ? "::" : "";
        return identifier();
    }

    bool name() {
        if (take("N")) {
            return nested_name();
        }
        const std::size_t start = text_.size();
        text_ += take("St") ? "std" : "";
        if (!component(start)) {
            return false;
        }
        return !take("I") || (remember(start) && template_arguments());
    }

    bool template_arguments() {
        text_ += '<';
        if (!argument_list()) {
            return false;
        }
        text_ += '>';
        return true;
    }

    bool argument_list() {
        while (!take("E")) {
            if (take("JE")) {
                continue;
            }
            text_ += text_.ends_with('<') || text_.ends_with(", ") ? "" : ", ";
            if (!deeper(take("J") ? &Reader::argument_list : take("L") ? &Reader::literal : &Reader::type)) {
                return false;
            }
        }
        return true;
    }

    bool deeper(bool (Reader::*step)()) {
        const bool whole = ++depth_ <= max_depth && (this->*step)();
        --depth_;
        return whole;
    }

    bool literal() {
        for (const auto& [code, word] : {Spelling{"b0E", "false"}, Spelling{"b1E", "true"}}) {
            if (take(code)) {
                text_ += word;
                return true;
            }
        }
        if (rest_.find_first_of("ijlmxysthca") == 0) {
            rest_.remove_prefix(1);
        } else {
            text_ += '(';
            if (!type()) {
                return false;
            }
            text_ += ')';
        }
        const bool negative = take("n");
        std::size_t value = 0;
        if (!number(value) || !take("E")) {
            return false;
        }
        text_ += (negative ? "-" : "") + std::to_string(value);
        return true;
    }

    bool bit_integer(std::string_view spelling) {
        std::size_t bits = 0;
        if (!number(bits) || !take("_")) {
            return false;
        }
        text_ += std::string(spelling) + "(" + std::to_string(bits) + ")";
        return true;
    }

    bool type() {
        const std::size_t start = text_.size();
        for (const auto& [code, word] : builtins) {
            if (take(code)) {
                text_ += word;
                return true;
            }
        }
        for (const auto& [code, word] : qualifiers) {
            if (take(code)) {
                if (!deeper(&Reader::type)) {
                    return false;
                }
                text_ += word;
                return remember(start);
            }
        }
        if (take("DB")) {
            return bit_integer("_BitInt") && remember(start);
        }
        if (take("DU")) {
            return bit_integer("unsigned _BitInt") && remember(start);
        }
        if (std::size_t lanes = 0; take("Dv")) {
            return number(lanes) && take("_") && deeper(&Reader::type) && remember(start);
        }
        if (!rest_.starts_with("St") && take("S")) {
            return substitution() && (!take("I") || (template_arguments() && remember(start)));
        }
        take("u"); // a vendor's type, such as __bf16, is a plain identifier
        return (at_digit() || rest_.find_first_of("NS") == 0) && name() && remember(start);
    }

    std::string_view rest_;
    std::string text_;
    std::vector<std::pair<std::size_t, std::size_t>> substitutions_; ///< start and length in text_
    int depth_ = 0;
    bool ran_out_ = false;
};

} // namespace

Demangled demangle_name(std::string_view symbol) {
    return Reader(symbol).read();
}

} // namespace ckit::explore
