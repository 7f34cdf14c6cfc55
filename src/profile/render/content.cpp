#include "profile/render/content.hpp"

#include "gpu/arch.hpp"
#include "profile/cost.hpp"
#include "profile/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace ckit::profile {
namespace {

using report::value_of;

struct CounterColumn {
    const char* title;
    const char* counter;
};

constexpr std::array<CounterColumn, 9> counter_columns{{{"instructions", "SQ_INSTS"},
                                                        {"MFMA", "SQ_INSTS_MFMA"},
                                                        {"LDS", "SQ_INSTS_LDS"},
                                                        {"conflicts", "SQ_LDS_BANK_CONFLICT"},
                                                        {"unaligned", "SQ_LDS_UNALIGNED_STALL"},
                                                        {"cache lines", "SIM_CACHE_LINES"},
                                                        {"hits", "ATT_HITCOUNT"},
                                                        {"cycles", "ATT_LATENCY"},
                                                        {"stalled", "ATT_STALL"}}};

void add_column(Grid& grid, std::string title, char alignment, const auto& items, const auto& cell) {
    grid.header.push_back(std::move(title));
    grid.alignment += alignment;
    grid.rows.resize(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) {
        grid.rows[i].push_back(cell(*items[i]));
    }
}

bool is_of_a_radeon(const Profile& profile) {
    const gpu::Target* target = gpu::find_target(profile.device.target);
    return target != nullptr && !target->is_cdna();
}

/// A column for each of the main counters that any of the items has counted.
template <typename Item>
void add_counter_columns(Grid& grid, const Profile& profile, const std::vector<const Item*>& items) {
    for (const CounterColumn& column : counter_columns) {
        const auto value = [&](const Item* item) { return value_of(item->counters, column.counter); };
        if (std::ranges::any_of(items, value)) {
            const std::string title =
                is_of_a_radeon(profile) ? replace_all(column.title, "MFMA", "WMMA") : column.title;
            add_column(grid, title, 'r', items, [&](const Item& item) {
                return item.counters.contains(column.counter) ? figure(value(&item)) : "";
            });
        }
    }
}

template <typename Item>
std::vector<const Item*> first_of(const std::vector<Item>& items, std::size_t count) {
    std::vector<const Item*> first;
    for (const Item& item : items | std::views::take(count)) {
        first.push_back(&item);
    }
    return first;
}

void add_time_columns(Grid& grid, const Profile& profile, const std::vector<const Kernel*>& kernels) {
    double total = 0;
    for (const Kernel& kernel : profile.kernels) {
        total += total_nanoseconds(kernel).value_or(0);
    }
    const auto add = [&](const char* title, auto cell) {
        add_column(grid, title, 'r', kernels, [&](const Kernel& each) {
            const auto time = total_nanoseconds(each);
            return time ? cell(*time, each.time ? each.time->calls : each.dispatches) : "";
        });
    };
    if (total > 0) {
        add(profile.source == Source::measured ? "time" : "modelled",
            [](double time, double) { return duration(time); });
        add("share", [&](double time, double) { return fmt::format("{:.1f}%", 100 * time / total); });
        add("mean", [](double time, double calls) { return duration(time / calls); });
    }
}

void add_resource_columns(Grid& grid, const Profile& profile, const std::vector<const Kernel*>& kernels) {
    const auto add = [&](const char* title, auto value) {
        add_column(grid, title, 'r', kernels, [&](const Kernel& each) {
            return each.resources ? with_commas(std::invoke(value, *each.resources)) : "";
        });
    };
    add("VGPRs", &Resources::vgprs);
    if (!is_of_a_radeon(profile)) {
        add("AGPRs", &Resources::agprs);
    }
    add("SGPRs", &Resources::sgprs);
    add("LDS", &Resources::lds_bytes);
    add("scratch", &Resources::scratch_bytes);
    add_column(grid, "waves", 'r', kernels, [](const Kernel& each) {
        return each.resources && each.resources->occupancy ? with_commas(each.resources->occupancy->waves_per_simd)
                                                           : "";
    });
}

std::string describe(const Resources& resources, const Profile& profile) {
    const std::string agprs = is_of_a_radeon(profile) ? "" : fmt::format("{} AGPRs, ", resources.agprs);
    std::string text =
        fmt::format("{} VGPRs, {}{} SGPRs, {} bytes of LDS, {} of scratch", resources.vgprs, agprs, resources.sgprs,
                    with_commas(resources.lds_bytes), with_commas(resources.scratch_bytes));
    if (resources.vgpr_spills > 0U || resources.sgpr_spills > 0U) {
        text += fmt::format("; {} VGPRs and {} SGPRs spilled", resources.vgpr_spills.value_or(0),
                            resources.sgpr_spills.value_or(0));
    }
    return text;
}

/// Two CUs of a Radeon share their workgroups, so that one's part may be no whole number.
std::string describe(const Occupancy& occupancy, unsigned workgroup_size, const std::string& target) {
    const gpu::Target* known = gpu::find_target(target);
    const std::string groups = known != nullptr && known->cus_per_wgp > 1
                                   ? fmt::format("in workgroups of {} threads", workgroup_size)
                                   : fmt::format("{} of {} threads per CU",
                                                 count_of(occupancy.workgroups_per_cu, "workgroup"), workgroup_size);
    std::string text = fmt::format("{} per SIMD, {}", count_of(occupancy.waves_per_simd, "wave"), groups);
    if (!occupancy.limited_by.empty()) {
        text += "; limited by " + join(occupancy.limited_by, " and ");
    }
    return text;
}

std::string describe(const Roofline& roofline, const std::string& peaks) {
    if (roofline.source != Source::simulated) {
        return fmt::format(
            "{} operations per byte, under the {} roof of {}{}", figure(roofline.intensity()), roofline.bound, peaks,
            roofline.tflops ? fmt::format("; {} of {} TFLOPS, {} of {} TB/s", figure(*roofline.tflops),
                                          figure(roofline.peak_tflops), figure(roofline.tb_per_second.value_or(0)),
                                          figure(roofline.peak_tb_per_second))
                            : "");
    }
    const double hits_needed = 100 * (1 - roofline.intensity() / roofline.ridge());
    return fmt::format("{} operations per requested byte, under the {} roof of {}{}", figure(roofline.intensity()),
                       roofline.bound, peaks,
                       hits_needed > 0 && hits_needed < 99
                           ? fmt::format(" unless caches serve {:.0f}% of the bytes", hits_needed)
                           : "");
}

std::string describe_time(const Kernel& kernel) {
    const Modelled& modelled = *kernel.modelled;
    const std::string time = fmt::format("{} on {}", duration(1000 * modelled.microseconds), modelled.product);
    if (!modelled.error) {
        return time + ", which is uncalibrated: the error is not known";
    }
    return fmt::format("{}; half of measured GEMMs are within {:.0f}%, 9 in 10 within {:.0f}%{}", time,
                       100 * modelled.error->median, 100 * modelled.error->ninth_decile,
                       value_of(kernel.counters, "SQ_INSTS_MFMA") > 0 ? "" : "; other kernels may be further off");
}

/// "matrix 71%, lds 40%", the largest first, without those below `least`.
std::string percentages(const report::Shares& shares, double least) {
    std::vector<std::pair<std::string, double>> sorted(shares.begin(), shares.end());
    if (least > 0) {
        std::ranges::stable_sort(sorted, std::greater(), [](const auto& each) { return each.second; });
    }
    Strings parts;
    for (const auto& [name, share] : sorted) {
        if (share >= least) {
            parts.push_back(fmt::format("{} {:.0f}%", replace_all(name, "_", " "), 100 * share));
        }
    }
    return join(parts, ", ");
}

std::string kilobytes(unsigned bytes) {
    return bytes % 1024 == 0 ? fmt::format("{} KB", bytes / 1024) : with_commas(bytes) + " bytes";
}

} // namespace

