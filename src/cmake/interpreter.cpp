#include "cmake/interpreter.hpp"

#include "support/error.hpp"
#include "support/lexical.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::cmake {
namespace {

// CK takes about 100,000 steps and 20 levels.
constexpr std::size_t max_steps = 5'000'000;
constexpr int max_depth = 300;

const Handlers& handlers() {
    static const Handlers all = [] {
        Handlers table = variable_commands();
        table.merge(text_commands());
        table.merge(path_commands());
        table.merge(file_commands());
        table.merge(property_commands());
        table.merge(target_commands());
        table.merge(macro_commands());
        return table;
    }();
    return all;
}

/// Packages wrap CMake's commands under names such as hip_add_executable and catch_discover_tests.
Handler handler_of(std::string_view name) {
    if (const auto exact = handlers().find(name); exact != handlers().end()) {
        return exact->second;
    }
    for (const std::string_view ending : {"add_executable", "add_library", "discover_tests"}) {
        if (name.ends_with(ending)) {
            return handlers().at(ending);
        }
    }
    return nullptr;
}

/// Helpers that lint or embed files work on each source in turn. That is most of a reading's time, and gives nothing
/// that one runs.
bool is_skipped_helper(std::string_view name) {
    return contains(name, "clang_tidy") || contains(name, "cppcheck") || name == "add_embed_library";
}

Strings range_of(const Strings& bounds) {
    std::vector<std::int64_t> numbers;
    for (const std::string& bound : bounds) {
        const auto number = parse_integer(bound);
        if (!number) {
            return {};
        }
        numbers.push_back(static_cast<std::int32_t>(*number));
    }
    if (numbers.size() < 2) {
        numbers.insert(numbers.begin(), 0);
    }
    const std::int64_t step = numbers.size() > 2 ? std::max<std::int64_t>(numbers[2], 1) : 1;
    Strings items;
    for (auto at = numbers[0]; numbers.size() > 1 && at <= numbers[1] && items.size() <= max_steps; at += step) {
        items.push_back(std::to_string(at));
    }
    return items;
}

} // namespace

Interpreter::Interpreter(const Path& source, const Settings& settings, Library& library)
    : source_(source), settings_(settings), library_(library), cache_(settings.variables) {
    const Variables given{{"CMAKE_SOURCE_DIR", source.string()},
                          {"CMAKE_BINARY_DIR", binary_root},
                          {"CMAKE_SYSTEM_NAME", "Linux"},
                          {"CMAKE_HOST_SYSTEM_NAME", "Linux"},
                          {"CMAKE_VERSION", unknown},
                          {"CMAKE_COMMAND", "cmake"},
                          {"CMAKE_GENERATOR", "Ninja"},
                          {"CMAKE_CXX_COMPILER_ID", settings.traces ? unknown : "Clang"},
                          {"UNIX", "1"},
                          {"LINUX", "1"},
                          {"WIN32", ""},
                          {"MSVC", ""},
                          {"APPLE", ""}};
    scopes_.emplace_back();
    for (const auto& [name, value] : given) {
        set(name, value);
    }
    folders_.push_back({source});
    if (settings.traces) {
        tracer = std::make_unique<Tracer>(*this, project.trace);
    }
}

Project Interpreter::run() {
    add_subdirectory(source_);
    note_switches();
    settle_tests(project);
    if (tracer) {
        tracer->finish();
    }
    return std::move(project);
}

void Interpreter::add_subdirectory(const Path& path, const std::string& binary) {
    if (path != source_ && !settings_.enters(path)) {
        return;
    }
    if (tracer) {
        tracer->affects({Node::Kind::folder, path});
        if (!is_within(path, source_)) {
            project.trace.other_folders.insert(path);
        }
    }
    const Path outer_binary = scopes_.size() > 1 ? value("CMAKE_CURRENT_BINARY_DIR") : binary_root;
    const Path own_binary =
        normal(outer_binary / (binary.empty() ? path.lexically_relative(folder().path) : Path(binary)));
    folders_.push_back({path, folder().include_folders, folder().links, scopes_.size()});
    scopes_.push_back(
        {{"CMAKE_CURRENT_SOURCE_DIR", {path.string()}}, {"CMAKE_CURRENT_BINARY_DIR", {own_binary.string()}}});
    include(path / settings_.list_name);
    if (folders_.size() == 2) {
        note_variables();
    }
    scopes_.pop_back();
    folders_.pop_back();
}

