#include "debug/window_history.hpp"

#include <algorithm>

namespace ckit::debug {
namespace {

using Range = SourceCode::Range;
constexpr std::size_t none = SourceCode::none;
constexpr unsigned deepest = 4;
constexpr unsigned most_nested = 200;

/// What a function that gives a window or a view sets of it.
std::optional<WindowPart> part_made_by(std::string_view function) {
    constexpr std::pair<std::string_view, WindowPart> prefixes[] = {
        {"make_naive_tensor_view", WindowPart::view}, {"make_tensor_view", WindowPart::view},
        {"transform_tensor_view", WindowPart::view},  {"pad_tensor_view", WindowPart::padding},
        {"make_tile_window", WindowPart::origin},     {"get_slice_tile", WindowPart::origin}};
    const auto* found =
        std::ranges::find_if(prefixes, [&](const auto& each) { return function.starts_with(each.first); });
    return found != std::end(prefixes) ? std::optional(found->second) : std::nullopt;
}

bool loads(std::string_view function) {
    return function.starts_with("load_tile") || function.starts_with("async_load_tile");
}

bool stores(std::string_view function) {
    return function.starts_with("store_tile") || function.starts_with("update_tile");
}

bool moves(std::string_view function) {
    return function == "move_tile_window" || function == "set_window_origin";
}

/// The activation of a function that an expression is in.
struct Context {
    const SourceCode* code = nullptr;
    std::size_t level = 0;           ///< in the access's chain of calls, unless
    const Context* caller = nullptr; ///< it was entered from here, for its result
    std::vector<Range> arguments;
};

/// What is wanted of an expression.
struct Goal {
    std::optional<WindowPart> part; ///< that a number goes into; nothing where the expression is a window or a view
    bool wants_view = true;
    bool wants_position = true;
    std::vector<unsigned> elements; ///< to take from tuples, the next one last
    unsigned depth = 0;

    Goal number_for(WindowPart its_part) const { return {.part = its_part, .depth = depth}; }
};

/// The N of `.at(IN)` or `[number<N>{}]`.
std::optional<unsigned> element_taken(const SourceCode& code, std::size_t at) {
    const std::size_t open = code[at] == "." && code[at + 1] == "at" ? at + 2 : code[at] == "[" ? at : none;
    const std::string_view word = open == none ? "" : code[code[open + 1] == "number" ? open + 3 : open + 1];
    const auto number = parse_integer(word.starts_with('I') ? word.substr(1) : word);
    return number ? std::optional<unsigned>(*number) : std::nullopt;
}

/// Whether the parameter list that opens here takes so many arguments.
bool takes(const SourceCode& code, std::size_t open, std::size_t arguments) {
    const std::vector<Range> parameters = code.list(open);
    return arguments == parameters.size() ||
           (arguments < parameters.size() && contains(code.text(parameters[arguments]), "="));
}

class History {
public:
    History(Sources& sources, const Site& access) : sources_(&sources), chain_(access.callers) {
        chain_.insert(chain_.begin(), access.source());
    }

    std::vector<WindowStatement> of_access(bool is_lds) {
        const SourceCode* code = sources_->file(chain_[0].file);
        for (const std::size_t open : code != nullptr ? code->calls_on(chain_[0].line) : std::vector<std::size_t>()) {
            const std::string_view function = (*code)[code->callee(open)];
            const std::vector<Range> arguments = code->list(open);
            if ((loads(function) || stores(function)) && !arguments.empty()) {
                // A load may take its destination first: a tile, or a window in LDS.
                const bool is_second = loads(function) && arguments.size() > 1 &&
                                       (*code)[arguments[1].begin + 1] != "<" &&
                                       !(is_lds && function.starts_with("async"));
                walk(arguments[is_second ? 1 : 0], {code}, {});
                break;
            }
        }
        return found_;
    }

private:
    void record(const SourceCode& code, Range range, WindowPart part, unsigned depth) {
        const SourceLine line{code.path(), code.line(range.begin)};
        if (recorded_.emplace(line, part).second) {
            found_.push_back({line, part, depth, shortened(code.text(range))});
        }
    }

