#include "profile/figures.hpp"
#include "support/columns.hpp"
#include "workflow/bench.hpp"
#include "workflow/probe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace ckit::workflow {
namespace {

std::string figure_of(const Variant& variant, const std::string& name) {
    const auto found = variant.figures.find(name);
    return found == variant.figures.end() ? "-" : profile::figure(found->second);
}

std::string measured_cell(const Variant& variant) {
    const auto& time = variant.milliseconds;
    return time ? fmt::format("{:.4g} ms [{:.4g}, {:.4g}]", time->median, time->low, time->high) : "-";
}

std::string table(const Benchmark& benchmark) {
    const bool is_measured = benchmark.source == "measured";
    const bool is_modelled = std::ranges::any_of(
        benchmark.variants, [](const Variant& each) { return each.figures.contains(modelled_time); });
    std::vector<Strings> rows(benchmark.ranking.size() + 1);
    std::string alignment;
    const auto add = [&](const std::string& title, char side, const auto& cell) {
        alignment += side;
        rows[0].push_back(title);
        for (std::size_t at = 0; at < benchmark.ranking.size(); ++at) {
            rows[at + 1].push_back(cell(*std::ranges::find(benchmark.variants, benchmark.ranking[at], &Variant::name)));
        }
    };
    const auto add_figure = [&](const std::string& title, const std::string& name) {
        add(title, 'r', [&](const Variant& each) { return figure_of(each, name); });
    };
    add("variant", 'l', [](const Variant& each) { return each.name; });
    if (is_measured) {
        add("measured", 'r', measured_cell);
    }
    if (is_modelled) {
        add("modelled", 'r', [](const Variant& each) {
            return each.figures.contains(modelled_time) ? profile::duration(1000 * each.figures.at(modelled_time))
                                                        : "-";
        });
    }
    add("against baseline", 'l', [&](const Variant& each) { return is_measured ? each.comparison : each.verdict; });
    if (is_modelled) {
        add("limiter", 'l', [](const Variant& each) { return each.limiter; });
        add_figure("VGPRs", "vgprs");
        add_figure("AGPRs", "agprs");
        add_figure("LDS", "lds_bytes");
        add_figure("scratch", "scratch_bytes");
        add_figure("waves/SIMD", "waves_per_simd");
    }
    if (!is_measured && benchmark.ranked_by != modelled_time) {
        add_figure(benchmark.ranked_by, benchmark.ranked_by);
    }
    return aligned(rows, alignment, "  ");
}

} // namespace

std::string to_text(const Benchmark& benchmark) {
    std::string text =
        benchmark.source == "measured"
            ? fmt::format("measured on {}: medians of the program's own time, with 95% intervals; best first\n",
                          benchmark.gpu)
            : fmt::format("simulated {}: lowest {} first\n", benchmark.gpu,
                          benchmark.ranked_by == modelled_time ? "modelled time" : benchmark.ranked_by);
    text += benchmark.ranking.empty() ? "" : table(benchmark);
    for (const Variant& variant : benchmark.variants) {
        if (variant.failure) {
            text += fmt::format("left out: {}: {}\n", variant.name, *variant.failure);
        }
    }
    return text + each_line(benchmark.notices, "note: ");
}

} // namespace ckit::workflow
