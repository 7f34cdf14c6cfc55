#include "debug/changed_lines.hpp"

#include "support/files.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <unordered_map>

namespace ckit::debug {
namespace {

constexpr std::size_t most_lines = 3;

struct Line {
    int number = 0;
    std::string_view text;
    std::string code; ///< without spaces and comment
};
using Lines = std::span<const Line>;

std::vector<Line> lines_with_code(std::string_view text) {
    std::vector<Line> lines;
    int number = 0;
    for (const std::string_view line : split_lines(text)) {
        ++number;
        if (std::string code = join(split(line.substr(0, line.find("//"))), ""); !code.empty()) {
            lines.push_back({number, trim(line), std::move(code)});
        }
    }
    return lines;
}

/// How many lines of each come before the nearest line that both have.
std::pair<std::size_t, std::size_t> lengths_of_edit(Lines good, Lines bad) {
    std::unordered_map<std::string_view, std::size_t> first_in_good;
    for (std::size_t at = 0; at < good.size(); ++at) {
        first_in_good.emplace(good[at].code, at);
    }
    std::pair best(good.size(), bad.size());
    for (std::size_t at = 0; at < bad.size() && at <= best.first + best.second; ++at) {
        const auto found = first_in_good.find(bad[at].code);
        if (found != first_in_good.end() && found->second + at < best.first + best.second) {
            best = {found->second, at};
        }
    }
    return best;
}

Strings includes_of(std::string_view text) {
    Strings names;
    for (const std::string_view line : split_lines(text)) {
        if (const Strings words = line.starts_with("#include") ? split(line, " \t\"<>") : Strings(); words.size() > 1) {
            names.push_back(words[1]);
        }
    }
    return names;
}

/// The include paths are not known, so this tries the folders above the including file.
std::optional<std::string> find_included(const ReadSource& read, const Path& file, const std::string& name) {
    for (Path folder = file.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
        if (std::string path = (folder / name).lexically_normal(); read(path)) {
            return path;
        }
    }
    return std::nullopt;
}

std::set<std::string> files_of(const std::vector<Site>& sites) {
    std::set<std::string> files;
    for (const Site& site : sites) {
        files.insert(site.file);
        std::ranges::transform(site.callers, std::inserter(files, files.end()), &SourceLine::file);
    }
    files.erase("");
    return files;
}

} // namespace

void Edits::add(const std::vector<Site>& good, const std::vector<Site>& bad) {
    std::set<std::string> bad_files = files_of(bad);
    Strings left;
    for (const std::string& file : files_of(good)) {
        const auto shared_end = [&](const std::string& other) {
            return std::mismatch(file.rbegin(), file.rend(), other.rbegin(), other.rend()).first - file.rbegin();
        };
        const auto best = std::ranges::max_element(bad_files, {}, shared_end);
        if (best != bad_files.end() && Path(*best).filename() == Path(file).filename()) {
            pair(file, *best);
            bad_files.erase(best);
        } else {
            left.push_back(file);
        }
    }
    // A header that only one build's instructions come from is no counterpart of another.
    const auto is_main = [](const Path& file) {
        return !file.extension().string().starts_with(".h") || file.extension() == ".hip";
    };
    std::erase_if(left, std::not_fn(is_main));
    std::erase_if(bad_files, std::not_fn(is_main));
    if (left.size() == 1 && bad_files.size() == 1) {
        pair(left[0], *bad_files.begin());
    }
}

void Edits::pair(const std::string& good_path, const std::string& bad_path) {
    const auto [entry, added] = files_.try_emplace(good_path, File{bad_path});
    const auto before = added ? read_good_(good_path) : std::nullopt;
    const auto after = before ? read_bad_(bad_path) : std::nullopt;
    if (!before || !after) {
        return;
    }
    File& file = entry->second;
    file.includes = includes_of(*after);
    if (*before == *after) {
        return;
    }
    const std::vector<Line> good_lines = lines_with_code(*before);
    const std::vector<Line> bad_lines = lines_with_code(*after);
    Lines good(good_lines);
    for (Lines bad(bad_lines); !bad.empty();) {
        const bool is_same = !good.empty() && good[0].code == bad[0].code;
        const auto [removed, inserted] =
            is_same ? std::pair<std::size_t, std::size_t>(1, 1) : lengths_of_edit(good, bad);
        for (std::size_t at = 0; at < removed; ++at) {
            file.bad_lines[good[at].number] = bad[std::min(at, std::max<std::size_t>(inserted, 1) - 1)].number;
        }
        for (const Line& line : bad.first(is_same ? 0 : inserted)) {
            file.changed.push_back({{bad_path, line.number}, shortened(line.text)});
        }
        if (inserted == 0) {
            file.changed.push_back({{bad_path, bad[0].number}, "removed before this line: " + shortened(good[0].text)});
        }
        good = good.subspan(removed);
        bad = bad.subspan(inserted);
    }
}

SourceLine Edits::in_bad(const SourceLine& good) const {
    const auto file = files_.find(good.file);
    if (file == files_.end()) {
        return good;
    }
    const auto line = file->second.bad_lines.find(good.line);
    return {file->second.bad_path, line != file->second.bad_lines.end() ? line->second : good.line};
}

std::vector<ChangedLine> Edits::nearest_to(const std::vector<SourceLine>& named) {
    Strings queue;
    std::ranges::transform(files_, std::back_inserter(queue), [](const auto& entry) { return entry.first; });
    std::vector<ChangedLine> changed;
    for (std::size_t at = 0; at < queue.size(); ++at) {
        const File& file = files_.at(queue[at]);
        changed.insert(changed.end(), file.changed.begin(), file.changed.end());
        for (const std::string& name : file.includes) {
            const auto good = find_included(read_good_, queue[at], name);
            const auto bad =
                good && !files_.contains(*good) ? find_included(read_bad_, file.bad_path, name) : std::nullopt;
            if (good && bad) {
                pair(*good, *bad);
                queue.push_back(*good);
            }
        }
    }
    std::map<std::string, std::set<int>> named_by_file;
    for (const SourceLine& line : named) {
        named_by_file[line.file].insert(line.line);
    }
    std::ranges::stable_sort(changed, {}, [&](const ChangedLine& line) {
        int distance = std::numeric_limits<int>::max();
        for (const int other : named_by_file[line.file]) {
            distance = std::min(distance, std::abs(other - line.line));
        }
        return distance;
    });
    changed.resize(std::min(changed.size(), most_lines));
    return changed;
}

} // namespace ckit::debug