std::string headline(const Profile& profile) {
    const Device& device = profile.device;
    const bool named = contains(device.product, "MI");
    const std::string gpu = named ? fmt::format("{} ({})", device.product, device.target) : device.target;
    const char* link = profile.source == Source::code_object ? " for " : " on ";
    return fmt::format("{}{}: {}", to_string(profile.source), gpu.empty() ? "" : link + gpu, profile.subject);
}

Grid kernel_grid(const Profile& profile, std::size_t count) {
    const std::vector<const Kernel*> kernels = first_of(profile.kernels, count);
    Grid grid;
    add_column(grid, "#", 'r', kernels,
               [&](const Kernel& each) { return std::to_string(&each - profile.kernels.data() + 1); });
    if (profile.source == Source::code_object) {
        add_resource_columns(grid, profile, kernels);
    } else {
        add_column(grid, "calls", 'r', kernels, [](const Kernel& each) { return with_commas(each.dispatches); });
        add_time_columns(grid, profile, kernels);
        add_counter_columns(grid, profile, kernels);
    }
    add_column(grid, "kernel", 'l', kernels, [](const Kernel& each) { return each.short_name; });
    return grid;
}

Grid activity_grid(const Profile& profile, std::size_t count) {
    Grid grid{{"calls", "time", "mean", "call or copy"}, "rrrl"};
    for (const auto& [name, time] : profile.activities | std::views::take(count)) {
        grid.rows.push_back({with_commas(time.calls), duration(time.total_ns), duration(time.mean_ns()), name});
    }
    return grid;
}