    void walk(Range range, const Context& context, const Goal& goal) {
        const SourceCode& code = *context.code;
        if (goal.depth > deepest || nested_ > most_nested) {
            return;
        }
        ++nested_;
        for (std::size_t at = range.begin; at < range.end;) {
            if (const std::size_t body = code.lambda_body(at); body != none) {
                walk_results(body, context, goal);
                at = code.next(body);
            } else {
                at = code.is_name(at) ? walk_name(at, context, goal) : at + 1;
            }
        }
        --nested_;
    }

    void walk_results(std::size_t body, const Context& context, const Goal& goal) {
        for (const Range result : context.code->results(body)) {
            if (goal.part) {
                record(*context.code, result, *goal.part, goal.depth + 1);
            }
            walk(result, context, goal);
        }
    }

    /// Gives the token at which to go on.
    std::size_t walk_name(std::size_t at, const Context& context, Goal goal) {
        const SourceCode& code = *context.code;
        const std::size_t after = code[at + 1] == "<" ? code.next(at + 1) : at + 1;
        const bool is_member = code[at - 1] == "." || code[at - 1] == "->" || code[at - 1] == "::";
        const auto declaration = is_member ? std::nullopt : code.declaration(at);
        if (!declaration) {
            if (code[after] != "(") {
                return after;
            }
            walk_call(at, after, context, goal);
            return code.next(after);
        }
        const std::string_view member = code[after] == "." ? code[after + 1] : "";
        if (member == "get_bottom_tensor_view" || member == "get_window_origin") {
            goal = {.wants_view = member != "get_window_origin",
                    .wants_position = member == "get_window_origin",
                    .depth = goal.depth};
        } else if (const auto element = element_taken(code, after)) {
            goal.elements.push_back(*element);
        }
        if (member != "get_window_lengths" &&
            followed_.emplace(&code, declaration->name, goal.part, goal.wants_view, goal.elements).second) {
            walk_variable(*declaration, at, context, goal);
        }
        return after;
    }

    void walk_variable(const SourceCode::Declaration& declaration, std::size_t use, const Context& context, Goal goal) {
        if (goal.wants_position) {
            walk_changes(declaration, use, context, goal);
        }
        if (declaration.parameters != none) {
            return walk_argument(declaration, context, goal);
        }
        if (declaration.ordinal) {
            goal.elements.push_back(*declaration.ordinal);
        }
        if (goal.part && declaration.initializer.begin < declaration.initializer.end) {
            const SourceCode& code = *context.code;
            const std::size_t first =
                declaration.ordinal ? code.statement_on(code.line(declaration.name)).begin : declaration.name;
            record(code, {first, declaration.initializer.end}, *goal.part, ++goal.depth);
        }
        walk(declaration.initializer, context, goal);
    }

    /// Moves and assignments, going backwards from the use, and then from the scope's end as a loop would.
    void walk_changes(const SourceCode::Declaration& declaration, std::size_t use, const Context& context,
                      const Goal& goal) {
        const SourceCode& code = *context.code;
        const std::size_t first = std::max(declaration.name, declaration.scope) + 1;
        const std::size_t count = std::max(code.next(declaration.scope), use + 1) - first;
        for (std::size_t back = 1; back <= count; ++back) {
            const std::size_t at = first + (use - first + count - back) % count;
            const auto own =
                code[at] == code[declaration.name] && code[at - 1] != "." ? code.declaration(at) : std::nullopt;
            if (!own || own->name != declaration.name || code.is_name(at - 1)) {
                continue;
            }
            std::size_t after = at + 1;
            while (code[after] == "(" || code[after] == "[") {
                after = code.next(after);
            }
            const bool is_method = code[after] == "." && (moves(code[after + 1]) || code[after + 1] == "move");
            if (is_method || (code[at - 2] == "move_tile_window" && code[after] == ",")) {
                const std::size_t end = code.next(is_method ? after + 2 : at - 1);
                record(code, {is_method ? at : at - 2, end}, WindowPart::move, goal.depth);
                walk({after + (is_method ? 2 : 1), end}, context, goal.number_for(WindowPart::move));
            } else if (code[after] == "=" || code[after] == "+=" || code[after] == "-=") {
                Goal inner = goal;
                if (goal.part) {
                    record(code, code.rest_of_statement(at), *goal.part, ++inner.depth);
                }
                walk(code.rest_of_statement(after + 1), context, inner);
            }
        }
    }

