// The commands that define targets, and tie them to sources and to each other.
#include "cmake/interpreter.hpp"

#include <algorithm>

namespace ckit::cmake {
namespace {

/// What a generator expression such as $<BUILD_INTERFACE:path> wraps, or the text itself.
std::string unwrapped(const std::string& text) {
    if (!text.starts_with("$<") || !text.ends_with('>')) {
        return text;
    }
    const std::size_t start = text.rfind(':') + 1;
    return text.substr(start, text.find('>', start) - start);
}

Target* named(Interpreter& cmake, const std::string& name) {
    const auto found = cmake.project.targets.find(name);
    return found == cmake.project.targets.end() ? nullptr : &found->second;
}

void add_sources(Interpreter& cmake, Target& target, const Strings& sources) {
    for (const std::string& source : sources) {
        if (source.starts_with("$<TARGET_OBJECTS:")) {
            target.links.push_back(unwrapped(source));
        } else if (is_unknown(source) || source.starts_with(binary_root)) {
            target.has_unknown_sources = true;
        } else {
            target.sources.push_back(cmake.absolute(unwrapped(source)));
        }
    }
}

/// Null for a name that cannot be told before configuring, and for another project's target.
Target* define(Interpreter& cmake, const Strings& arguments, TargetType type) {
    const std::string& name = arguments[0];
    if (is_unknown(name) || contains(arguments, "IMPORTED")) {
        return nullptr;
    }
    const Target target{.name = name,
                        .type = type,
                        .folder = cmake.folder().path,
                        .defined_at = cmake.call_site(),
                        .include_folders = cmake.folder().include_folders,
                        .links = cmake.folder().links,
                        .certain = !cmake.in_doubt()};
    return &cmake.project.targets.emplace(name, target).first->second;
}

template <TargetType type>
void add_compiled(Interpreter& cmake, const Strings& arguments) {
    if (Target* target = define(cmake, arguments, type)) {
        if (contains(arguments, "ALIAS")) {
            target->links.push_back(arguments.back());
        } else {
            add_sources(cmake, *target, operands_of(arguments));
        }
    }
}

void add_custom_target(Interpreter& cmake, const Strings& arguments) {
    static const Strings keywords = {"COMMAND", "SOURCES", "COMMENT", "WORKING_DIRECTORY", "BYPRODUCTS", "VERBATIM"};
    if (Target* target = define(cmake, arguments, TargetType::custom)) {
        target->dependencies = items_of(join(values_after(arguments, "DEPENDS", keywords), ";"));
    }
}

void target_sources(Interpreter& cmake, const Strings& arguments) {
    if (Target* target = named(cmake, arguments[0])) {
        add_sources(cmake, *target, operands_of(arguments));
    }
}

template <Strings Target::* list>
void add_to(Interpreter& cmake, const Strings& arguments) {
    if (Target* target = named(cmake, arguments[0])) {
        for (const std::string& operand : operands_of(arguments)) {
            (target->*list).push_back(operand.starts_with("$<") ? unwrapped(operand) : operand);
        }
    }
}

void add_folders(Interpreter& cmake, std::vector<Path>& folders, const Strings& given) {
    for (const std::string& folder : given) {
        if (!is_unknown(folder) && !folder.starts_with(binary_root) && !folder.starts_with("$<INSTALL_INTERFACE:")) {
            folders.push_back(cmake.absolute(unwrapped(folder)));
        }
    }
}

void target_include_directories(Interpreter& cmake, const Strings& arguments) {
    if (Target* target = named(cmake, arguments[0])) {
        add_folders(cmake, target->include_folders, operands_of(arguments));
    }
}

void include_directories(Interpreter& cmake, const Strings& arguments) {
    const Strings given = operands_of({"", join(arguments, ";")});
    add_folders(cmake, cmake.folder().include_folders, given);
    for (auto& [name, target] : cmake.project.targets) {
        if (target.folder.native() == cmake.folder().path.native()) {
            add_folders(cmake, target.include_folders, given);
        }
    }
}

void link_libraries(Interpreter& cmake, const Strings& arguments) {
    append(cmake.folder().links, operands_of({"", join(arguments, ";")}));
}

void add_test(Interpreter& cmake, const Strings& arguments) {
    const bool has_keywords = arguments[0] == "NAME" && arguments.size() > 1;
    const std::string& name = arguments[has_keywords ? 1 : 0];
    const Strings command = has_keywords ? values_after(arguments, "COMMAND",
                                                        {"WORKING_DIRECTORY", "CONFIGURATIONS", "COMMAND_EXPAND_LISTS"})
                                         : from(arguments, 1);
    if (!command.empty()) {
        cmake.project.tests.emplace(name, Test{.name = name, .command = command, .certain = !cmake.in_doubt()});
    }
}

/// gtest_discover_tests(NAME), gtest_add_tests(TARGET NAME) and their like.
void discover_tests(Interpreter& cmake, const Strings& arguments) {
    for (const std::string& word : arguments) {
        if (Target* target = named(cmake, word)) {
            target->is_test = true;
        }
    }
}

} // namespace

Strings operands_of(const Strings& arguments) {
    static const Strings keywords =
        split("PRIVATE PUBLIC INTERFACE STATIC SHARED MODULE OBJECT UNKNOWN IMPORTED GLOBAL "
              "ALIAS EXCLUDE_FROM_ALL WIN32 MACOSX_BUNDLE SYSTEM BEFORE AFTER LINK_PRIVATE "
              "LINK_PUBLIC FILE_SET TYPE HEADERS CXX_MODULES BASE_DIRS FILES");
    Strings operands = items_of(join(from(arguments, 1), ";"));
    std::erase_if(operands, [](const std::string& word) { return word[0] <= 'Z' && contains(keywords, word); });
    return operands;
}

void apply_property(Interpreter& cmake, Target& target, const std::string& name, const Strings& values) {
    if (name == "SOURCES") {
        add_sources(cmake, target, values);
    } else if (name.ends_with("INCLUDE_DIRECTORIES")) {
        add_folders(cmake, target.include_folders, values);
    } else if (name.ends_with("LINK_LIBRARIES")) {
        append(target.links, values);
    }
}

void settle_tests(Project& project) {
    for (auto& [name, test] : project.tests) {
        for (const std::string& word : test.command) {
            const auto found = project.targets.find(Path(unwrapped(word)).filename());
            if (found != project.targets.end() && found->second.type == TargetType::executable) {
                found->second.is_test = true;
                test.target = &word == test.command.data() ? found->first : test.target;
            }
        }
    }
    std::erase_if(project.tests, [](const auto& entry) { return is_unknown(entry.first); });
}

Handlers target_commands() {
    return {{"add_executable", add_compiled<TargetType::executable>},
            {"add_library", add_compiled<TargetType::library>},
            {"add_custom_target", add_custom_target},
            {"target_sources", target_sources},
            {"target_link_libraries", add_to<&Target::links>},
            {"link_libraries", link_libraries},
            {"add_dependencies", add_to<&Target::dependencies>},
            {"target_include_directories", target_include_directories},
            {"include_directories", include_directories},
            {"add_test", add_test},
            {"discover_tests", discover_tests},
            {"gtest_add_tests", discover_tests}};
}

} // namespace ckit::cmake
