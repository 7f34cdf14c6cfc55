#include "cmake/macros.hpp"

#include "cmake/interpreter.hpp"
#include "support/lexical.hpp"

#include <algorithm>

namespace ckit::cmake {
namespace {

/// A property of folders and targets: a list of "+MACRO" and "-MACRO", in the order of their commands.
constexpr auto changes_property = "ckit macros";

enum class Words { macros, flags };

/// The macros that a command surely names.
Strings macros_in(const Interpreter& cmake, const Strings& arguments, Words kind) {
    Strings macros;
    bool is_for_others = false;
    for (const std::string& word : items_of(join(arguments, ";"))) {
        if (word == "PRIVATE" || word == "PUBLIC" || word == "INTERFACE") {
            is_for_others = word == "INTERFACE";
        } else if (!is_for_others && !cmake.in_doubt() && (kind == Words::macros || word.starts_with("-D")) &&
                   !is_unknown(word) && !contains(word, "$<")) {
            macros.push_back(word.substr(word.starts_with("-D") ? 2 : 0));
        }
    }
    return macros;
}

void apply_change(Strings& macros, char sign, const std::string& macro) {
    if (sign == '-') {
        std::erase(macros, macro);
    } else {
        macros.push_back(macro);
    }
}

template <Words kind, char sign = '+'>
void change_folder(Interpreter& cmake, const Strings& arguments) {
    const Path& folder = cmake.folder().path;
    for (const std::string& macro : macros_in(cmake, arguments, kind)) {
        if (folder == cmake.source()) {
            apply_change(cmake.project.definitions, sign, macro);
        } else {
            cmake.properties[{"DIRECTORY " + folder.string(), changes_property}] += sign + macro + ";";
        }
    }
}

template <Words kind>
void change_target(Interpreter& cmake, const Strings& arguments) {
    for (const std::string& macro : macros_in(cmake, from(arguments, 1), kind)) {
        cmake.properties[{"TARGET " + arguments[0], changes_property}] += "+" + macro + ";";
    }
}

Strings changed_by(Interpreter& cmake, const std::string& owner, Strings macros) {
    for (const std::string& change : items_of(cmake.properties[{owner, changes_property}])) {
        apply_change(macros, change[0], change.substr(1));
    }
    return macros;
}

Strings macros_of_folder(Interpreter& cmake, const Path& folder, const Strings& of_top) {
    return folder == cmake.source() || !is_within(folder, cmake.source())
               ? of_top
               : changed_by(cmake, "DIRECTORY " + folder.string(),
                            macros_of_folder(cmake, folder.parent_path(), of_top));
}

} // namespace

Project read_for_file(const Path& source, const Variables& variables, const Path& file) {
    const Settings settings{.variables = variables,
                            .enters = [&](const Path& folder) { return is_within(file, folder); }};
    Library library;
    Interpreter cmake(source, settings, library);
    Project project = cmake.run();

    std::optional<Strings> shared;
    for (const auto& [name, target] : project.targets) {
        if (std::ranges::find(target.sources, file) != target.sources.end()) {
            const Strings own =
                changed_by(cmake, "TARGET " + name, macros_of_folder(cmake, target.folder, project.definitions));
            shared = shared.value_or(own);
            std::erase_if(*shared, [&](const std::string& macro) { return !contains(own, macro); });
        }
    }
    project.definitions = shared ? *shared : macros_of_folder(cmake, file.parent_path(), project.definitions);
    return project;
}

Handlers macro_commands() {
    return {{"add_compile_definitions", change_folder<Words::macros>},
            {"add_definitions", change_folder<Words::flags>},
            {"add_compile_options", change_folder<Words::flags>},
            {"remove_definitions", change_folder<Words::flags, '-'>},
            {"target_compile_definitions", change_target<Words::macros>},
            {"target_compile_options", change_target<Words::flags>}};
}

} // namespace ckit::cmake
