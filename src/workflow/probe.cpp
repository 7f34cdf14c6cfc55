#include "workflow/probe.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

namespace ckit::workflow {

std::optional<double> printed_milliseconds(const runner::RunResult& run) {
    static const RE2 time(R"((\d[\d.]*(?:e[-+]?\d+)?) ?(ms|us)\b)", RE2::Latin1);
    std::optional<double> last;
    const auto output = read_file(run.log);
    for (const auto line : split_lines(output)) {
        double value = 0;
        if (std::string unit; RE2::PartialMatch(line, time, &value, &unit) && value > 0) {
            last = unit == "ms" ? value : value / 1000;
            if (contains(line, "Best Perf")) {
                break;
            }
        }
    }
    return last;
}

std::map<std::string, double> figures_of(const profile::Profile& profile) {
    std::map<std::string, double> figures;
    for (const auto& kernel : profile.kernels) {
        for (const auto& [name, value] : kernel.counters) {
            figures[name] += value;
        }
        if (kernel.modelled) {
            figures[modelled_time] += kernel.modelled->microseconds;
        }
        if (const auto& used = kernel.resources) {
            if (used->occupancy) {
                figures.emplace("waves_per_simd", used->occupancy->waves_per_simd);
            }
            for (const auto& [name, value] : std::map<std::string, unsigned>{{"vgprs", used->vgprs},
                                                                             {"agprs", used->agprs},
                                                                             {"sgprs", used->sgprs},
                                                                             {"lds_bytes", used->lds_bytes},
                                                                             {"scratch_bytes", used->scratch_bytes}}) {
                figures[name] = std::max<double>(figures[name], value);
            }
        }
    }
    return figures;
}

void require_pass(const runner::RunResult& run, const std::string& what) {
    if (run.verdict != runner::Verdict::pass) {
        const std::string verdict(to_string(run.verdict));
        const bool says_so = to_lower(run.reason).starts_with(verdict);
        throw Error(Status::failed, fmt::format("{}: {}{}", what, says_so ? "" : verdict + ": ", run.reason),
                    "see " + run.log.string());
    }
}

} // namespace ckit::workflow
