#include "cmake/templates.hpp"

#include "cmake/interpreter.hpp"

#include <fmt/format.h>

namespace ckit::cmake {
namespace {

/// A line of #cmakedefine or #cmakedefine01 as the preprocessor is to see it. Any other stays as it is.
std::string with_definition(const Interpreter& cmake, std::string_view line) {
    static const RE2 directive(R"((.*?#[ \t]*)cmakedefine(01)?([ \t]+(\w+).*))", RE2::Latin1);
    std::string start;
    std::string as_number;
    std::string rest;
    std::string name;
    if (!RE2::FullMatch(line, directive, &start, &as_number, &rest, &name)) {
        return std::string(line);
    }
    const std::string value = cmake.value(name);
    const std::string definition = start + "define" + rest;
    if (is_unknown(value)) {
        return definition + unknown;
    }
    if (!as_number.empty()) {
        return definition + (is_false_constant(value) ? " 0" : " 1");
    }
    return is_false_constant(value) ? fmt::format("/* #undef {} */", name) : definition;
}

} // namespace

std::string Interpreter::configured(std::string_view text) const {
    static const RE2 reference(R"(@(\w+)@)", RE2::Latin1);
    std::string result;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        std::string with_braces = replace_all(with_definition(*this, line), "\\", "\\\\");
        RE2::GlobalReplace(&with_braces, reference, "${\\1}");
        result += expand(with_braces);
        result += text.substr(line.size(), 1);
        text.remove_prefix(std::min(text.size(), line.size() + 1));
    }
    return result;
}

std::string configured(std::string_view text, const Path& source, const Variables& variables) {
    const Settings settings{.variables = variables};
    Library library;
    return Interpreter(source, settings, library).configured(text);
}

} // namespace ckit::cmake
