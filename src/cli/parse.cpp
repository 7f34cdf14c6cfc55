#include "cli/parse.hpp"

#include "cli/help.hpp"
#include "support/paths.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace ckit::cli {
namespace {

using ops::Operation;
using ops::Parameter;
using ops::Placement;
using ops::ValueType;

bool takes_next_word(const std::string& word, const std::vector<Parameter>& parameters) {
    return std::ranges::any_of(parameters, [&](const Parameter& parameter) {
        return parameter.placement == Placement::option && parameter.type != ValueType::flag &&
               (word == flag_of(parameter) || word == std::string{'-', parameter.letter});
    });
}

/// Takes the command's own words out of `words`. The common options may stand before and between them.
std::string take_command(const ops::Table& table, Strings& words) {
    const auto common = ops::common_parameters();
    std::string name;
    for (std::size_t at = 0; at < words.size() && words[at] != "--";) {
        if (words[at].starts_with('-')) {
            at += takes_next_word(words[at], common) ? 2 : 1;
            continue;
        }
        const auto longer = name.empty() ? words[at] : name + " " + words[at];
        if (longer.empty() || std::ranges::none_of(table, [&](const auto& entry) { return is_under(entry, longer); })) {
            break;
        }
        name = longer;
        words.erase(words.begin() + static_cast<std::ptrdiff_t>(at));
    }
    return name;
}

/// Takes out the words that belong to the user's program or command.
Strings take_trailing(const Operation& operation, Placement placement, Strings& words) {
    const auto parameters = all_parameters(operation);
    auto positionals = std::ranges::count(parameters, Placement::positional, &Parameter::placement);
    Strings own;
    Strings trailing;
    auto word = words.begin();
    for (; word != words.end(); ++word) {
        if (*word == "--") {
            ++word;
            break;
        }
        if (placement == Placement::command && !word->starts_with('-') && positionals-- == 0) {
            break;
        }
        const bool forwarded = !operation.forwarded_prefix.empty() && word->starts_with(operation.forwarded_prefix);
        (forwarded ? trailing : own).push_back(*word);
        if (takes_next_word(*word, parameters) && word + 1 != words.end()) {
            own.push_back(*++word);
        }
    }
    trailing.insert(trailing.end(), word, words.end());
    words = std::move(own);
    return trailing;
}

template <typename T>
CLI::Option* add_value(CLI::App& app, const std::string& names, const Parameter& parameter, Json& arguments) {
    return app.add_option_function<T>(
        names, [&arguments, name = parameter.name](const T& value) { arguments[name] = value; }, parameter.help);
}

CLI::Option* add_parameter(CLI::App& app, const Parameter& parameter, Json& arguments) {
    auto names = parameter.placement == Placement::option ? flag_of(parameter) : parameter.name;
    if (parameter.letter != 0) {
        names = fmt::format("-{},{}", parameter.letter, names);
    }
    switch (parameter.type) {
    case ValueType::flag:
        return app.add_flag_callback(
            names, [&arguments, name = parameter.name] { arguments[name] = true; }, parameter.help);
    case ValueType::integer:
        return add_value<std::int64_t>(app, names, parameter, arguments);
    case ValueType::number:
        return add_value<double>(app, names, parameter, arguments);
    case ValueType::text:
        return add_value<std::string>(app, names, parameter, arguments);
    case ValueType::texts:
        break;
    }
    // A repeated option takes one word each time, so that it cannot swallow the request.
    return add_value<Strings>(app, names, parameter, arguments)
        ->allow_extra_args(parameter.placement != Placement::option);
}

[[noreturn]] void unknown_command(const ops::Table& table, const std::string& group, const Strings& words) {
    const auto prefix = group.empty() ? "" : group + " ";
    Strings known;
    for (const auto& operation : table) {
        if (const auto name = split(operation.name.substr(std::min(prefix.size(), operation.name.size())));
            is_under(operation, group) && !contains(known, name[0])) {
            known.push_back(name[0]);
        }
    }
    const auto common = ops::common_parameters();
    auto word = words.begin();
    while (word != words.end() && word->starts_with('-')) {
        word += takes_next_word(*word, common) && word + 1 != words.end() ? 2 : 1;
    }
    if (word == words.end()) {
        throw Error(Status::usage, fmt::format("ckit {}needs a command", prefix), "one of: " + join(known, ", "));
    }
    if (word != words.begin() && word + 1 != words.end() && word[-1].starts_with('-') && contains(known, word[1])) {
        throw Error(Status::usage, fmt::format("{} is no option that all commands share", word[-1]),
                    fmt::format("put it after `{}{}`", prefix, word[1]));
    }
    const auto close = nearest(*word, known);
    throw Error(Status::usage, fmt::format("there is no command '{}{}'", prefix, *word),
                "one of: " + join(close.empty() ? known : close, ", "));
}

Invocation parse_arguments(const Operation& operation, Strings words, bool& json) {
    Invocation invocation{&operation};
    CLI::App app(operation.summary, "ckit " + operation.name);
    std::string footer;
    for (const auto& parameter : operation.parameters) {
        if (parameter.placement == Placement::trailing || parameter.placement == Placement::command) {
            invocation.arguments[parameter.name] = take_trailing(operation, parameter.placement, words);
            footer = fmt::format("After --: {}\n\n", parameter.help);
        } else {
            auto* option = add_parameter(app, parameter, invocation.arguments);
            if (!parameter.choices.empty()) {
                option->type_name(join(parameter.choices, "|"));
            }
        }
    }
    for (const auto& parameter : ops::common_parameters()) {
        add_parameter(app, parameter, invocation.arguments)->group("Everywhere");
    }
    json = contains(words, "--json");
    app.add_flag("--json")->description("print one JSON object and nothing else")->group("Everywhere");
    app.footer(footer + "Examples:\n  " + join(operation.examples, "\n  "));
    try {
        std::ranges::reverse(words);
        app.parse(words);
    } catch (const CLI::CallForHelp&) {
        return {.text = app.help()};
    } catch (const CLI::ParseError& error) {
        throw Error(Status::usage, error.what(),
                    fmt::format("see `ckit {} --help`{}", operation.name,
                                footer.empty() ? "" : "; a program's own arguments go after --"));
    }
    return invocation;
}

} // namespace

Invocation parse(const ops::Table& table, const Strings& words, bool& json) {
    auto rest = words;
    const auto name = take_command(table, rest);
    if (const auto operation = std::ranges::find(table, name, &Operation::name); operation != table.end()) {
        return parse_arguments(*operation, std::move(rest), json);
    }
    json = contains(rest, "--json");
    if (contains(rest, "--version")) {
        return {.text = fmt::format("ckit {}\n", version())};
    }
    if (words.empty() || contains(rest, "--help") || contains(rest, "-h") || contains(rest, "help")) {
        return {.text = command_list(table, name)};
    }
    unknown_command(table, name, rest);
}

} // namespace ckit::cli
