#include "explore/code/machine_code.hpp"

#include "explore/names/kernel_name.hpp"
#include "gpu/arch.hpp"
#include "support/error.hpp"
#include "toolchain/code_objects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ckit::explore {
namespace {

constexpr std::size_t listed_kernels = 12;

struct KindFacts {
    Kind kind;
    std::string_view name;
    char letter;
    std::string_view prefixes; ///< of its mnemonics; the first row that matches wins
};

constexpr auto kinds = std::to_array<KindFacts>({
    {Kind::matrix, "matrix", 'M', "v_mfma v_smfmac v_wmma v_swmmac"},
    {Kind::global_load, "global load", 'G', "buffer_load global_load flat_load"},
    {Kind::global_store, "global store", 'S',
     "buffer_store global_store flat_store buffer_atomic global_atomic flat_atomic"},
    {Kind::lds_read, "LDS read", 'R', "ds_read ds_load ds_bpermute ds_permute ds_swizzle"},
    {Kind::lds_write, "LDS write", 'W', "ds_"},
    {Kind::wait, "wait", '.', "s_wait"},
    {Kind::barrier, "barrier", '|', "s_barrier"},
    {Kind::spill, "spill", '!', "scratch_"},
    {Kind::accumulator_move, "AGPR move", 0, "v_accvgpr"},
    {Kind::branch, "branch", 0, "s_branch s_cbranch s_setpc s_swappc s_endpgm"},
    {Kind::vector, "vector", 0, "v_"},
    {Kind::scalar, "scalar", 0, ""},
});

bool is_spill(const report::Instruction& instruction, const report::Kernel& kernel) {
    const std::string_view text = instruction.text;
    // Before gfx942, scratch is a buffer whose descriptor is in the first four SGPRs.
    const bool scratch_buffer = kernel.scratch_bytes > 0 && kernel.target.starts_with("gfx90") &&
                                text.starts_with("buffer_") && contains(text, "s[0:3]");
    return scratch_buffer ||
           (kernel.sgpr_spills > 0 && (text.starts_with("v_writelane") || text.starts_with("v_readlane")));
}

bool matches(const report::Kernel& kernel, std::size_t number, const KernelChoice& choice) {
    const gpu::Target* target = choice.gpu ? gpu::find_target(*choice.gpu) : nullptr;
    if (choice.gpu && kernel.target != (target != nullptr ? target->name : *choice.gpu)) {
        return false;
    }
    if (const auto wanted = parse_integer(choice.part)) {
        return *wanted == static_cast<std::int64_t>(number);
    }
    const std::string part = to_lower(choice.part);
    return contains(to_lower(kernel.name), part) || contains(kernel.symbol, choice.part) ||
           contains(to_lower(short_name(kernel.symbol)), part);
}

std::string list_of(const std::vector<report::Kernel>& kernels, const std::vector<std::size_t>& indexes) {
    std::string text;
    for (const std::size_t index : std::span(indexes).first(std::min(indexes.size(), listed_kernels))) {
        text += fmt::format("\n  {}: {}, {} bytes", index + 1, label_of(kernels[index]),
                            with_commas(kernels[index].code_bytes));
    }
    return text +
           (indexes.size() > listed_kernels ? fmt::format("\n  and {} more", indexes.size() - listed_kernels) : "");
}

} // namespace

std::string_view to_string(Kind kind) {
    return kinds.at(static_cast<std::size_t>(kind)).name;
}

char letter_of(Kind kind) {
    return kinds.at(static_cast<std::size_t>(kind)).letter;
}

Kind kind_of(const report::Instruction& instruction, const report::Kernel& kernel) {
    static const auto prefixes = [] {
        std::vector<std::pair<std::string, Kind>> all;
        for (const KindFacts& facts : kinds) {
            for (const std::string& prefix : split(facts.prefixes)) {
                all.emplace_back(prefix, facts.kind);
            }
        }
        return all;
    }();
    const auto found =
        std::ranges::find_if(prefixes, [&](const auto& row) { return instruction.text.starts_with(row.first); });
    return is_spill(instruction, kernel) ? Kind::spill : found == prefixes.end() ? Kind::scalar : found->second;
}

MachineCode analyse(report::Listing listing) {
    std::vector<bool> hot(listing.instructions.size());
    for (const std::size_t index : find_hot_loop(listing)) {
        hot[index] = true;
    }
    MachineCode code{std::move(listing), std::move(hot)};
    const auto has_line = [](const report::Frame& frame) { return frame.line > 0; };
    if (std::ranges::none_of(code.listing.frames, has_line)) {
        code.notices.emplace_back("the kernel has no line tables; build it with -gline-tables-only to see its sources");
    }
    return code;
}

MachineCode read_machine_code(host::Host& local, const Path& file, const KernelChoice& choice) {
    const std::vector<report::Kernel> kernels = toolchain::read_kernels(local, file);
    std::vector<std::size_t> all;
    std::vector<std::size_t> matching;
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        all.push_back(index);
        if (matches(kernels[index], index + 1, choice)) {
            matching.push_back(index);
        }
    }
    if (matching.empty()) {
        throw Error(Status::usage,
                    fmt::format("{} has no kernel{}{}", file.filename().string(),
                                choice.part.empty() ? "" : " like '" + choice.part + "'",
                                choice.gpu ? " for " + *choice.gpu : ""),
                    all.empty() ? "name the library that holds its kernels" : "choose one of:" + list_of(kernels, all));
    }
    const std::size_t largest =
        std::ranges::max(matching, {}, [&](std::size_t index) { return kernels[index].code_bytes; });
    MachineCode code = analyse(toolchain::read_listing(local, file, kernels[largest]));
    if (matching.size() > 1) {
        code.notices.push_back(
            fmt::format("this is kernel {}, the largest; --kernel takes a number or a part of a name:{}", largest + 1,
                        list_of(kernels, matching)));
    }
    return code;
}

std::string label_of(const report::Kernel& kernel) {
    return fmt::format("{} ({})", short_name(kernel.symbol), kernel.target);
}

} // namespace ckit::explore