void Interpreter::include(const Path& file) {
    if (tracer) {
        tracer->uses({Node::Kind::listfile, file});
    }
    if (guarded_files_.contains(file)) {
        return;
    }
    auto script = library_.scripts.find(file);
    if (script == library_.scripts.end()) {
        const auto text = settings_.read(file);
        if (!text) {
            return;
        }
        script = library_.scripts.emplace(file, parse(*text, file.lexically_relative(source_).string())).first;
    }
    project.files.emplace(file, folder().path);
    const auto enter = [this](const Path& current) {
        take_doubt();
        set("CMAKE_CURRENT_LIST_FILE", current.string());
        set("CMAKE_CURRENT_LIST_DIR", current.parent_path().string());
        current_file_ = current;
    };
    const Path outer_file = current_file_;
    const int outer_line = current_line_;
    const int outer_calls = std::exchange(calls_, 0);
    enter(file);
    run(script->second, 0, script->second.size());
    enter(outer_file);
    current_line_ = outer_line;
    calls_ = outer_calls;
}

void Interpreter::evaluate_code(const std::string& code) {
    if (!is_unknown(code)) {
        const Script& script = evaluated_.emplace_back(parse(code, call_site()));
        ++calls_;
        run(script, 0, script.size());
        --calls_;
    } else if (tracer) {
        tracer->note_gap();
    }
}

void Interpreter::invoke(const std::string& name, const Strings& arguments) {
    ++depth_;
    count_step();
    dispatch(to_lower(name), arguments);
    --depth_;
}

std::string Interpreter::call_site() const {
    return fmt::format("{}:{}", current_file_.lexically_relative(source_).string(), current_line_);
}

Path Interpreter::absolute(const std::string& path) const {
    Path whole = folders_.back().path / path;
    if (!contains(whole.native(), "/.") && !contains(whole.native(), "//") && whole.has_filename()) {
        return whole;
    }
    return normal(whole);
}

void Interpreter::count_step() {
    ++steps_;
    if (steps_ > max_steps || depth_ > max_depth) {
        throw Error(Status::usage,
                    fmt::format("{}: the CMake code does not end within {} commands and {} levels", call_site(),
                                with_commas(max_steps), max_depth),
                    "look there for an endless loop or recursion");
    }
}

Interpreter::Flow Interpreter::run(const Script& script, std::size_t first, std::size_t end) {
    ++depth_;
    Flow flow = Flow::next;
    std::size_t index = first;
    for (; index < end && flow == Flow::next; ++index) {
        const Statement& statement = script[index];
        current_line_ = calls_ == 0 ? statement.line : current_line_;
        count_step();
        take_doubt();
        if (statement.closer == 0) {
            flow = run_command(statement);
        } else if (statement.name == "if") {
            flow = run_if(script, index);
        } else if (statement.name == "foreach") {
            flow = run_foreach(script, index);
        } else if (statement.name == "while") {
            flow = run_while(script, index);
        } else if (statement.name == "block") {
            flow = run_block(script, index);
        } else if (!statement.arguments.empty()) {
            procedures_[to_lower(expand(statement.arguments[0].text))] = {&script, index, current_file_, folder().path};
        }
        while (script[index].closer != 0) {
            index = script[index].closer;
        }
    }
    note_skipped(script, index, end);
    --depth_;
    return flow;
}

void Interpreter::note_skipped(const Script& script, std::size_t first, std::size_t end) const {
    for (std::size_t index = first; tracer && index < end; ++index) {
        for (const Argument& argument : script[index].arguments) {
            if (is_translation_unit(argument.text)) {
                tracer->leaves_out(expand(argument.text));
            }
        }
    }
}

Truth Interpreter::test(const Script& script, std::size_t header) {
    const Statement& last = script[script[header].closer - 1];
    take_doubt();
    const std::vector<Word> words = words_of(script[header]);
    const bool is_doubtful = take_doubt() != Doubt::none;
    const Truth truth = evaluate(*this, words, last.name == "return" ? Branch::gives_up : Branch::works);
    return is_doubtful ? Truth::maybe : truth;
}

Interpreter::Flow Interpreter::run_if(const Script& script, std::size_t header) {
    Flow flow = Flow::next;
    bool doubtful = false;
    bool is_decided = false;
    for (; script[header].closer != 0; header = script[header].closer) {
        const Truth truth = is_decided ? Truth::no : script[header].name == "else" ? Truth::yes : test(script, header);
        doubtful = doubtful || truth == Truth::maybe;
        is_decided = is_decided || truth == Truth::yes;
        if (truth == Truth::no) {
            note_skipped(script, header + 1, script[header].closer);
        } else if (doubtful) {
            run_in_doubt(script, header);
        } else {
            flow = run(script, header + 1, script[header].closer);
        }
    }
    return flow;
}

