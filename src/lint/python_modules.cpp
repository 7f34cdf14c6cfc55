#include "lint/python_modules.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace ckit::lint {
namespace {

std::string dotted_name(const Path& path) {
    return replace_all(
        (path.filename() == "__init__.py" ? path.parent_path() : Path(path).replace_extension()).string(), "/", ".");
}

/// The text with the bodies of functions and classes left out.
std::vector<std::string_view> top_level_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    auto body = std::string_view::npos; // the indentation of the definition that is being skipped
    for (const auto line : split_lines(text)) {
        const auto indentation = line.find_first_not_of(" \t");
        if (indentation == std::string_view::npos ||
            (body != std::string_view::npos && (indentation > body || contains("#)", line.substr(indentation, 1))))) {
            continue;
        }
        const auto code = line.substr(indentation);
        body = code.starts_with("def ") || code.starts_with("class ") || code.starts_with("async def ")
                   ? indentation
                   : std::string_view::npos;
        lines.push_back(body == std::string_view::npos ? code : code.substr(0, code.find('(')));
    }
    return lines;
}

} // namespace

std::vector<Import> imports_in(std::string_view code) {
    static const RE2 statement(R"(^(?:>>> )?(?:from\s+([\w.]+)\s+)?import\s+([^#;]*))", RE2::Latin1);
    std::vector<Import> imports;
    const auto lines = split_lines(code);
    for (int at = 0; at < std::ssize(lines); ++at) {
        std::string module;
        std::string list;
        if (!contains(lines[at], "import ") || !RE2::PartialMatch(trim(lines[at]), statement, &module, &list)) {
            continue;
        }
        const int first = at;
        while (((contains(list, "(") && !contains(list, ")")) || trim(list).ends_with('\\')) &&
               at + 1 < std::ssize(lines)) {
            ++at;
            list += " " + std::string(lines[at].substr(0, lines[at].find('#')));
        }
        for (const auto& item : split(list, ",")) {
            const auto words = split(item, " \t()\\");
            if (words.size() == 1 || (words.size() == 3 && words[1] == "as")) {
                const auto* dot = module.empty() || module.ends_with('.') || words[0] == "*" ? "" : ".";
                imports.push_back({words.back(), module + dot + (words[0] == "*" ? "" : words[0]), first});
            }
        }
    }
    return imports;
}

PythonModules::PythonModules(const Tree& tree) {
    for (const auto& source : tree.sources()) {
        if (!source.path.ends_with(".py")) {
            continue;
        }
        // It is imported from above its outermost package.
        const Path path = source.path;
        std::optional<Path> base;
        for (auto folder = path.parent_path(); !folder.empty(); folder = folder.parent_path()) {
            base = tree.has(folder / "__init__.py") ? folder.parent_path() : base;
        }
        if (base) {
            const auto name = dotted_name(base->empty() ? path : path.lexically_relative(*base));
            sources_[name] = &source;
            for (auto dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
                sources_.emplace(name.substr(0, dot), nullptr);
            }
        }
        for (const auto& import : imports_in(source.text)) {
            imported_.insert(import.target + ".");
            meanings_[import.name][import.target] += import.target.starts_with('.') ? 0 : 1;
        }
        for_each_word(source.text, [&](std::string_view word) {
            if (word.data() != source.text.data() &&
                word.data()[-1] == '.') { // NOLINT(readability-simplify-subscript-expr)
                attributes_.insert(word);
            }
        });
    }
}

std::optional<std::string> PythonModules::usual_meaning(const std::string& name) const {
    const auto meanings = meanings_.find(name);
    if (meanings == meanings_.end()) {
        return is_module(name) ? std::optional(name) : std::nullopt;
    }
    int all = 0;
    for (const auto& [target, count] : meanings->second) {
        all += count;
    }
    for (const auto& [target, count] : meanings->second) {
        if (count > 0 && count * 4 >= all * 3 && (target == name || count >= 2)) {
            return target;
        }
    }
    return std::nullopt;
}

std::string PythonModules::absolute(const std::string& module, const std::string& target) const {
    const auto dots = std::min(target.find_first_not_of('.'), target.size());
    if (dots == 0) {
        return target;
    }
    auto parts = split(module, ".");
    const auto up = dots - (sources_.at(module)->path.ends_with("__init__.py") ? 1 : 0);
    parts.resize(parts.size() - std::min(up, parts.size()));
    append(parts, split(target, "."));
    return join(parts, ".");
}

const PythonModules::Module& PythonModules::read(const std::string& name) {
    const auto [entry, is_new] = modules_.try_emplace(name);
    auto& module = entry->second;
    if (!is_new) {
        return module;
    }
    for (auto child = sources_.upper_bound(name + "."); child != sources_.end() && child->first.starts_with(name + ".");
         ++child) {
        const auto rest = std::string_view(child->first).substr(name.size() + 1);
        module.names.insert(rest.substr(0, rest.find('.')));
    }
    const auto* source = sources_.at(name);
    if (source == nullptr) {
        return module;
    }
    // Every word of a top-level line counts, which takes in __all__ and the tables of lazy imports. The path of a
    // from-import binds nothing.
    std::string top;
    for (auto line : top_level_lines(source->text)) {
        top.append(line).append("\n");
        line = line.substr(0, line.find('#'));
        line.remove_prefix(line.starts_with("from ") && contains(line, " import") ? line.find(" import") : 0);
        for_each_word(line, [&](std::string_view word) { module.names.insert(word); });
    }
    static const RE2 computed(R"(globals\(\)\.update|setattr\(|exec\(|(?m)^(for|if) .*\n.*globals\(\)\[)", RE2::Latin1);
    module.is_open = RE2::PartialMatch(top, computed);
    if (const auto lazy = source->text.find("\ndef __getattr__"); lazy != std::string::npos) {
        for_each_word(std::string_view(source->text).substr(lazy),
                      [&](std::string_view word) { module.names.insert(word); });
        module.is_open = module.is_open || !contains(std::string_view(source->text).substr(lazy), "AttributeError");
    }
    for (const auto& import : imports_in(top)) {
        const auto target = absolute(name, import.target);
        if (import.name != "*") {
            module.imported[import.name] = target;
        } else if (!is_module(target)) {
            module.is_open = true;
        } else if (const auto& other = read(target); &other != &module) {
            module.names.insert(other.names.begin(), other.names.end());
            module.is_open = module.is_open || other.is_open;
        }
    }
    return module;
}

std::optional<PythonModules::Missing> PythonModules::check(const std::string& dotted) {
    const auto parts = split(dotted, ".");
    auto current = parts.empty() ? "" : parts[0];
    for (std::size_t at = 1; at < parts.size() && is_module(current); ++at) {
        const auto& module = read(current);
        const auto& name = parts[at];
        // A module that only a build makes is known from the tree's own imports of it.
        const auto generated = imported_.lower_bound(current + "." + name + ".");
        const bool is_imported = generated != imported_.end() && generated->starts_with(current + "." + name + ".");
        if (!module.names.contains(name) && !is_imported && !name.starts_with("__") &&
            !(module.is_open && attributes_.contains(name))) {
            return Missing{current, name, module.is_open, module.names};
        }
        const auto imported = module.imported.find(name);
        current = imported != module.imported.end() ? imported->second : current + "." + name;
    }
    return std::nullopt;
}

} // namespace ckit::lint
