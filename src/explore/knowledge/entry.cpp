#include "explore/knowledge/entry.hpp"

#include "support/error.hpp"

#include <re2/re2.h>

#include <array>
#include <set>

namespace ckit::explore {
namespace {

constexpr std::string_view format_line = "<!-- ckit knowledge 1 -->";
constexpr std::string_view repair = "build or install ckit again";

Strings comma_list(std::string_view text) {
    Strings items;
    for (const std::string& item : split(text, ",")) {
        items.emplace_back(trim(item));
    }
    return items;
}

void read_line(std::string_view line, Entry& entry) {
    static const RE2 list("- (aliases|see): (.*)");
    static const RE2 source(R"(- source: `(\w+)` in (aiter:)?(\S+))");
    std::array<std::string, 3> parts;
    if (entry.text.empty() && RE2::FullMatch(line, list, &parts[0], &parts[1])) {
        (parts[0] == "see" ? entry.see : entry.aliases) = comma_list(parts[1]);
    } else if (entry.text.empty() && RE2::FullMatch(line, source, &parts[0], &parts[1], &parts[2])) {
        entry.sources.push_back({parts[0], parts[1].empty() ? Repository::ck : Repository::aiter, parts[2]});
    } else if (!entry.text.empty() || !line.empty()) {
        entry.text += std::string(line) + "\n";
    }
}

void read_entries(const Path& file, Layer layer, std::vector<Entry>& entries) {
    const std::string text = read_file(file);
    if (!text.starts_with(format_line)) {
        throw Error(Status::environment, file.string() + " is not knowledge of this version", std::string(repair));
    }
    const std::size_t first = entries.size();
    for (const std::string_view line : split_lines(text)) {
        if (line.starts_with("# ")) {
            entries.push_back({layer, file.stem(), std::string(line.substr(2))});
        } else if (entries.size() > first) {
            read_line(line, entries.back());
        }
    }
}

} // namespace

std::string_view to_string(Layer layer) {
    constexpr auto names = std::to_array<std::string_view>({"concepts", "reference", "deep"});
    return names.at(static_cast<std::size_t>(layer));
}

std::vector<Entry> load_entries(const Path& folder) {
    std::vector<Entry> entries;
    for (const Layer layer : {Layer::concepts, Layer::reference, Layer::deep}) {
        const Path directory = folder / to_string(layer);
        if (!fs::is_directory(directory)) {
            throw Error(Status::environment, directory.string() + " is missing", std::string(repair));
        }
        for (const Path& file : std::set<Path>(fs::directory_iterator(directory), {})) {
            if (file.extension() == ".md") {
                read_entries(file, layer, entries);
            }
        }
    }
    return entries;
}

} // namespace ckit::explore
