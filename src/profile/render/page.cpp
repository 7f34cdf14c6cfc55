#include "profile/render/page.hpp"

#include "profile/cost.hpp"
#include "profile/render/charts.hpp"
#include "profile/render/content.hpp"
#include "profile/render/markup.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace ckit::profile {
namespace {

constexpr std::size_t most_rows = 200;

constexpr std::string_view head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --faint: #8882; --line: #8885; --blue: #3b7dd8; --red: #e0452f; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1400px; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 1.4em; } h3 { font-size: 1em; margin: 1.4em 0 .4em; }
h2 { font-size: 1.2em; margin-top: 2em; padding-top: .6em; border-top: 1px solid var(--line); }
h1, h2, p, li, .name { overflow-wrap: anywhere; }
pre, code, .name, .code td:last-child { font: 12.5px/1.5 ui-monospace, monospace; }
pre { background: var(--faint); padding: .8em; overflow-x: auto; }
.table { overflow-x: auto; } table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 1px 10px; text-align: left; vertical-align: baseline; } th { border-bottom: 1px solid var(--line); }
.r { text-align: right; white-space: nowrap; } .code td { white-space: nowrap; }
.code td:last-child { white-space: pre-wrap; overflow-wrap: anywhere; width: 100%; }
.code th { white-space: nowrap; } .code td, .code th { padding: 1px 6px; } .code table { width: 100%; }
.note { opacity: .75; margin: .3em 0; } summary { cursor: pointer; margin: .6em 0; } li { margin-bottom: .4em; }
svg { max-width: 100%; font-size: 12px; display: block; margin: .8em 0; } text { fill: currentColor; }
.bar, circle { fill: var(--blue); } .conflict { fill: var(--red); } .group { fill: var(--faint); }
.grid { stroke: var(--line); } .roof { stroke: currentColor; stroke-width: 2; }
.issuing { fill: #2e9e5b; } .matrix-busy { fill: #8fd19e; } .vector-busy { fill: #c7d96b; } .nop { fill: #bbb; }
.memory-wait { fill: var(--red); } .memory-busy { fill: #f2a07b; } .scalar-wait { fill: #e8b923; }
.lds-wait { fill: var(--blue); } .lds-busy { fill: #93bdf2; } .barrier { fill: #9566c9; }
.intensity { stroke: var(--blue); stroke-width: 2; stroke-dasharray: 5 3; }
</style>
)";

std::string element(std::string_view tag, std::string_view text) {
    return fmt::format("<{}>{}</{}>\n", tag, escape(text), tag.substr(0, tag.find(' ')));
}

std::string paragraphs(const Strings& texts, std::string_view tag) {
    std::string html;
    for (const std::string& text : texts) {
        html += element(tag, text);
    }
    return html;
}

/// Sets what stands between backquotes as code.
std::string with_code(std::string html) {
    static const RE2 quoted("`([^`<]*)`");
    RE2::GlobalReplace(&html, quoted, "<code>\\1</code>");
    return html;
}

/// `heat` tints each row, from 0 to 1.
std::string table(const Grid& grid, std::string_view style = "", const std::vector<double>& heat = {}) {
    const auto cells = [&](const Strings& row, std::string_view tag) {
        std::string html;
        for (std::size_t i = 0; i < row.size(); ++i) {
            html += element(fmt::format("{} class={}", tag, grid.alignment[i]), row[i]);
        }
        return html;
    };
    if (grid.rows.empty()) {
        return "";
    }
    std::string html = fmt::format(R"(<div class="table {}"><table><tr>{}</tr>)", style, cells(grid.header, "th"));
    for (std::size_t i = 0; i < grid.rows.size(); ++i) {
        const std::string tint =
            i < heat.size() ? fmt::format(" style=\"background: rgb(224 69 47 / {:.2f})\"", 0.3 * heat[i]) : "";
        html += fmt::format("<tr{}>{}</tr>", tint, cells(grid.rows[i], "td"));
    }
    return html + "</table></div>\n";
}

std::string titled(std::string_view tag, std::string_view title, const std::string& body) {
    return body.empty() ? "" : element(tag, title) + body;
}

std::string folded(std::string_view title, const std::string& body) {
    return body.empty() ? "" : "<details>" + element("summary", title) + body + "</details>\n";
}

std::string annotated_source(const Profile& profile, const Kernel& kernel) {
    std::vector<double> heat;
    for (const Line* line : costliest_of(kernel.lines, most_rows)) {
        heat.push_back(cost_of(line->counters));
    }
    const double hottest = std::max(heat.empty() ? 0 : std::ranges::max(heat), 1.0);
    for (double& each : heat) {
        each /= hottest;
    }
    return table(line_grid(profile, kernel, most_rows), "code", heat);
}

std::string bottleneck_list(const Kernel& kernel) {
    std::string items;
    for (const Bottleneck& each : kernel.bottlenecks) {
        items += fmt::format("<li><b>{}</b>: {}<br>Try: {}</li>\n", escape(title_of(each)), escape(each.evidence),
                             escape(each.next_step));
    }
    return items.empty() ? "" : "<ol>" + with_code(items) + "</ol>\n";
}

std::string worst_access(const BankMap& map) {
    const std::string place = to_string(static_cast<const Location&>(map));
    return element("p",
                   fmt::format("{}{}: {} in one access of a wave. Each grey block is a group of lanes that are "
                               "served together; red banks are asked for several dwords. Evidence for the rule: {}.",
                               map.instruction, place.empty() ? "" : " at " + place,
                               count_of(map.conflicts, "conflict"), map.evidence)) +
           bank_chart(map);
}

std::string timelines(const Kernel& kernel) {
    std::string html;
    for (const report::Timeline& timeline :
         kernel.modelled ? kernel.modelled->timelines : std::vector<report::Timeline>()) {
        html += element("p class=note",
                        html.empty() ? "Its first workgroups, at the peak clock:" : "A close-up of the middle:");
        html += timeline_chart(timeline);
    }
    return html;
}

std::string kernel_section(const Profile& profile, const Kernel& kernel, std::size_t rank) {
    std::string html = element("h2", fmt::format("{}. {}", rank, kernel.short_name));
    html += folded("Full name", element("p class=name", kernel.name));
    html += table(fact_grid(profile, kernel)) + paragraphs(kernel.notes, "p class=note");
    html += titled("h3", "Bottlenecks", bottleneck_list(kernel));
    html += titled("h3", "The waves of one CU (modelled)", timelines(kernel));
    html += titled("h3", "Stalls", table(stall_grid(kernel, most_rows), "code"));
    html += titled("h3", "Source", annotated_source(profile, kernel));
    html += titled("h3", "The worst LDS access", kernel.worst_access ? worst_access(*kernel.worst_access) : "");
    for (const LayoutAdvice& advice : kernel.layouts) {
        html += titled("h3", "A better layout", "<ul>" + with_code(paragraphs(describe(advice), "li")) + "</ul>");
        html += folded("As a ck_tile descriptor", advice.descriptor.empty() ? "" : element("pre", advice.descriptor));
    }
    html += folded("Instructions", table(instruction_grid(profile, kernel, most_rows), "code"));
    return html + folded("Counters", table(counter_grid(kernel)));
}

std::string comparison_section(const Comparison& comparison) {
    std::string html = element("h2", "Before and after") + paragraphs(remarks(comparison), "p class=note");
    for (const KernelComparison& kernel : comparison.kernels) {
        html += element("h3", title_of(kernel)) + table(change_grid(kernel, kernel.changes.size()));
    }
    return html;
}

} // namespace

std::string to_page(const Profile& profile, const std::optional<Comparison>& comparison, std::size_t kernels) {
    const auto shown = std::span(profile.kernels).first(std::min(kernels, profile.kernels.size()));
    const bool timed = !shown.empty() && total_nanoseconds(shown.front());
    std::string html = std::string(head) + element("title", "ckit profile: " + profile.subject);
    html += element("h1", headline(profile)) + paragraphs(profile.notices, "p class=note");
    html += table(kernel_grid(profile, kernels));
    html += titled("h3",
                   !timed               ? "Instructions by kernel"
                   : shown.front().time ? "Time by kernel"
                                        : "Modelled time by kernel",
                   cost_chart(shown));
    html += titled("h3", "Roofline of " + profile.peaks, roofline_chart(shown));
    html += titled("h3", "Outside kernels", table(activity_grid(profile, most_rows)));
    html += comparison ? comparison_section(*comparison) : "";
    for (std::size_t i = 0; i < shown.size(); ++i) {
        html += kernel_section(profile, shown[i], i + 1);
    }
    return html + "</html>\n";
}

} // namespace ckit::profile
