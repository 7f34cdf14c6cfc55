#include "sim/check/zeroed_loads.hpp"

#include "sim/access/buffer.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

namespace ckit::sim::check {
namespace {

constexpr std::uint64_t four_gib = std::uint64_t{1} << 32;

/// `rest` is the bytes from the buffer's base to the end of the allocation. Empty if it looks like padding.
std::string advice_for(std::uint64_t range, std::uint64_t rest, std::uint64_t offset, bool wrapped) {
    if (wrapped) {
        return fmt::format(
            "the offset is {} wrapped at 32 bits: a buffer's offsets have no sign, so move its base instead",
            static_cast<std::int32_t>(offset));
    }
    if (rest >= four_gib) {
        return fmt::format("{}: compute it in 64 bits and limit it, and move the base to reach past 4 GiB",
                           range == rest % four_gib
                               ? fmt::format("the range is the size of {} wrapped at 32 bits", count_of(rest, "byte"))
                               : "the allocation does not fit in 32 bits, so the range may have wrapped");
    }
    if (range != 0 && rest % range == 0 && (rest / range == 2 || rest / range == 4 || rest / range == 8)) {
        return fmt::format("the allocation is {} times the range: check that the range counts bytes, not elements",
                           rest / range);
    }
    return "";
}

} // namespace

void note_zeroed_load(Reporter& reporter, const Wave& wave, const InstructionInfo& info, const Access& access) {
    const Instruction& instruction = info.instruction;
    const Buffer buffer(wave, instruction);
    if (buffer.is_structured() || reporter.has_reported(Kind::note, info, 0)) {
        return;
    }
    const Allocation* allocation = wave.group->dispatch->find_live(buffer.base);
    if (allocation == nullptr) {
        return;
    }
    const std::uint64_t rest = allocation->address + allocation->size - buffer.base;
    const Lanes& offsets = wave.vector[instruction.sources[source::address].value + (buffer.has_indices ? 1 : 0)];
    for (LaneMask left = access.suppressed; left != 0; left &= left - 1) {
        const unsigned lane = std::countr_zero(left);
        const std::uint32_t own = (buffer.has_offsets ? offsets[lane] : 0) + instruction.immediate;
        const std::uint64_t offset = std::uint64_t{own} + buffer.scalar_offset;
        const std::uint64_t meant = offset < rest ? offset : static_cast<std::int32_t>(offset);
        const bool is_masked = buffer.has_offsets && offsets[lane] == ~0U; // as Tensile turns a lane off
        if (is_masked || offset < buffer.records || !allocation->holds(buffer.base + meant)) {
            continue;
        }
        reporter.report(Kind::note, info, 0, 1, [&] {
            return Sighting{
                .place = reporter.place(info),
                .message = fmt::format("a buffer load gave zeros for byte {} of allocation {} ({}), since its offset "
                                       "of {} is past the descriptor's range of {}",
                                       with_commas(buffer.base + meant - allocation->address), allocation->number,
                                       count_of(allocation->size, "byte"), with_commas(offset),
                                       count_of(buffer.records, "byte")),
                .advice = advice_for(buffer.records, rest, offset, meant != offset)};
        });
        return;
    }
}

} // namespace ckit::sim::check
