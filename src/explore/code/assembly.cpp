#include "explore/code/assembly.hpp"

#include "gpu/mfma.hpp"
#include "support/columns.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <set>

namespace ckit::explore {
namespace {

constexpr std::size_t short_kernel = 200; // instructions

constexpr auto resources = std::to_array<std::pair<std::string_view, unsigned report::Kernel::*>>({
    {"VGPRs", &report::Kernel::vgprs},
    {"AGPRs", &report::Kernel::agprs},
    {"SGPRs", &report::Kernel::sgprs},
    {"LDS bytes", &report::Kernel::lds_bytes},
    {"scratch bytes", &report::Kernel::scratch_bytes},
    {"VGPR spills", &report::Kernel::vgpr_spills},
    {"SGPR spills", &report::Kernel::sgpr_spills},
});

std::string run_lengths(std::string_view letters) {
    Strings runs;
    while (!letters.empty()) {
        const std::size_t length = std::min(letters.find_first_not_of(letters.front()), letters.size());
        runs.push_back(letters.front() + (length > 1 ? std::to_string(length) : ""));
        letters.remove_prefix(length);
    }
    return join(runs, " ");
}

CodeSummary summarise(const MachineCode& code) {
    const report::Kernel& kernel = code.listing.kernel;
    const gpu::Target* target = gpu::find_target(kernel.target);
    CodeSummary summary{kernel, label_of(kernel)};
    std::string letters;
    for (std::size_t index = 0; index < code.hot.size(); ++index) {
        const report::Instruction& instruction = code.listing.instructions[index];
        const Kind kind = kind_of(instruction, kernel);
        ++summary.counts[std::string(to_string(kind))];
        if (code.hot[index]) {
            ++summary.hot_counts[std::string(to_string(kind))];
            letters.append(letter_of(kind) != 0 ? 1 : 0, letter_of(kind));
            const auto* mfma = target != nullptr && kind == Kind::matrix
                                   ? gpu::find_mfma(target->arch, instruction.mnemonic())
                                   : nullptr;
            summary.hot_matrix_cycles += mfma != nullptr ? mfma->cycles : 0;
        }
    }
    summary.hot_order = run_lengths(letters);
    return summary;
}

bool shows_all(const MachineCode& code, Extent extent) {
    return extent == Extent::whole || code.hot.size() <= short_kernel || std::ranges::count(code.hot, true) == 0;
}

/// The line that a kernel's author would recognise: `load_tile(window)`, and not the builtin far below it.
const report::Frame* telling_frame(const report::Listing& listing, const report::Instruction& instruction) {
    static const RE2 library("/ck_tile/core/|/ck/utility/|/ck/tensor_description/|/warp/|/gpu/thread/|/gpu/element/");
    for (const unsigned index : instruction.frames) {
        const report::Frame& frame = listing.frames.at(index);
        if (frame.line > 0 && !is_plumbing(frame) && !RE2::PartialMatch(frame.file, library)) {
            return &frame;
        }
    }
    return nullptr;
}

/// Register allocation renumbers everything after any change, so only the registers' kinds and widths are compared.
std::string without_numbers(const report::Instruction& instruction) {
    static const RE2 registers(R"(\b([vsa])(?:\d+\b|(\[)\d+:\d+(\])))");
    std::string text = instruction.branch_target ? std::string(instruction.mnemonic()) : instruction.text;
    RE2::GlobalReplace(&text, registers, R"(\1\2\3)");
    return text;
}

std::string comparable_text(const MachineCode& code, Extent extent) {
    std::string text;
    for (std::size_t index = 0; index < code.hot.size(); ++index) {
        text +=
            extent == Extent::whole || code.hot[index] ? without_numbers(code.listing.instructions[index]) + "\n" : "";
    }
    return text;
}

std::string summary_table(const std::vector<const CodeSummary*>& builds) {
    std::vector<Strings> table = {builds.size() == 1 ? Strings{"", "all (hot loop)"}
                                                     : Strings{"", "against", "this build"}};
    std::set<std::string> kinds;
    for (const CodeSummary* build : builds) {
        std::ranges::for_each(build->counts, [&](const auto& count) { kinds.insert(count.first); });
    }
    const auto add_row = [&](std::string_view title, const std::function<std::string(const CodeSummary&)>& cell) {
        table.push_back({std::string(title)});
        std::ranges::for_each(builds, [&](const CodeSummary* build) { table.back().push_back(cell(*build)); });
    };
    const auto count_in = [](const Counts& counts, const std::string& kind) {
        return counts.contains(kind) ? counts.at(kind) : 0;
    };
    for (const std::string& kind : kinds) {
        add_row(kind, [&](const CodeSummary& build) {
            return fmt::format("{} ({})", count_in(build.counts, kind), count_in(build.hot_counts, kind));
        });
    }
    for (const auto& resource : resources) {
        add_row(resource.first, [&](const CodeSummary& build) { return with_commas(build.kernel.*resource.second); });
    }
    return aligned(table);
}

std::string hot_loop_text(std::string_view title, const CodeSummary& summary) {
    if (summary.hot_counts.empty()) {
        return fmt::format("{}: none\n", title);
    }
    const std::string cycles =
        summary.hot_matrix_cycles > 0 ? fmt::format(" ({} matrix cycles)", with_commas(summary.hot_matrix_cycles)) : "";
    return fmt::format("{}{}: {}\n", title, cycles, summary.hot_order);
}

std::string listing_text(const std::vector<AssemblyLine>& lines) {
    static const Strings marked = {"wait", "barrier", "spill"};
    std::string text;
    std::string shown_place;
    for (const AssemblyLine& line : lines) {
        const std::string place =
            line.line > 0 ? fmt::format("{}:{}", Path(line.file).filename().string(), line.line) : "";
        const std::string target = line.branch_target ? fmt::format(" -> {:x}", *line.branch_target) : "";
        const std::string row =
            fmt::format("{:>5x} {} {:<7} {:<62} {}", line.offset, line.hot ? '*' : ' ',
                        contains(marked, line.kind) ? line.kind : "", line.text + target,
                        place.empty() || place == shown_place ? "" : "; " + place + "  " + line.source);
        text += row.substr(0, row.find_last_not_of(' ') + 1) + "\n";
        shown_place = place.empty() ? shown_place : place;
    }
    return text;
}

} // namespace

CKIT_DEFINE_JSON(AssemblyLine, offset, text, kind, hot, branch_target, file, line, source)
CKIT_DEFINE_JSON(CodeSummary, kernel, label, counts, hot_counts, hot_matrix_cycles, hot_order)
CKIT_DEFINE_TO_JSON(Assembly, source, summary, lines, against, diff, notices)

Assembly annotate(const MachineCode& code, Sources& sources, Extent extent) {
    const report::Listing& listing = code.listing;
    Assembly assembly{.summary = summarise(code), .notices = code.notices};
    const bool all = shows_all(code, extent);
    for (std::size_t index = 0; index < code.hot.size(); ++index) {
        const report::Instruction& instruction = listing.instructions[index];
        if (!all && !code.hot[index]) {
            continue;
        }
        AssemblyLine line{instruction.address - listing.kernel.address, instruction.text,
                          std::string(to_string(kind_of(instruction, listing.kernel))), code.hot[index]};
        if (instruction.branch_target) {
            line.branch_target = *instruction.branch_target - listing.kernel.address;
        }
        if (const report::Frame* frame = telling_frame(listing, instruction)) {
            line.file = sources.path_of(*frame);
            line.line = frame->line;
            line.source = sources.text_of(*frame);
        }
        assembly.lines.push_back(std::move(line));
    }
    if (!all) {
        assembly.notices.emplace_back("only the hot loop is shown; --all shows the whole kernel");
    }
    return assembly;
}

Assembly compare(const MachineCode& code, const MachineCode& against, Extent extent, host::Host& local) {
    const Extent shown = shows_all(code, extent) || shows_all(against, extent) ? Extent::whole : Extent::hot_loop;
    const TemporaryFolder folder;
    write_file(folder.path() / "against", comparable_text(against, shown));
    write_file(folder.path() / "this", comparable_text(code, shown));
    const Completion diff =
        local.run({.arguments = {"diff", "-U2", "-L", "against", "-L", "this build", "against", "this"},
                   .directory = folder.path()});
    if (diff.status > 1) {
        throw Error(Status::environment, "diff failed: " + std::string(trim(diff.err)), "install diffutils");
    }
    Assembly assembly{
        .summary = summarise(code), .against = summarise(against), .diff = diff.out, .notices = code.notices};
    if (shown == Extent::hot_loop) {
        assembly.notices.emplace_back("only the hot loops are compared; --all compares the whole kernels");
    }
    return assembly;
}

std::string to_text(const Assembly& assembly) {
    const CodeSummary& summary = assembly.summary;
    std::string text =
        summary.label + (assembly.against ? " against " + assembly.against->label : "") + ", static counts\n\n";
    if (assembly.against) {
        text +=
            summary_table({&*assembly.against, &summary}) + "\n" + hot_loop_text("hot loop against", *assembly.against);
    } else {
        text += summary_table({&summary}) + "\n";
    }
    text += hot_loop_text("hot loop", summary);
    text += "  M matrix, G global load, S global store, R LDS read, W LDS write, . wait, | barrier, ! spill\n\n";
    text += !assembly.against       ? listing_text(assembly.lines)
            : assembly.diff.empty() ? "no difference but for register numbers\n"
                                    : assembly.diff;
    return text + each_line(assembly.notices, "note: ");
}

} // namespace ckit::explore
