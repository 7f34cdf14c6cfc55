#include "explore/code/trace.hpp"

#include "support/columns.hpp"
#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ckit::explore {
namespace {

// By a part of the file's path, as both of CK's libraries name their folders. The first match wins.
constexpr auto layers = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"epilogue", "epilogue"},
    {"pipeline", "pipeline"},
    {"block_gemm", "block GEMM"},
    {"blockwise_gemm", "block GEMM"},
    {"warp_gemm", "warp GEMM"},
    {"/warp/", "warp GEMM"},
    {"amd_xdlops", "warp GEMM"},
    {"/kernel/", "kernel"},
    {"/grid/", "kernel"},
});

std::string layer_of(const Path& file) {
    const std::string tail = "/" + (file.parent_path().filename() / file.filename()).string();
    const auto found = std::ranges::find_if(layers, [&](const auto& row) { return contains(tail, row.first); });
    return found == layers.end() ? "" : std::string(found->second);
}

class Tracer {
public:
    Tracer(const report::Listing& listing, Sources& sources) : listing_(listing), sources_(sources) {}

    /// Outermost first. Lambdas and overloads within one class are one step, at the innermost line that is known.
    std::vector<Step> chain_of(const report::Instruction& instruction) {
        std::vector<Step> chain;
        for (auto index = instruction.frames.rbegin(); index != instruction.frames.rend(); ++index) {
            const std::optional<Step>& step = step_of(*index);
            if (!step) {
                continue;
            }
            const bool same = !chain.empty() && chain.back().file == step->file &&
                              (step->name.empty() || step->name == chain.back().name);
            if (!same) {
                chain.push_back(*step);
            } else if (step->line > 0) {
                chain.back().line = step->line;
            }
        }
        if (!chain.empty()) {
            chain.front().layer = "kernel";
        }
        chain.push_back({"instruction", std::string(instruction.mnemonic())});
        return chain;
    }

private:
    const std::optional<Step>& step_of(unsigned index) {
        const auto [found, added] = steps_.try_emplace(index);
        if (const report::Frame& frame = listing_.frames.at(index); added && !is_plumbing(frame)) {
            const std::string file = sources_.path_of(frame);
            found->second = Step{layer_of(file), sources_.owner_of(frame), file, frame.line};
        }
        return found->second;
    }

    const report::Listing& listing_;
    Sources& sources_;
    std::map<unsigned, std::optional<Step>> steps_;
};

Step& child_like(std::vector<Step>& steps, const Step& wanted) {
    const auto found = std::ranges::find_if(steps, [&](const Step& step) {
        return step.line == wanted.line && step.name == wanted.name && step.file == wanted.file;
    });
    return found != steps.end() ? *found : steps.emplace_back(wanted);
}

std::vector<std::size_t> instructions_like(const report::Listing& listing, const std::string& part) {
    std::vector<std::size_t> indexes;
    for (std::size_t index = 0; index < listing.instructions.size(); ++index) {
        const report::Instruction& instruction = listing.instructions[index];
        if (contains(to_lower(to_string(kind_of(instruction, listing.kernel))), part) ||
            contains(instruction.mnemonic(), part)) {
            indexes.push_back(index);
        }
    }
    return indexes;
}

void add_rows(const std::vector<Step>& steps, const std::string& indent, std::vector<Strings>& table) {
    for (const Step& step : steps) {
        table.push_back({std::to_string(step.count), std::to_string(step.in_hot_loop), step.layer,
                         indent + (step.name.empty() ? "operator()" : step.name),
                         step.file.empty() ? "" : fmt::format("{}:{}", short_path(step.file), step.line)});
        add_rows(step.calls, indent + " ", table);
    }
}

} // namespace

CKIT_DEFINE_TO_JSON(Step, layer, name, file, line, count, in_hot_loop, calls)
CKIT_DEFINE_TO_JSON(Trace, source, kernel, label, gpu, of, calls, notices)

Trace trace_calls(const MachineCode& code, Sources& sources, const std::optional<std::string>& of) {
    const report::Listing& listing = code.listing;
    Trace trace{.kernel = listing.kernel.name,
                .label = label_of(listing.kernel),
                .gpu = listing.kernel.target,
                .of = to_lower(of.value_or(instructions_like(listing, "matrix").empty() ? "global" : "matrix")),
                .notices = code.notices};
    Tracer tracer(listing, sources);
    for (const std::size_t index : instructions_like(listing, trace.of)) {
        std::vector<Step>* level = &trace.calls;
        for (const Step& link : tracer.chain_of(listing.instructions[index])) {
            Step& step = child_like(*level, link);
            ++step.count;
            step.in_hot_loop += code.hot[index] ? 1 : 0;
            level = &step.calls;
        }
    }
    if (trace.calls.empty()) {
        throw Error(Status::usage, fmt::format("{} has no instruction like '{}'", trace.label, trace.of),
                    "give --of matrix, global, lds, barrier, wait, spill or a part of a mnemonic");
    }
    return trace;
}

std::string to_text(const Trace& trace) {
    std::vector<Strings> table = {{"count", "hot", "layer", "called", "at"}};
    add_rows(trace.calls, "", table);
    std::string text = fmt::format("{}: {} instructions in the code (static), and those in the hot loop\n\n{}",
                                   trace.label, trace.of, aligned(table));
    return text + each_line(trace.notices, "note: ");
}

} // namespace ckit::explore
