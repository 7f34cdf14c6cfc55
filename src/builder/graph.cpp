#include "builder/graph.hpp"

#include "support/error.hpp"
#include "support/json.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::builder {
namespace {

/// What `ninja -t query` says of one node.
struct Node {
    std::string rule;
    Strings inputs;
};

std::map<std::string, Node> parse_query(std::string_view text) {
    std::map<std::string, Node> nodes;
    Node* node = nullptr;
    for (auto line : split_lines(text)) {
        if (!line.starts_with(' ') && line.ends_with(':')) {
            node = &nodes[std::string(line.substr(0, line.size() - 1))];
        } else if (node != nullptr && line.starts_with("  input: ")) {
            node->rule = trim(line.substr(line.find(':') + 1));
        } else if (node != nullptr && line.starts_with("    ")) {
            node->inputs.emplace_back(line.substr(line.find_first_not_of(" |")));
        } else {
            node = nullptr;
        }
    }
    return nodes;
}

/// CMake's rule for the HIP language has "-x hip" between the object and the source.
std::optional<CompileStep> as_compile(const Strings& words) {
    const auto count = words.size();
    const auto output = std::find(words.rbegin(), words.rend(), "-o");
    if (count < 5 || words[count - 2] != "-c" || output == words.rend() || output == words.rbegin()) {
        return std::nullopt;
    }
    CompileStep step{*output.base(), words[count - 1]};
    for (std::size_t at = Path(words[0]).filename().string().ends_with("ccache") ? 1 : 0; at < count - 2; ++at) {
        if (words[at] == "-MT" || words[at] == "-MF" || words[at] == "-o") {
            ++at;
        } else if (words[at] != "-MD") {
            step.command.push_back(words[at]);
        }
    }
    return step;
}

/// Of the commands that "&&" joins, the one that writes `output`.
Strings part_that_writes(const Strings& words, const std::string& output) {
    const Strings mark{"-o", output};
    const auto found = std::search(words.begin(), words.end(), mark.begin(), mark.end());
    if (found == words.end()) {
        return {};
    }
    return {std::find(std::make_reverse_iterator(found), words.rend(), "&&").base(),
            std::find(found, words.end(), "&&")};
}

class Queries {
public:
    explicit Queries(const BuildTree& tree) : tree_(&tree) {}

    /// The output of a ninja tool. On a stock CK tree each takes many seconds, so it is kept until CMake runs again.
    std::string ask(const Strings& tool) const {
        auto& host = tree_->host();
        const auto kept = tree_->state_folder() / "queries" / short_hash(join(tool, " "));
        constexpr auto script = R"sh(kept=$1; shift
if [ -z "$(find "$kept" -newer build.ninja 2>/dev/null)" ]; then
    mkdir -p "${kept%/*}" && ninja -t "$@" > "$kept.new" && mv "$kept.new" "$kept" || exit
fi
exec cat "$kept")sh";
        Command command{.arguments = {"sh", "-c", script, "ninja", kept}, .directory = tree_->folder()};
        append(command.arguments, tool);
        auto answer = host.run(command);
        if (!answer.ok()) {
            const bool is_unknown = contains(answer.err, "unknown target");
            throw Error(is_unknown ? Status::usage : Status::environment,
                        fmt::format("in {}: {}", host.localize(tree_->folder().string()), trim(answer.err)),
                        is_unknown ? "`ckit build --list` shows the tree's targets; one may need a CMake option or "
                                     "another --gpu"
                                   : "`ckit configure` writes the build files anew");
        }
        return std::move(answer.out);
    }

private:
    const BuildTree* tree_;
};

Strings expanded_link(const Queries& queries, const std::string& program) {
    const auto rule = parse_query(queries.ask({"query", program}))[program].rule;
    const auto entries = Json::parse(queries.ask({"compdb", "-x", rule}));
    return part_that_writes(shell_words(entries.at(0).at("command").get<std::string>()), program);
}

} // namespace

bool is_built_library(const std::string& word) {
    return !word.starts_with('-') && !word.starts_with('/') && (word.ends_with(".a") || contains(word, ".so"));
}

Strings linking_to(Strings link, const Path& program) {
    // CMake passes the linker's dependency file with -Wl, or with -Xlinker.
    const auto names_depfile = [](const std::string& word) { return contains(word, "--dependency-file"); };
    if (const auto found = std::ranges::find_if(link, names_depfile); found != link.end()) {
        link.erase(found[-1] == "-Xlinker" ? found - 1 : found, found + 1);
    }
    std::ranges::find(link, "-o")[1] = program;
    return link;
}

Strings shell_words(std::string_view line) {
    Strings words;
    std::optional<std::string> word;
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char c = line[at];
        if (quote == 0 && c == ' ') {
            if (word) {
                words.push_back(*std::exchange(word, std::nullopt));
            }
            continue;
        }
        if (!word) {
            word.emplace();
        }
        const bool escapes = c == '\\' && at + 1 < line.size() &&
                             (quote == 0 || (quote == '"' && contains("\"\\$`", line.substr(at + 1, 1))));
        if (escapes) {
            *word += line[++at];
        } else if (c == quote) {
            quote = 0;
        } else if (quote == 0 && (c == '"' || c == '\'')) {
            quote = c;
        } else {
            *word += c;
        }
    }
    if (word) {
        words.push_back(*word);
    }
    return words;
}

TargetGraph parse_commands(std::string_view commands, const std::string& output) {
    TargetGraph graph;
    for (const auto line : split_lines(commands)) {
        if (line.starts_with("cd ")) {
            graph.custom_commands.emplace_back(line);
            continue;
        }
        const auto words = shell_words(line);
        if (auto step = as_compile(words)) {
            graph.compiles.push_back(std::move(*step));
        } else if (auto link = part_that_writes(words, output); !link.empty() && !contains(link, "-shared")) {
            graph.program = output;
            graph.link = std::move(link);
        }
    }
    return graph;
}

TargetGraph read_graph(const BuildTree& tree, const std::string& target) {
    const Queries queries(tree);
    auto nodes = parse_query(queries.ask({"query", target, "build.ninja"}));
    const auto& node = nodes[target];
    const bool is_alias = node.rule == "phony" && node.inputs.size() == 1;
    auto graph = parse_commands(queries.ask({"commands", target}), is_alias ? node.inputs[0] : target);
    if (std::ranges::any_of(graph.link, [](const std::string& word) { return word.starts_with('@'); })) {
        graph.link = expanded_link(queries, *graph.program);
    }
    graph.cmake_inputs = std::move(nodes["build.ninja"].inputs);
    return graph;
}

} // namespace ckit::builder
