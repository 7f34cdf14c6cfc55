// Variables: their scopes, their expansion, and the commands that set them.
#include "cmake/interpreter.hpp"

#include "support/error.hpp"
#include "support/paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace ckit::cmake {

const std::string* Interpreter::find(const std::string& name) const {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
        if (const auto found = scope->find(name); found != scope->end()) {
            doubt_ = std::max(doubt_, found->second.doubt);
            if (found->second.value) {
                return &*found->second.value;
            }
            break;
        }
    }
    if (tracer) {
        tracer->uses({Node::Kind::shared, "variable " + name});
        if (const auto doubt = cache_doubts_.find(name); doubt != cache_doubts_.end()) {
            doubt_ = std::max(doubt_, doubt->second);
        }
    }
    const auto cached = cache_.find(name);
    return cached == cache_.end() ? nullptr : &cached->second;
}

std::string Interpreter::value(const std::string& name) const {
    const std::string* found = find(name);
    return found != nullptr ? *found : is_unknown(name) ? unknown : "";
}

void Interpreter::assign(std::size_t scope, const std::string& name, std::optional<std::string> value) {
    constexpr std::size_t max_bytes = 16 << 20;
    if (value && value->size() > max_bytes) {
        throw Error(Status::usage, fmt::format("{}: the CMake variable {} grows past 16 MiB", call_site(), name),
                    "look there for an endless loop");
    }
    const Doubt doubt = doubt_;
    if (scope < scopes_outside_doubt_) {
        doubtful_assignments_.push_back({scope, name, this->value(name)});
        doubt_ = doubt;
    }
    scopes_[scope][name] = {std::move(value), doubt};
}

void Interpreter::set(const std::string& name, std::optional<std::string> value) {
    assign(scopes_.size() - 1, name, std::move(value));
}

void Interpreter::set_in_parent(const std::string& name, std::optional<std::string> value) {
    // Scopes are chained rather than copied, so this one must keep the value that it saw so far.
    const Doubt doubt = take_doubt();
    const std::string* seen = find(name);
    scopes_.back()[name] = {seen != nullptr ? std::optional(*seen) : std::nullopt, std::exchange(doubt_, doubt)};
    assign(scopes_.size() - 2, name, std::move(value));
    if (tracer && folder().scope == scopes_.size() - 1) {
        tracer->affects({Node::Kind::folder, folders_[folders_.size() - 2].path});
    }
}

void Interpreter::declare_cache_entry(const std::string& name, const std::string& value, const std::string& help) {
    set_cache(name, cache_.contains(name) ? cache_[name] : value);
    project.cache.push_back({name, value, help, folder().path});
}

void Interpreter::set_cache(const std::string& name, std::optional<std::string> value) {
    if (tracer) {
        tracer->sets_cache(name);
        const auto before = cache_.find(name);
        if (before == cache_.end() || before->second != value) {
            cache_doubts_[name] = doubt_;
        }
        if (in_doubt()) {
            doubtful_assignments_.push_back({in_cache, name, before == cache_.end() ? "" : before->second});
        }
    }
    if (value) {
        cache_[name] = std::move(*value);
    } else {
        cache_.erase(name);
    }
}

const RE2& Interpreter::compiled(const std::string& pattern) {
    std::unique_ptr<RE2>& known = library_.patterns[pattern];
    if (!known) {
        RE2::Options options(RE2::Quiet);
        options.set_encoding(RE2::Options::EncodingLatin1);
        options.set_dot_nl(true);
        known = std::make_unique<RE2>(pattern, options);
    }
    return *known;
}

bool Interpreter::matches(const std::string& text, const std::string& pattern) {
    if (pattern.find_first_of("^$.[]*+?|()\\") == std::string::npos && !contains(text, pattern)) {
        return false;
    }
    const RE2& expression = compiled(pattern);
    std::array<re2::StringPiece, 10> groups;
    const int count = std::clamp<int>(expression.NumberOfCapturingGroups() + 1, 1, groups.size());
    if (!expression.Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), count)) {
        return false;
    }
    for (int index = 0; index < count; ++index) {
        set("CMAKE_MATCH_" + std::to_string(index), std::string(groups[index]));
    }
    return true;
}