/// A branch that may not be taken must not hide what follows it, so its jumps are dropped.
void Interpreter::run_in_doubt(const Script& script, std::size_t header) {
    const std::size_t outer_scopes = std::exchange(scopes_outside_doubt_, tracer ? scopes_.size() : 0);
    auto outer_assignments = std::exchange(doubtful_assignments_, {});
    ++doubts_;
    run(script, header + 1, script[header].closer);
    --doubts_;
    for (const auto& [scope, name, before] : std::exchange(doubtful_assignments_, std::move(outer_assignments))) {
        const std::string now = scope == in_cache ? cache_[name] : scopes_[scope][name].value.value_or("");
        Doubt& doubt = scope == in_cache ? cache_doubts_[name] : scopes_[scope][name].doubt;
        if (now != before) {
            const bool was_added_to = before.empty() || contains(now, before);
            doubt = std::max(doubt, was_added_to ? Doubt::superset : Doubt::guess);
            if (!was_added_to) {
                tracer->uses_words(before);
            }
        }
    }
    scopes_outside_doubt_ = outer_scopes;
}

Interpreter::Flow Interpreter::run_block(const Script& script, std::size_t header) {
    const Strings arguments = arguments_of(script[header]);
    if (contains(arguments, "SCOPE_FOR") && !contains(arguments, "VARIABLES")) {
        return run(script, header + 1, script[header].closer);
    }
    scopes_.emplace_back();
    const Flow flow = run(script, header + 1, script[header].closer);
    for (const std::string& variable : values_after(arguments, "PROPAGATE", {})) {
        set_in_parent(variable, value(variable));
    }
    scopes_.pop_back();
    return flow;
}

Strings Interpreter::loop_items(const Strings& arguments) const {
    const std::string mode = arguments.size() > 1 ? arguments[1] : "";
    if (mode == "RANGE") {
        return range_of(from(arguments, 2));
    }
    if (mode != "IN") {
        return from(arguments, 1);
    }
    Strings items;
    for (const std::string& list : values_after(arguments, "LISTS", {"ITEMS"})) {
        append(items, items_of(value(list)));
    }
    append(items, values_after(arguments, "ITEMS", {}));
    return items;
}

Interpreter::Flow Interpreter::run_foreach(const Script& script, std::size_t header) {
    const Strings arguments = arguments_of(script[header]);
    // Each loop variable has a column of values. There are several only with ZIP_LISTS.
    std::vector<std::pair<std::string, Strings>> columns;
    const Strings zipped = values_after(arguments, "ZIP_LISTS", {});
    for (std::size_t index = 0; index < zipped.size(); ++index) {
        const std::string name = arguments[1] == "IN" ? fmt::format("{}_{}", arguments[0], index) : arguments[index];
        columns.emplace_back(name, items_of(value(zipped[index])));
    }
    if (columns.empty()) {
        columns.emplace_back(arguments.empty() ? "" : arguments[0], loop_items(arguments));
    }
    const Doubt doubt = take_doubt() == Doubt::guess ? Doubt::guess : Doubt::none;
    const std::string* outer = find(columns[0].first);
    const auto before = outer != nullptr ? std::optional(*outer) : std::nullopt;
    const Doubt outer_doubt = take_doubt();
    Flow flow = Flow::next;
    for (std::size_t round = 0; round < columns[0].second.size() && flow != Flow::leave_loop && flow != Flow::leave;
         ++round) {
        for (const auto& [name, values] : columns) {
            scopes_.back()[name] = {round < values.size() ? values[round] : "", doubt};
        }
        count_step();
        flow = run(script, header + 1, script[header].closer);
    }
    scopes_.back()[columns[0].first] = {before, outer_doubt};
    return flow == Flow::leave ? flow : Flow::next;
}

Interpreter::Flow Interpreter::run_while(const Script& script, std::size_t header) {
    Flow flow = Flow::next;
    while (flow != Flow::leave_loop && flow != Flow::leave) {
        if (const Truth truth = test(script, header); truth != Truth::yes) {
            if (truth == Truth::maybe && tracer) {
                tracer->note_gap();
                run_in_doubt(script, header);
            }
            break;
        }
        count_step();
        flow = run(script, header + 1, script[header].closer);
    }
    return flow == Flow::leave ? flow : Flow::next;
}

