#include "profile/lines.hpp"

#include "report/frames.hpp"
#include "support/files.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <fstream>

namespace ckit::profile {
namespace {

/// Empty for what is not a source file. The name comes from the profiled program's debug information.
Strings source_lines(const Path& file) {
    static const RE2 source(R"(\.(hip|cu|cuh|c|cc|cpp|cxx|h|hh|hpp|inc|cl|s|py))");
    Strings lines;
    if (RE2::FullMatch(file.extension().string(), source) && is_file(file)) {
        std::ifstream stream(file);
        for (std::string line; std::getline(stream, line);) {
            lines.push_back(cut_middle(trim(strip_bom(line)), 1000));
        }
    }
    return lines;
}

void note_missing_lines(Kernel& kernel, const Counters& of_no_line) {
    constexpr double worth_telling = 0.25;
    Strings shares;
    for (const auto& [counter, what] :
         {std::pair("SIM_CACHE_LINES", "cache lines"), {"SQ_LDS_IDX_ACTIVE", "LDS cycles"}}) {
        const double share =
            report::value_of(of_no_line, counter) / std::max(report::value_of(kernel.counters, counter), 1.0);
        if (share >= worth_telling) {
            shares.push_back(fmt::format("{:.0f}% of the {}", 100 * share, what));
        }
    }
    if (!shares.empty()) {
        kernel.notes.push_back(join(shares, " and ") + " are in no line's row: the compiler merged or moved those "
                                                       "accesses, and gave them no line. --instructions shows them");
    }
}

} // namespace

Location own_location(const std::vector<report::Frame>& frames) {
    const report::Frame* frame = report::own_frame(frames);
    return frame ? Location{frame->file, frame->line} : Location{};
}

Counters sum_lines(Kernel& kernel) {
    std::map<Location, Counters> sums;
    Counters of_no_line;
    for (const Instruction& instruction : kernel.instructions) {
        report::add(instruction.file.empty() ? of_no_line : sums[instruction], instruction.counters);
    }
    kernel.lines.clear();
    for (auto& [location, counters] : sums) {
        kernel.lines.push_back({location, "", std::move(counters)});
    }
    if (!kernel.lines.empty()) {
        note_missing_lines(kernel, of_no_line);
    }
    return of_no_line;
}

void read_line_texts(Profile& profile) {
    std::map<std::string, Strings> files;
    for (Kernel& kernel : profile.kernels) {
        for (Line& line : kernel.lines) {
            const auto [file, is_new] = files.try_emplace(line.file);
            if (is_new) {
                file->second = source_lines(line.file);
            }
            if (line.line > 0 && std::cmp_less_equal(line.line, file->second.size())) {
                line.text = file->second[line.line - 1];
            }
        }
    }
}

} // namespace ckit::profile
