// Skills' frontmatter, and references from one skill to another.
#include "lint/rules.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

namespace ckit::lint {
namespace {

// Claude Code's keys, and the limits of the Agent Skills specification.
constexpr auto known_keys =
    "name description when_to_use argument-hint arguments disable-model-invocation user-invocable allowed-tools "
    "disallowed-tools model effort context agent background hooks paths shell metadata license compatibility";
constexpr std::size_t longest_name = 64;
constexpr std::size_t longest_description = 1024;
constexpr std::size_t longest_compatibility = 500;
constexpr std::size_t characters_per_token = 4;
constexpr std::size_t largest_frontmatter = 1 << 16;
constexpr int most_aliases = 32;

std::size_t characters(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string folder_name(const Linting& linting, const Document& skill) {
    return (linting.tree.root() / skill.path).parent_path().filename();
}

/// A skill at the top of a repository or in a folder called "skill" gets its own folder when it is installed.
bool is_uninstalled(const Document& skill) {
    return skill.path == "SKILL.md" || Path(skill.path).parent_path().filename() == "skill";
}

std::optional<YAML::Node> parse_yaml(const Linting& linting, const Document& skill) {
    static const RE2 alias(R"([\s\[,]\*\w)", RE2::Latin1);
    if (auto text = *skill.frontmatter;
        text.size() > largest_frontmatter || RE2::GlobalReplace(&text, alias, "") > most_aliases) {
        linting.flag(skill, 1, "frontmatter", "---", "refused: it has more than 64 KB or more than 32 aliases");
        return std::nullopt;
    }
    try {
        if (auto node = YAML::Load(*skill.frontmatter); node.IsMap()) {
            return node;
        }
        linting.flag(skill, 1, "frontmatter", "---", "it is not a mapping of keys to values");
    } catch (const YAML::Exception& error) {
        static const RE2 inner_colon(R"(^[\w-]+: +[^"'|>].*?(\S+: ))", RE2::Latin1);
        const int line = std::clamp<int>(error.mark.line + 2, 1, std::ssize(skill.lines));
        std::string token = "---";
        const bool is_colon = RE2::PartialMatch(skill.line(line), inner_colon, &token);
        linting.flag(skill, line, "frontmatter", token,
                     "invalid YAML: " + (is_colon ? "a value with \": \" in it needs quotes" : error.msg));
    }
    return std::nullopt;
}

void check_entry(const Linting& linting, const Document& skill, const YAML::Node& all, const YAML::Node& key_node,
                 const std::string& value) {
    static const auto keys = split(known_keys);
    static const RE2 valid_name("[a-z0-9]+(-[a-z0-9]+)*");
    const auto& key = key_node.Scalar();
    const int line = key_node.Mark().line + 2;
    const auto limit = key == "description"     ? longest_description
                       : key == "compatibility" ? longest_compatibility
                                                : SIZE_MAX;
    if (!contains(keys, key)) {
        const auto close = key == "tools" ? Strings{"allowed-tools"} : nearest(key, keys, 1);
        const bool is_certain =
            !close.empty() && !all[close[0]] && (key == "tools" || replace_all(to_lower(key), "_", "-") == close[0]);
        linting.flag(skill, line, "frontmatter", key, "an unknown key, which is ignored",
                     {close.empty() ? std::nullopt : std::optional(close[0]), is_certain});
    } else if (key == "name" && value != folder_name(linting, skill) && !is_uninstalled(skill)) {
        linting.flag(skill, line, "frontmatter", value, "the name is not its folder's", {folder_name(linting, skill)});
    } else if (key == "name" && (value.size() > longest_name || !RE2::FullMatch(value, valid_name))) {
        linting.flag(skill, line, "frontmatter", value,
                     "a name has at most 64 lower-case letters, digits and single hyphens");
    } else if (characters(trim(value)) > limit) {
        linting.flag(skill, line, "frontmatter", key,
                     fmt::format("{} characters, where {} is the limit", characters(trim(value)), limit));
    }
}

} // namespace

void check_frontmatter(const Linting& linting) {
    for (const auto& skill : linting.documents) {
        if (!skill.is_skill()) {
            continue;
        }
        ++linting.report.skills;
        if (!skill.frontmatter) {
            linting.flag(skill, 1, "frontmatter", "---",
                         "a skill starts with its name and description between two lines of ---");
            continue;
        }
        const auto node = parse_yaml(linting, skill);
        if (!node) {
            continue;
        }
        for (const auto& entry : *node) {
            check_entry(linting, skill, *node, entry.first, entry.second.Scalar());
            if (contains(Strings{"name", "description", "when_to_use"}, entry.first.Scalar())) {
                linting.report.listing_tokens += characters(entry.second.Scalar()) / characters_per_token;
            }
        }
        if (!(*node)["description"]) {
            linting.flag(skill, 1, "frontmatter", "description",
                         "there is none, so a model cannot tell when to use the skill");
        }
    }
}

void check_skill_references(const Linting& linting) {
    Strings skills;
    for (const auto& skill : linting.documents) {
        if (skill.is_skill()) {
            skills.push_back(folder_name(linting, skill));
        }
    }
    static const RE2 reference(
        R"((?:[*`/]([a-z0-9]+(?:-[a-z0-9]+)+)[*`]*\s+[Ss]kill\b|\b[Ss]kill:?\s+[*`/]+([a-z0-9]+(?:-[a-z0-9]+)+)[*`]|(?:^|[\s`])/([a-z0-9]+(?:-[a-z0-9]+)+)(?:[\s`]|$)))",
        RE2::Latin1);
    for (const auto& document : linting.documents) {
        for (int line = 1; !skills.empty() && line <= std::ssize(document.lines); ++line) {
            re2::StringPiece rest(document.line(line));
            for (std::string before, after, command;
                 RE2::FindAndConsume(&rest, reference, &before, &after, &command);) {
                const auto name = before + after + command;
                Strings renamed;
                std::ranges::copy_if(skills, std::back_inserter(renamed), [&](const std::string& skill) {
                    return name.ends_with("-" + skill) || skill.ends_with("-" + name);
                });
                const auto close = renamed.empty() ? nearest(name, skills, 1) : renamed;
                // A slash command may be the client's own, or a folder.
                if (!contains(skills, name) && (command.empty() || !close.empty()) && !is_placeholder(name) &&
                    !disowns(document.line(line))) {
                    linting.flag(document, line, "xref", name, "there is no such skill",
                                 {close.empty() ? std::nullopt : std::optional(close[0]), renamed.size() == 1});
                }
            }
        }
    }
}

} // namespace ckit::lint
