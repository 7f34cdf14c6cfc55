#include "profile/render/text.hpp"

#include "profile/render/content.hpp"
#include "support/columns.hpp"

#include <fmt/format.h>

#include <ranges>

namespace ckit::profile {
namespace {

/// A blank line and the table, or nothing for a table without rows.
std::string paragraph(const Grid& grid) {
    if (grid.rows.empty()) {
        return "";
    }
    std::vector<Strings> rows = grid.rows;
    if (!grid.header.empty()) {
        rows.insert(rows.begin(), grid.header);
    }
    return "\n" + aligned(rows, grid.alignment, "  ");
}

std::string advice_text(const Kernel& kernel) {
    std::string text;
    for (const Bottleneck& bottleneck : kernel.bottlenecks) {
        text += fmt::format("\n  {}\n    {}\n    try: {}\n", title_of(bottleneck), bottleneck.evidence,
                            bottleneck.next_step);
    }
    for (const LayoutAdvice& advice : kernel.layouts) {
        const Strings sentences = describe(advice);
        text += "\n  layout: " + sentences.front() + "\n" + each_line({sentences.begin() + 1, sentences.end()}, "    ");
    }
    return text;
}

std::string kernel_text(const Profile& profile, const Kernel& kernel, const Detail& detail) {
    constexpr std::size_t few_counters = 4;
    std::string text = paragraph(fact_grid(profile, kernel)) + advice_text(kernel);
    text += paragraph(stall_grid(kernel, detail.lines / 2));
    text += paragraph(line_grid(profile, kernel, detail.lines));
    text += paragraph(
        instruction_grid(profile, kernel, std::max(detail.instructions, kernel.lines.empty() ? detail.lines : 0)));
    if (detail.counters) {
        text += paragraph(counter_grid(kernel, *detail.counters));
    } else if (kernel.counters.size() <= few_counters && kernel.instructions.empty()) {
        const auto names = kernel.counters | std::views::keys;
        text += paragraph(counter_grid(kernel, Strings(names.begin(), names.end())));
    }
    return text + (kernel.notes.empty() ? "" : "\n" + each_line(kernel.notes, "  note: "));
}

/// Only the first, because they are long. The JSON and the page have all.
std::string descriptor_text(std::span<const Kernel> kernels) {
    const auto first = std::ranges::find_if(kernels, [](const Kernel& each) {
        const auto is_python = [](const Line& line) { return line.file.ends_with(".py"); };
        return !each.layouts.empty() && !each.layouts.front().descriptor.empty() &&
               std::ranges::none_of(each.lines, is_python);
    });
    if (first == kernels.end()) {
        return "";
    }
    const auto lines = split_lines(first->layouts.front().descriptor);
    return fmt::format("\nthe first layout of {} as a ck_tile descriptor:\n{}", first->short_name,
                       each_line({lines.begin(), lines.end()}, "  "));
}

} // namespace

std::string to_text(const Profile& profile, const Detail& detail) {
    const std::size_t ranked = 4 * detail.kernels;
    std::string text = headline(profile) + "\n" + each_line(profile.notices, "note: ");
    text += paragraph(kernel_grid(profile, ranked));
    if (profile.kernels.size() > ranked) {
        text += fmt::format("  and {} more: see --top and --kernel\n", with_commas(profile.kernels.size() - ranked));
    }
    text += paragraph(activity_grid(profile, ranked));
    const auto told = std::span(profile.kernels).first(std::min(detail.kernels, profile.kernels.size()));
    for (std::size_t i = 0; i < told.size(); ++i) {
        if (const std::string body = kernel_text(profile, told[i], detail); !body.empty()) {
            text += fmt::format("\n{}. {}{}", i + 1, told[i].short_name, body);
        }
    }
    text += descriptor_text(told);
    return strip_colours(text); // names come from files, and must not drive the terminal
}

std::string to_text(const Comparison& comparison, const Detail& detail) {
    constexpr std::size_t most_changes = 25;
    std::string text =
        fmt::format("before ({}) and after ({})\n", to_string(comparison.before), to_string(comparison.after));
    text += comparison.verdict ? "all kernels together: " + *comparison.verdict + "\n" : "";
    text += each_line(remarks(comparison), "note: ");
    for (const KernelComparison& kernel : comparison.kernels | std::views::take(detail.kernels)) {
        const std::size_t shown = std::min(kernel.notable, most_changes);
        const Grid grid = change_grid(kernel, shown);
        text += "\n" + title_of(kernel) + (grid.rows.empty() ? "\n" : paragraph(grid));
        if (kernel.changes.size() > shown) {
            text += "  and smaller changes, which --json and --html have\n";
        }
    }
    return strip_colours(text);
}

} // namespace ckit::profile
