// The table of operations as a manual and as shell completion.
#include "ops/define.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace ckit::ops {
namespace {

struct Text {
    std::string text;
};
CKIT_DEFINE_TO_JSON(Text, text)

std::string render(const Text& text) {
    return text.text;
}

std::string usage_of(const Parameter& parameter) {
    const auto value = parameter.choices.empty() ? to_upper(parameter.name) : join(parameter.choices, "\\|");
    if (parameter.placement != Placement::option) {
        return (parameter.placement == Placement::trailing ? "-- " : "") + value +
               (parameter.type == ValueType::texts ? "..." : "");
    }
    return (parameter.letter != 0 ? fmt::format("-{}, ", parameter.letter) : "") + flag_of(parameter) +
           (parameter.type == ValueType::flag ? "" : " " + value);
}

std::string table_of(const std::vector<Parameter>& parameters) {
    std::string text = parameters.empty() ? "" : "| Argument | Meaning |\n|---|---|\n";
    for (const auto& parameter : parameters) {
        text += fmt::format("| `{}` | {}{} |\n", usage_of(parameter), replace_all(parameter.help, "|", "\\|"),
                            parameter.required ? " (required)" : "");
    }
    return parameters.empty() ? "" : text + "\n";
}

Text reference(const Session& /*session*/, const NoArguments& /*arguments*/) {
    auto table = make_table();
    std::ranges::sort(table, {}, &Operation::name);
    auto text = "# Commands and tools\n\nWritten by `ckit reference`. An MCP tool takes the same arguments, in lower "
                "case and with\n"
                "underscores. Every command takes `--json`, and these:\n\n" +
                table_of(common_parameters());
    for (const auto& operation : table) {
        text += fmt::format("## {}\n\n{}.", operation.name, operation.summary);
        text += operation.tool.empty() ? "\n\n" : fmt::format(" MCP tool: `{}`.\n\n", operation.tool);
        text += fmt::format("{}```\n{}\n```\n\n", table_of(operation.parameters), join(operation.examples, "\n"));
    }
    return {std::string(trim(text)) + "\n"};
}

/// The words that may follow each command or group of commands.
std::map<std::string, std::set<std::string>> continuations() {
    std::map<std::string, std::set<std::string>> next;
    for (const auto& operation : make_table()) {
        std::string typed = "ckit";
        for (const auto& word : split(operation.name)) {
            next[typed].insert(word);
            typed += " " + word;
        }
        next[typed].insert({"--json", "--help"});
        for (const auto& parameter : all_parameters(operation)) {
            if (parameter.placement == Placement::option) {
                next[typed].insert(flag_of(parameter));
            } else {
                next[typed].insert(parameter.choices.begin(), parameter.choices.end());
            }
        }
    }
    return next;
}

constexpr auto bash_script = R"sh(_ckit_words() {{
    case $1 in
{}    esac
}}
_ckit() {{
    local typed=ckit word
    case ${{COMP_WORDS[0]}} in *ck-docker) typed='ckit docker' ;; esac
    for word in "${{COMP_WORDS[@]:1:$((COMP_CWORD - 1))}}"; do
        [ -z "$(_ckit_words "$typed $word")" ] || typed="$typed $word"
    done
    COMPREPLY=($(compgen -W "$(_ckit_words "$typed")" -- "${{COMP_WORDS[COMP_CWORD]}}"))
}}
complete -o default -F _ckit ckit ck-docker
)sh";

struct CompletionArguments {
    std::string shell;
};

Text completion(const Session& /*session*/, const CompletionArguments& arguments) {
    std::string cases;
    for (const auto& [typed, words] : continuations()) {
        cases += fmt::format("    '{}') echo '{}' ;;\n", typed, join({words.begin(), words.end()}, " "));
    }
    return {(arguments.shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "") +
            fmt::format(bash_script, cases)};
}

} // namespace

void add_reference(Table& table) {
    table.push_back(Define<NoArguments>("reference", "Print the reference of all commands and tools, as Markdown")
                        .tool("")
                        .example("ckit reference")
                        .run(reference, render));
    table.push_back(
        Define<CompletionArguments>("completion", "Print the script that completes ckit's commands in a shell")
            .tool("")
            .positional(&CompletionArguments::shell, "shell", "the shell")
            .choices({"bash", "zsh"})
            .required()
            .example("source <(ckit completion bash)")
            .run(completion, render));
}

} // namespace ckit::ops