std::string Interpreter::expand(std::string_view text) const {
    struct Reference {
        std::size_t start;
        bool environment;
    };
    std::string result;
    std::vector<Reference> open;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '\\' && at + 1 < text.size()) {
            const char escaped = text[++at];
            if (escaped != '\n') {
                result += escaped == 'n' ? '\n' : escaped == 't' ? '\t' : escaped;
            }
        } else if (c == '$' && (text.substr(at).starts_with("${") || text.substr(at).starts_with("$ENV{") ||
                                text.substr(at).starts_with("$CACHE{"))) {
            open.push_back({result.size(), text[at + 1] == 'E'});
            at = text.find('{', at);
        } else if (c == '}' && !open.empty()) {
            const std::string name = result.substr(open.back().start);
            result.resize(open.back().start);
            result += !open.back().environment     ? value(name)
                      : environment.contains(name) ? environment.at(name)
                                                   : environment_variable(name.c_str()).value_or("");
            open.pop_back();
        } else {
            result += c;
        }
    }
    return result;
}

std::vector<Word> Interpreter::words_of(const Statement& statement) const {
    std::vector<Word> words;
    words.reserve(statement.arguments.size());
    for (const Argument& argument : statement.arguments) {
        std::string text = argument.quoting == Quoting::brackets ? argument.text : expand(argument.text);
        if (argument.quoting != Quoting::none || (!text.empty() && text.find(';') == std::string::npos)) {
            words.push_back({std::move(text), argument.quoting != Quoting::none});
            continue;
        }
        for (std::string& item : items_of(text)) {
            words.push_back({std::move(item)});
        }
    }
    return words;
}

Strings Interpreter::arguments_of(const Statement& statement) const {
    Strings arguments;
    for (Word& word : words_of(statement)) {
        arguments.push_back(std::move(word.text));
    }
    return arguments;
}