    void walk_argument(const SourceCode::Declaration& parameter, const Context& context, const Goal& goal) {
        const SourceCode& code = *context.code;
        if (code[parameter.parameters - 1] == "]") { // a lambda's, which a loop of CK's calls
            return;
        }
        if (context.caller != nullptr) {
            return walk(context.arguments.at(*parameter.ordinal), *context.caller, goal);
        }
        const auto is_inside = [&](const SourceLine& line) {
            return line.file == code.path() && line.line >= code.line(parameter.scope) &&
                   line.line <= code.line(code.next(parameter.scope) - 1);
        };
        const auto call = std::find_if_not(chain_.begin() + context.level, chain_.end(), is_inside);
        const SourceCode* outer = call != chain_.end() ? sources_->file(call->file) : nullptr;
        const std::string_view function = code[code.callee(parameter.parameters)];
        for (const std::size_t open : outer != nullptr ? outer->calls_on(call->line) : std::vector<std::size_t>()) {
            const std::vector<Range> arguments = outer->list(open);
            const bool fits = function == "operator" ? takes(code, parameter.parameters, arguments.size())
                                                     : (*outer)[outer->callee(open)] == function;
            if (fits && *parameter.ordinal < arguments.size()) {
                return walk(arguments[*parameter.ordinal], {outer, static_cast<std::size_t>(call - chain_.begin())},
                            goal);
            }
        }
    }

    void walk_call(std::size_t name, std::size_t open, const Context& context, Goal goal) {
        const SourceCode& code = *context.code;
        const std::vector<Range> arguments = code.list(open);
        if (arguments.empty() || loads(code[name])) {
            return;
        }
        if (const auto part = part_made_by(code[name])) {
            return walk_maker(
                *part, {name, code.next(open)}, arguments, context,
                {.wants_view = goal.wants_view, .wants_position = goal.wants_position, .depth = goal.depth});
        }
        if (code[name] == "make_tuple" && !goal.elements.empty() && goal.elements.back() < arguments.size()) {
            const Range element = arguments[goal.elements.back()];
            goal.elements.pop_back();
            return walk(element, context, goal);
        }
        bool is_defined = false;
        for (const auto& [path, other] : sources_->files()) {
            const bool may_define =
                other && (&*other == &code || code.definitions(code[name], arguments.size()).empty());
            for (const std::size_t body :
                 may_define ? other->definitions(code[name], arguments.size()) : std::vector<std::size_t>()) {
                is_defined = true;
                if (followed_.emplace(&*other, body, goal.part, goal.wants_view, goal.elements).second) {
                    walk_results(body, {&*other, 0, &context, arguments}, goal);
                }
            }
        }
        if (!is_defined) {
            walk({open + 1, code.next(open) - 1}, context, goal);
        }
    }

