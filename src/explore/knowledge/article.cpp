#include "explore/knowledge/article.hpp"

#include "explore/knowledge/search.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

namespace ckit::explore {
namespace {

constexpr std::size_t suggestions = 4;

/// A type, an alias, a macro, a Python function, or a C++ function. That is told from a call by the type before it,
/// or, where the type has a line of its own, by its place at the start of a line.
std::string definition_pattern(const std::string& symbol) {
    return fmt::format(
        R"((?m)^[ \t]*((?:struct|class|enum(?: class| struct)?|using|#define|def) {0}\b(?:[^;\n]|.*=.*)*$|)"
        R"([^=(/\n]*\b(?:auto|void|bool|index_t|int32x4_t|T) {0}\()|^({0}\())",
        symbol);
}

std::optional<int> line_of(const RE2& definition, const std::string& symbol, const Path& file) {
    const std::string text = read_file_if_present(file).value_or("");
    re2::StringPiece found;
    if (!contains(text, symbol) || !definition.Match(text, 0, text.size(), RE2::UNANCHORED, &found, 1)) {
        return std::nullopt;
    }
    return 1 + std::count(text.data(), found.data(), '\n');
}

std::optional<Path> root_of(Repository repository, const std::optional<workspace::Checkout>& checkout) {
    if (!checkout || repository == Repository::ck) {
        return checkout ? checkout->ck : std::nullopt;
    }
    return checkout->layout == workspace::Layout::aiter ? std::optional(checkout->root) : std::nullopt;
}

Article contents(const std::vector<Entry>& entries, Layer layer) {
    std::map<std::pair<Layer, std::string>, Strings> titles;
    for (const Entry& entry : entries) {
        if (layer != Layer::deep || entry.layer == layer) {
            titles[{entry.layer, entry.layer == Layer::concepts ? entry.topic : ""}].push_back(entry.title);
        }
    }
    Article article{.layer = std::string(to_string(layer))};
    for (const auto& [group, list] : titles) {
        article.text += fmt::format("{}{}: {}\n\n", to_string(group.first),
                                    group.second.empty() ? "" : ", " + group.second, join(list, "; "));
    }
    return article;
}

/// Keeps the deep dives. One that the best entry refers to counts as well as that entry does.
void keep_deep_dives(const std::vector<Entry>& entries, std::vector<Hit>& hits) {
    if (!hits.empty() && hits.front().entry->layer != Layer::deep) {
        for (const Entry& entry : entries) {
            const auto is_title = [&](const std::string& name) { return to_lower(name) == to_lower(entry.title); };
            if (entry.layer == Layer::deep && std::ranges::any_of(hits.front().entry->see, is_title)) {
                hits.insert(hits.begin(), {&entry, std::min(hits.front().match, Match::near_name)});
                break;
            }
        }
    }
    std::erase_if(hits, [](const Hit& hit) { return hit.entry->layer != Layer::deep; });
}

Strings first_titles(std::span<const Hit> hits, Match least) {
    Strings titles;
    for (const Hit& hit : hits) {
        if (hit.match >= least && titles.size() < suggestions && !contains(titles, hit.entry->title)) {
            titles.push_back(hit.entry->title);
        }
    }
    return titles;
}

[[noreturn]] void reject(const std::vector<Entry>& entries, std::string_view query, Layer layer,
                         std::span<const Hit> hits) {
    Strings near = first_titles(hits, Match::some_words);
    if (near.empty()) {
        for (const Entry& entry : entries) {
            append(near, layer != Layer::deep || entry.layer == layer ? Strings{entry.title} : Strings{});
        }
        const std::string typed = to_lower(query.substr(0, 80));
        std::ranges::stable_sort(near, {},
                                 [&](const std::string& title) { return edit_distance(typed, to_lower(title)); });
        near.resize(std::min(near.size(), suggestions));
    }
    throw Error(Status::usage, fmt::format("nothing is known about '{}'", query.substr(0, 80)),
                fmt::format("the nearest are: {}; `ckit explore {}` lists all", join(near, ", "),
                            layer == Layer::deep ? "deep" : "explain"));
}

} // namespace

CKIT_DEFINE_JSON(Definition, symbol, file, line)
CKIT_DEFINE_TO_JSON(Article, title, layer, note, text, definitions, see, other_matches)

Definition find_definition(const Source& source, const std::optional<workspace::Checkout>& checkout) {
    const auto root = root_of(source.repository, checkout);
    if (!root) {
        return {source.symbol, source.file};
    }
    const RE2 definition(definition_pattern(source.symbol));
    const Path usual = *root / source.file;
    if (const auto line = line_of(definition, source.symbol, usual)) {
        return {source.symbol, usual, line};
    }
    // The first two folders tell the two libraries apart, which have many names in common.
    const std::size_t top_end = source.file.find('/', source.file.starts_with("include/") ? 8 : 0);
    std::error_code unreadable;
    for (const auto& file : fs::recursive_directory_iterator(
             *root / source.file.substr(0, top_end), fs::directory_options::skip_permission_denied, unreadable)) {
        if (file.path().extension() == usual.extension() && file.is_regular_file()) {
            if (const auto line = line_of(definition, source.symbol, file)) {
                return {source.symbol, file.path(), line};
            }
        }
    }
    return {source.symbol, source.file};
}

Article look_up(const std::vector<Entry>& entries, std::string_view query, Layer layer,
                const std::optional<workspace::Checkout>& checkout) {
    if (trim(query).empty()) {
        return contents(entries, layer);
    }
    std::vector<Hit> hits = search(entries, query, layer);
    if (layer == Layer::deep) {
        keep_deep_dives(entries, hits);
    }
    if (hits.empty() || hits.front().match == Match::some_words) {
        reject(entries, query, layer, hits);
    }
    const Entry& entry = *hits.front().entry;
    Article article{entry.title, std::string(to_string(entry.layer)), "", with_tables(trim(entry.text)), {}, entry.see};
    if (hits.front().match != Match::name) {
        article.note = fmt::format("no entry is called '{}'; this is the nearest", trim(query));
        article.other_matches = first_titles(hits, Match::all_words);
        std::erase(article.other_matches, entry.title);
    }
    for (const Source& source : entry.sources) {
        article.definitions.push_back(find_definition(source, checkout));
    }
    return article;
}

std::string to_text(const Article& article) {
    if (article.title.empty()) {
        return std::string(trim(article.text)) + "\n";
    }
    std::string text = article.note.empty() ? "" : "(" + article.note + ")\n";
    text += fmt::format("# {}\n\n{}\n", article.title, article.text);
    for (const Definition& definition : article.definitions) {
        text += definition.line
                    ? fmt::format("{}:{}: {}\n", definition.file, *definition.line, definition.symbol)
                    : fmt::format("{}: {} (not found in a checkout here)\n", definition.file, definition.symbol);
    }
    text += "see also: " + join(article.see, ", ") + "\n";
    return text + (article.other_matches.empty() ? "" : "also matching: " + join(article.other_matches, ", ") + "\n");
}

} // namespace ckit::explore