Grid fact_grid(const Profile& profile, const Kernel& kernel) {
    Grid grid{.alignment = "lll"};
    const auto add = [&](Source source, std::string label, std::string value) {
        grid.rows.push_back({std::string(to_string(source)), std::move(label), std::move(value)});
    };
    if (const auto& resources = kernel.resources) {
        add(resources->source, "resources", describe(*resources, profile));
        if (const auto& occupancy = resources->occupancy) {
            add(resources->source, "occupancy", describe(*occupancy, resources->workgroup_size, profile.device.target));
            if (!occupancy->to_gain_a_wave.empty()) {
                add(resources->source, "to gain a wave", occupancy->to_gain_a_wave);
            }
        }
    }
    for (const auto& [name, metric] : kernel.metrics) {
        if (name != "mfma_to_valu" || metric.value != 0) {
            add(metric.source, metric.label, with_unit(metric.value, metric.unit));
        }
    }
    if (const Roofline* roofline = best_roofline(kernel)) {
        add(roofline->source, "roofline", describe(*roofline, profile.peaks));
    }
    if (const auto& modelled = kernel.modelled) {
        add(Source::modelled, "time", describe_time(kernel));
        add(Source::modelled, "limiter", modelled->limiter);
        for (const auto& [label, text] : {std::pair{"units busy", percentages(modelled->busy, 0.01)},
                                          {"loads that hit", percentages(modelled->hit_rates, 0)},
                                          {"waves stalled", percentages(modelled->stall_shares, 0.01)}}) {
            if (!text.empty()) {
                add(Source::modelled, label, text);
            }
        }
    }
    return grid;
}

Grid stall_grid(const Kernel& kernel, std::size_t count) {
    constexpr double worth_a_row = 0.01;
    Grid grid{{"line", "modelled stall", "cycles", "share", ""}, "llrrl"};
    if (!kernel.modelled) {
        return grid;
    }
    for (const Stall& stall : kernel.modelled->stalls | std::views::take(count)) {
        const auto line = std::ranges::find_if(kernel.lines, [&](const Location& each) { return each == stall; });
        const bool has_line = line != kernel.lines.end();
        if (stall.share >= worth_a_row && !kernel.lines.empty()) {
            grid.rows.push_back({has_line ? to_string(*line) : "no line", stall.cause, figure(stall.cycles),
                                 fmt::format("{:.0f}%", 100 * stall.share), has_line ? line->text : ""});
        }
    }
    return grid;
}

Grid line_grid(const Profile& profile, const Kernel& kernel, std::size_t count) {
    const std::vector<const Line*> lines = costliest_of(kernel.lines, count);
    Grid grid;
    add_column(grid, "line", 'l', lines, [](const Line& each) { return to_string(each); });
    add_counter_columns(grid, profile, lines);
    add_column(grid, "", 'l', lines, [](const Line& each) { return each.text; });
    return grid;
}

Grid instruction_grid(const Profile& profile, const Kernel& kernel, std::size_t count) {
    const std::vector<const Instruction*> instructions = costliest_of(kernel.instructions, count);
    Grid grid;
    add_column(grid, "address", 'r', instructions,
               [](const Instruction& each) { return fmt::format("{:x}", each.address); });
    add_column(grid, "line", 'l', instructions, [](const Instruction& each) { return to_string(each); });
    add_counter_columns(grid, profile, instructions);
    add_column(grid, "", 'l', instructions, [](const Instruction& each) { return each.text; });
    return grid;
}