    void walk_maker(WindowPart part, Range call, const std::vector<Range>& arguments, const Context& context,
                    Goal goal) {
        const SourceCode& code = *context.code;
        if (part != WindowPart::origin) {
            if (goal.wants_view) {
                record(code, call, part, goal.depth);
                walk(arguments[0], context,
                     code[call.begin].starts_with("make") ? goal.number_for(WindowPart::pointer) : goal);
                walk({arguments[0].end, call.end}, context, goal.number_for(part));
            }
            return;
        }
        // make_tile_window takes a view, lengths and an origin, or a window and perhaps an origin. A distribution may
        // follow. A slice is relative to its window.
        const bool is_slice = code[call.begin] == "get_slice_tile";
        const bool is_second = arguments.size() > 1 && (is_slice || code[arguments[1].begin] == "{");
        const std::size_t origin = is_second ? 1 : arguments.size() > 2 ? 2 : none;
        if (goal.wants_position) {
            const bool is_own = origin != none && !code.text(arguments[origin]).ends_with(".get_window_origin()");
            record(code, call, is_own ? WindowPart::origin : WindowPart::distribution, goal.depth);
            if (origin != none) {
                walk(arguments[origin], context, goal.number_for(WindowPart::origin));
            }
        }
        goal.wants_position = goal.wants_position && (is_slice || origin == none);
        if (goal.wants_position || goal.wants_view) {
            walk(arguments[0], context, goal);
        }
    }

    Sources* sources_;
    std::vector<SourceLine> chain_;
    std::vector<WindowStatement> found_;
    std::set<std::pair<SourceLine, WindowPart>> recorded_;
    std::set<std::tuple<const SourceCode*, std::size_t, std::optional<WindowPart>, bool, std::vector<unsigned>>>
        followed_;
    unsigned nested_ = 0;
};

} // namespace

const SourceCode* Sources::file(const std::string& path) {
    const auto [entry, added] = files_.try_emplace(path);
    if (const auto text = added ? read_(path) : std::nullopt) {
        entry->second.emplace(path, *text);
    }
    return entry->second ? &*entry->second : nullptr;
}

std::pair<SourceLine, std::string> Sources::statement_on(const SourceLine& line) {
    const SourceCode* code = file(line.file);
    const Range range = code != nullptr ? code->statement_on(line.line) : Range{};
    if (range.begin == range.end) {
        return {line, ""};
    }
    return {{line.file, code->line(range.begin)}, shortened(code->text(range))};
}

void Sources::add(const Site& site) {
    file(site.file);
    for (const SourceLine& caller : site.callers) {
        file(caller.file);
    }
}

std::string_view to_string(WindowPart part) {
    constexpr std::string_view names[] = {"pointer", "view", "padding", "origin", "move", "distribution"};
    return names[static_cast<std::size_t>(part)];
}

std::vector<WindowStatement> window_history(Sources& sources, const Site& access, bool is_lds) {
    sources.add(access);
    return History(sources, access).of_access(is_lds);
}

std::vector<SourceLine> integers_used(Sources& sources, const SourceLine& line) {
    const Strings types{"int", "unsigned", "index_t", "long_index_t", "size_t", "int32_t", "uint32_t", "int64_t"};
    const SourceCode* code = sources.file(line.file);
    const Range range = code != nullptr ? code->statement_on(line.line) : Range{};
    std::vector<SourceLine> found;
    for (std::size_t at = range.end; at-- > range.begin;) {
        const auto declaration = code->is_name(at) && (*code)[at - 1] != "." ? code->declaration(at) : std::nullopt;
        if (declaration && declaration->parameters == none && contains(types, (*code)[declaration->name - 1])) {
            found.push_back({line.file, code->line(declaration->name)});
        }
    }
    return found;
}

bool handles_window(Sources& sources, const SourceLine& line) {
    const SourceCode* code = sources.file(line.file);
    const Range range = code != nullptr ? code->statement_on(line.line) : Range{};
    for (std::size_t at = range.begin; at < range.end; ++at) {
        const std::string_view name = (*code)[at];
        if (part_made_by(name) || loads(name) || stores(name) || moves(name) || name == "init_raw") {
            return true;
        }
    }
    return false;
}

} // namespace ckit::debug