Interpreter::Flow Interpreter::run_command(const Statement& statement) {
    const std::string& name = statement.name;
    if (name == "return") {
        for (const std::string& variable : values_after(arguments_of(statement), "PROPAGATE", {})) {
            set_in_parent(variable, value(variable));
        }
        return Flow::leave;
    }
    if (name == "break" || name == "continue") {
        return name == "break" ? Flow::leave_loop : Flow::next_round;
    }
    if (name == "include_guard" && !statement.arguments.empty() && statement.arguments[0].text == "GLOBAL") {
        guarded_files_.insert(current_file_);
    }
    return name != "message" ? dispatch(name, arguments_of(statement)) : Flow::next;
}

Interpreter::Flow Interpreter::dispatch(const std::string& name, const Strings& arguments) {
    // A project's own function takes the place of a command, which it can still reach with "_" before the name.
    if (const auto procedure = procedures_.find(name); procedure != procedures_.end() && !is_skipped_helper(name)) {
        return call(procedure->second, arguments);
    }
    const std::string command = name.starts_with('_') ? name.substr(1) : name;
    const Handler handler = handler_of(command);
    if (!arguments.empty() && tracer) {
        tracer->command(command, arguments, handler != nullptr);
    }
    if (!arguments.empty() && handler != nullptr) {
        handler(*this, arguments);
    }
    return Flow::next;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): its body may define it anew
Interpreter::Flow Interpreter::call(Procedure procedure, const Strings& arguments) {
    if (tracer && !is_within(folder().path, procedure.folder)) {
        tracer->uses({Node::Kind::folder, procedure.folder});
    }
    const Statement& header = (*procedure.script)[procedure.header];
    const std::size_t named = header.arguments.size() - 1;
    const Doubt doubt = take_doubt();
    Scope parameters{{"ARGC", {std::to_string(arguments.size()), doubt}},
                     {"ARGV", {join(arguments, ";"), doubt}},
                     {"ARGN", {join(from(arguments, named), ";"), doubt}}};
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        parameters["ARGV" + std::to_string(index)] = {arguments[index], doubt};
        if (index < named) {
            parameters[header.arguments[index + 1].text] = {arguments[index], doubt};
        }
    }
    ++calls_;
    Flow flow = Flow::next;
    if (header.name == "function") {
        parameters["CMAKE_CURRENT_FUNCTION_LIST_DIR"] = {procedure.file.parent_path().string()};
        scopes_.push_back(std::move(parameters));
        run(*procedure.script, procedure.header + 1, header.closer);
        scopes_.pop_back();
    } else {
        // A macro works in its caller's scope, so its parameters are swapped in and out again.
        const auto exchange = [&] {
            for (auto& [name, held] : parameters) {
                const std::string* current = find(name);
                scopes_.back()[name] =
                    std::exchange(held, {current != nullptr ? std::optional(*current) : std::nullopt, take_doubt()});
            }
        };
        exchange();
        flow = run(*procedure.script, procedure.header + 1, header.closer);
        exchange();
    }
    --calls_;
    return flow;
}

void Interpreter::note_variables() {
    project.variables = cache_;
    for (const Scope& scope : scopes_) {
        for (const auto& [name, binding] : scope) {
            if (binding.value) {
                project.variables[name] = *binding.value;
            }
        }
    }
    std::erase_if(project.variables, [](const auto& variable) { return is_unknown(variable.second); });
}

void Interpreter::note_switches() {
    for (const auto& [name, seen] : uses) {
        const auto entry = cache_.find(name);
        // A cache entry that starts empty holds a path or a number.
        const bool is_input = entry != cache_.end() ? !entry->second.empty() : project.unset.contains(name);
        if (!is_input || seen.size() != 1 || name != to_upper(name) || name.starts_with("CMAKE_")) {
            continue;
        }
        const bool on = entry != cache_.end() && !is_false_constant(entry->second);
        if (seen.contains(on ? Use::wanted_off : Use::wanted_on)) {
            project.switches[name] = on ? "OFF" : "ON";
        }
    }
}

Strings from(const Strings& arguments, std::size_t first) {
    return {arguments.begin() + static_cast<std::ptrdiff_t>(std::min(first, arguments.size())), arguments.end()};
}

Strings values_after(const Strings& arguments, std::string_view keyword, const Strings& keywords) {
    Strings values;
    bool inside = false;
    for (const std::string& argument : arguments) {
        if (argument == keyword || contains(keywords, argument)) {
            inside = argument == keyword;
        } else if (inside) {
            values.push_back(argument);
        }
    }
    return values;
}

} // namespace ckit::cmake