Grid counter_grid(const Kernel& kernel, const Strings& wanted) {
    Grid grid{{"counter", "sum", "per dispatch"}, "lrr"};
    for (const auto& [name, value] : kernel.counters) {
        if (value != 0 || contains(wanted, name)) {
            grid.rows.push_back({name, figure(value), figure(value / std::max<double>(kernel.counted_dispatches, 1))});
        }
    }
    return grid;
}

Grid change_grid(const KernelComparison& comparison, std::size_t count) {
    Grid grid{{"per dispatch", "before", "after", "change"}, "lrrr"};
    const auto add = [&](const std::string& name, const Change& change, const std::string& difference) {
        grid.rows.push_back(
            {name, with_unit(change.before, change.unit), with_unit(change.after, change.unit), difference});
    };
    for (const Change& change : comparison.changes | std::views::take(count)) {
        add(change.name, change, relative_change(change));
    }
    for (const Change& stall : comparison.stalls) {
        add("modelled " + stall.name, stall, "");
    }
    return grid;
}

std::string title_of(const Bottleneck& bottleneck) {
    const std::string place = to_string(static_cast<const Location&>(bottleneck));
    std::string title =
        fmt::format("{}{} ({})", bottleneck.kind, place.empty() ? "" : " at " + place, to_string(bottleneck.source));
    if (!bottleneck.saves_microseconds) {
        return title;
    }
    if (bottleneck.weight < 0.005) {
        return title + ": costs no modelled time at this size";
    }
    return fmt::format("{}: costs up to {}, {:.0f}% of the modelled time", title,
                       duration(1000 * *bottleneck.saves_microseconds), 100 * bottleneck.weight);
}

Strings describe(const LayoutAdvice& advice) {
    const std::string size =
        advice.bytes_after == advice.bytes_before
            ? "the same " + kilobytes(advice.bytes_before)
            : fmt::format("{} in place of {}", kilobytes(advice.bytes_after), kilobytes(advice.bytes_before));
    Strings sentences{fmt::format("{} predicts {} conflicts in place of {}, in {}",
                                  advice.kind == "xor" ? "an XOR swizzle" : "padding",
                                  with_commas(advice.conflicts_after), with_commas(advice.conflicts_before), size),
                      fmt::format("in every read and write of the tile at LDS byte {}, replace `offset` by `{}`",
                                  with_commas(advice.first_byte), advice.formula),
                      fmt::format("`offset` is today's index from that byte, through all arrays there, in elements of "
                                  "{}; the count assumes that the compiler keeps vectors of {} whole",
                                  count_of(advice.element_bytes, "byte"), count_of(advice.vector_bytes, "byte"))};
    if (advice.descriptor.empty()) {
        sentences.emplace_back("the tile seems padded or swizzled already: keep its layout and apply this on top, as a "
                               "descriptor of a packed tile in its place would give other conflicts");
    }
    if (!advice.lines.empty()) {
        sentences.push_back("the tile is used at " + cut_middle(join(advice.lines, ", "), 400));
        const auto file_of = [](const std::string& line) { return line.substr(0, line.rfind(':')); };
        if (file_of(advice.lines.front()) != file_of(advice.lines.back())) {
            sentences.emplace_back(
                "code that reuses these bytes for other data, as an epilogue does, may keep its layout");
        }
    }
    return sentences;
}

std::string title_of(const KernelComparison& comparison) {
    const std::string names =
        comparison.before == comparison.after ? comparison.after : comparison.before + " -> " + comparison.after;
    return fmt::format("{}: {}{} changed, {} did not", names, comparison.verdict ? *comparison.verdict + "; " : "",
                       count_of(comparison.changes.size(), "figure"), comparison.unchanged);
}

Strings remarks(const Comparison& comparison) {
    Strings remarks = comparison.notices;
    for (const auto& [when, names] :
         {std::pair{"before", &comparison.only_before}, {"after", &comparison.only_after}}) {
        if (!names->empty()) {
            remarks.push_back(fmt::format("only {}: {}", when, cut_middle(join(*names, ", "), 400)));
        }
    }
    return remarks;
}

} // namespace ckit::profile
