#include "explore/knowledge/search.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

namespace ckit::explore {
namespace {

constexpr double title_weight = 8;
constexpr double alias_weight = 5;
constexpr double phrase_weight = 20; // for a name of several words that stands within the query
constexpr double misspelt_weight = 0.6;
constexpr std::size_t max_query_words = 32;

/// Letters and digits in lower case, without a plural's "s".
Strings words_of(std::string_view text) {
    std::string plain = to_lower(text);
    std::ranges::replace_if(plain, [](unsigned char character) { return std::isalnum(character) == 0; }, ' ');
    Strings words = split(plain);
    for (std::string& word : words) {
        word.resize(word.size() - (word.size() > 3 && word.ends_with('s') && !word.ends_with("ss") ? 1 : 0));
    }
    return words;
}

Strings query_words(std::string_view query) {
    static const Strings fillers =
        words_of("a an and are do does how i in is it mean my of on the to what when which why with");
    Strings words = words_of(query);
    Strings telling = words;
    std::erase_if(telling, [](const std::string& word) { return contains(fillers, word); });
    words = telling.empty() ? words : telling;
    words.resize(std::min(words.size(), max_query_words));
    return words;
}

bool is_misspelling(const std::string& typed, const std::string& word) {
    const std::size_t allowed = typed.size() < 4 ? 0 : typed.size() < 8 ? 1 : 2;
    const auto [shorter, longer] = std::minmax({typed.size(), word.size()});
    return longer - shorter <= allowed && edit_distance(typed, word) <= allowed;
}

Strings names_of(const Entry& entry) {
    Strings names = {entry.title};
    append(names, entry.aliases);
    for (const Source& source : entry.sources) {
        names.push_back(source.symbol);
    }
    return names;
}

/// The weight of each word in an entry. Repeats in the text count for less and less, and for less in a long text.
std::map<std::string, double> weights_of(const Entry& entry) {
    std::map<std::string, double> weights;
    const Strings words = words_of(entry.text);
    for (const std::string& word : words) {
        ++weights[word];
    }
    for (auto& [word, weight] : weights) {
        weight = 2.5 * weight / (weight + 0.5 + static_cast<double>(words.size()) / 150);
    }
    for (const auto& [names, weight] :
         {std::pair(join(names_of(entry), " "), alias_weight), {entry.title, title_weight}}) {
        for (const std::string& word : words_of(names)) {
            weights[word] = std::max(weights[word], weight);
        }
    }
    return weights;
}

double weight_of(const std::string& typed, const std::map<std::string, double>& weights) {
    double best = 0;
    for (const auto& [word, weight] : weights) {
        if (word == typed) {
            best = std::max(best, weight);
        } else if (weight * misspelt_weight > best &&
                   ((typed.size() > 3 && word.starts_with(typed)) || is_misspelling(typed, word))) {
            best = weight * misspelt_weight;
        }
    }
    return best;
}

std::vector<Hit> match_words(const std::vector<Entry>& entries, const Strings& words) {
    std::vector<Hit> hits;
    std::vector<std::map<std::string, double>> weights;
    for (const Entry& entry : entries) {
        hits.push_back({&entry, words.empty() ? Match::some_words : Match::all_words});
        weights.push_back(weights_of(entry));
    }
    for (const std::string& word : words) {
        const auto holders = std::ranges::count_if(weights, [&](const auto& each) { return each.contains(word); });
        const double rarity = std::log(1 + static_cast<double>(entries.size()) / static_cast<double>(holders + 2));
        for (std::size_t i = 0; i < hits.size(); ++i) {
            const double weight = weight_of(word, weights[i]);
            hits[i].score += rarity * weight;
            hits[i].match = weight > 0 ? hits[i].match : Match::some_words;
        }
    }
    return hits;
}

/// Spaces and underscores do not count: "split k", "split-K" and "splitk" are one name.
void match_names(const Strings& keys, Hit& hit) {
    const Strings names = names_of(*hit.entry);
    for (std::size_t i = 0; i < names.size(); ++i) {
        const std::string name = join(words_of(names[i]), "");
        const auto near = [&](const std::string& key) { return is_misspelling(key, name); };
        const Match match = contains(keys, name)              ? Match::name
                            : std::ranges::any_of(keys, near) ? Match::near_name
                                                              : Match::some_words;
        if (match > std::max(hit.match, Match::all_words)) {
            // A title beats an alias, and an alias a symbol, which several entries may point to.
            const double rank = i == 0 ? 3 : i <= hit.entry->aliases.size() ? 2 : 1;
            hit = {hit.entry, match, 100 * rank + hit.score};
        } else if (words_of(names[i]).size() > 1 && contains(keys.front(), name)) {
            hit = {hit.entry, std::max(hit.match, Match::all_words), hit.score + phrase_weight};
        }
    }
}

} // namespace

std::vector<Hit> search(const std::vector<Entry>& entries, std::string_view query, Layer preferred) {
    const Strings words =
        query_words(query.substr(query.rfind("::") == std::string_view::npos ? 0 : query.rfind("::")));
    const Strings keys = {join(words_of(query), ""), join(words, "")};
    std::vector<Hit> hits = match_words(entries, words);
    for (Hit& hit : hits) {
        match_names(keys, hit);
    }
    std::erase_if(hits, [](const Hit& hit) { return hit.match == Match::some_words && hit.score == 0; });
    std::ranges::stable_sort(hits, std::greater(), [&](const Hit& hit) {
        return std::tuple(hit.match, hit.match == Match::name && hit.entry->layer == preferred, hit.score);
    });
    return hits;
}

} // namespace ckit::explore