namespace {

void set(Interpreter& cmake, const Strings& arguments) {
    const std::string& name = arguments[0];
    const auto cache = std::find(arguments.begin() + 1, arguments.end(), "CACHE");
    if (name.starts_with("ENV{")) {
        cmake.environment[name.substr(4, name.size() - 5)] = arguments.size() > 1 ? arguments[1] : "";
        if (cmake.tracer) {
            cmake.tracer->affects({Node::Kind::folder, cmake.source()});
        }
    } else if (cache != arguments.end()) {
        const std::string value = join({arguments.begin() + 1, cache}, ";");
        cmake.declare_cache_entry(name, value, arguments.end() - cache > 2 ? cache[2] : "");
        if (arguments.back() == "FORCE" || contains(arguments, "INTERNAL")) {
            cmake.set_cache(name, value);
        }
    } else if (arguments.size() > 1 && arguments.back() == "PARENT_SCOPE") {
        cmake.set_in_parent(name, join({arguments.begin() + 1, arguments.end() - 1}, ";"));
    } else {
        cmake.set(name, arguments.size() > 1 ? std::optional(join(from(arguments, 1), ";")) : std::nullopt);
    }
}

void unset(Interpreter& cmake, const Strings& arguments) {
    if (arguments.back() == "CACHE") {
        cmake.set_cache(arguments[0], std::nullopt);
    } else if (arguments.back() == "PARENT_SCOPE") {
        cmake.set_in_parent(arguments[0], std::nullopt);
    } else {
        cmake.set(arguments[0], std::nullopt);
    }
}

void option(Interpreter& cmake, const Strings& arguments) {
    cmake.declare_cache_entry(arguments[0], arguments.size() > 2 ? arguments[2] : "OFF",
                              arguments.size() > 1 ? arguments[1] : "");
}

/// cmake_dependent_option(NAME HELP DEFAULT CONDITIONS OTHERWISE)
void dependent_option(Interpreter& cmake, const Strings& arguments) {
    option(cmake, arguments);
    for (const std::string& condition : arguments.size() > 4 ? items_of(arguments[3]) : Strings()) {
        std::vector<Word> words;
        for (const std::string& word : split(condition)) {
            words.push_back({word});
        }
        if (const Truth truth = evaluate(cmake, words, Branch::works); truth != Truth::yes) {
            cmake.set(arguments[0], truth == Truth::no ? arguments[4] : unknown);
        }
    }
}

void project(Interpreter& cmake, const Strings& arguments) {
    for (const std::string& prefix : {std::string("PROJECT"), arguments[0]}) {
        cmake.set(prefix + "_SOURCE_DIR", cmake.folder().path.string());
        cmake.set(prefix + "_BINARY_DIR", cmake.value("CMAKE_CURRENT_BINARY_DIR"));
    }
    // The folder's own two are cache entries, so that every folder sees them.
    cmake.set_cache(arguments[0] + "_SOURCE_DIR", cmake.folder().path.string());
    cmake.set_cache(arguments[0] + "_BINARY_DIR", cmake.value("CMAKE_CURRENT_BINARY_DIR"));
    const Strings version = values_after(arguments, "VERSION", {});
    cmake.set("PROJECT_VERSION", version.empty() ? "" : version[0]);
    cmake.set("PROJECT_NAME", arguments[0]);
    if (cmake.find("CMAKE_PROJECT_NAME") == nullptr) {
        cmake.set("CMAKE_PROJECT_NAME", arguments[0]);
    }
    cmake.set("PROJECT_IS_TOP_LEVEL", cmake.folder().path == cmake.value("CMAKE_SOURCE_DIR") ? "ON" : "OFF");
}

void parse_arguments(Interpreter& cmake, const Strings& arguments) {
    const std::size_t first = arguments[0] == "PARSE_ARGV" ? 2 : 0;
    if (arguments.size() < first + 4) {
        return;
    }
    const Strings given =
        first == 0 ? from(arguments, 4) : from(items_of(cmake.value("ARGV")), parse_integer(arguments[1]).value_or(0));
    const std::string prefix = arguments[first] + "_";
    const Strings flags = items_of(arguments[first + 1]);
    const Strings singles = items_of(arguments[first + 2]);
    const Strings keywords = items_of(arguments[first + 2] + ";" + arguments[first + 3] + ";UNPARSED_ARGUMENTS");

    std::map<std::string, Strings> values;
    std::string keyword = keywords.back();
    for (const std::string& word : given) {
        if (contains(flags, word) || contains(keywords, word)) {
            keyword = contains(flags, word) ? keywords.back() : word;
        } else {
            values[keyword].push_back(word);
            keyword = contains(singles, keyword) ? keywords.back() : keyword;
        }
    }
    for (const std::string& flag : flags) {
        cmake.set(prefix + flag, contains(given, flag) ? "TRUE" : "FALSE");
    }
    for (const std::string& name : keywords) {
        cmake.set(prefix + name, values.contains(name) ? std::optional(join(values[name], ";")) : std::nullopt);
    }
}

void separate_arguments(Interpreter& cmake, const Strings& arguments) {
    cmake.set(arguments[0], join(split(arguments.size() > 2 ? arguments.back() : cmake.value(arguments[0])), ";"));
}

/// A deferred call is made at once.
void cmake_language(Interpreter& cmake, const Strings& arguments) {
    if (arguments[0] == "EVAL") {
        cmake.evaluate_code(join(from(arguments, 2), " "));
    } else if (const Strings call = values_after(arguments, "CALL", {}); !call.empty()) {
        cmake.invoke(call[0], from(call, 1));
        if (cmake.tracer && arguments[0] == "DEFER") {
            cmake.tracer->affects({Node::Kind::folder, cmake.source()});
            cmake.tracer->note_gap();
        }
    }
}

/// rocm-cmake's filter of GPU targets by what the compiler accepts.
void check_target_ids(Interpreter& cmake, const Strings& arguments) {
    cmake.set(arguments[0], join(values_after(arguments, "TARGETS", {}), ";"));
}

void first_is_unknown(Interpreter& cmake, const Strings& arguments) {
    cmake.set(arguments[0], unknown);
}

void second_is_unknown(Interpreter& cmake, const Strings& arguments) {
    cmake.set(arguments[std::min<std::size_t>(1, arguments.size() - 1)], unknown);
}

void last_is_unknown(Interpreter& cmake, const Strings& arguments) {
    cmake.set(arguments.back(), unknown);
}

} // namespace

Handlers variable_commands() {
    return {{"set", set},
            {"unset", unset},
            {"option", option},
            {"cmake_dependent_option", dependent_option},
            {"project", project},
            {"cmake_language", cmake_language},
            {"separate_arguments", separate_arguments},
            {"cmake_host_system_information", second_is_unknown},
            {"cmake_parse_arguments", parse_arguments},
            {"rocm_check_target_ids", check_target_ids},
            {"find_program", first_is_unknown},
            {"find_library", first_is_unknown},
            {"find_path", first_is_unknown},
            {"find_file", first_is_unknown},
            {"try_compile", first_is_unknown},
            {"try_run", first_is_unknown},
            {"check_cxx_compiler_flag", last_is_unknown},
            {"check_cxx_source_compiles", last_is_unknown},
            {"check_cxx_source_runs", last_is_unknown},
            {"check_include_file_cxx", last_is_unknown}};
}

} // namespace ckit::cmake
