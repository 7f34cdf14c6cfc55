#include "sim/check/bounds.hpp"

#include "support/text.hpp"

#include <fmt/core.h>

namespace ckit::sim::check {
namespace {

constexpr std::array verbs = {"reads", "writes", "updates"};

/// For LDS and scratch, whose addresses are 32 bits from the start: a negative index wraps around.
std::string distance_from(std::uint64_t address, unsigned bytes, std::uint64_t size, std::string_view whose) {
    const auto offset = static_cast<std::int32_t>(address);
    const std::string memory = fmt::format("the {} of {}", count_of(size, "byte"), whose);
    if (offset < 0) {
        return fmt::format("{} before the start of {}", count_of(-std::int64_t{offset}, "byte"), memory);
    }
    return fmt::format("at byte {}, reaching {} past the end of {}", with_commas(offset),
                       count_of(std::int64_t{offset} + bytes - size, "byte"), memory);
}

std::string explain(const Dispatch& dispatch, const Access& access, std::uint64_t address) {
    switch (access.space) {
    case Space::lds:
        return distance_from(address, access.bytes, dispatch.lds_bytes, "the workgroup's LDS");
    case Space::scratch:
        return distance_from(address, access.bytes, dispatch.scratch_bytes, "its scratch");
    case Space::global:
        break;
    }
    return dispatch.memory->explain(address, access.bytes);
}

const char* advice_for(Kind kind, const Access& access, const InstructionInfo& info, const Place& place) {
    if (kind == Kind::use_after_free) {
        return "free the buffer after the last kernel that uses it, and look for a pointer kept from an earlier one";
    }
    if (access.space == Space::lds) {
        return "check the index, and the bytes of dynamic LDS in the launch";
    }
    if (access.space == Space::scratch) {
        return "check the index into the local array";
    }
    if (place.source->own.file.ends_with(".py")) {
        return "give the load or store a mask for sizes that the block does not divide, and check the strides";
    }
    if (info.instruction.category == Category::buffer) {
        return "the descriptor's range is larger than the allocation: check the tensor's lengths and strides";
    }
    return "guard the access for sizes that the tile does not divide, and check the allocation's size in bytes";
}

/// A load from far beyond LDS gives zeros, and Tensile's kernels clear their accumulators with it.
bool asks_for_zeros(const Access& access) {
    constexpr std::int32_t far = 1 << 20;
    const std::uint64_t first = (*access.addresses)[std::countr_zero(access.invalid)];
    bool same = access.space == Space::lds && access.kind == AccessKind::load && access.lanes == 0 &&
                static_cast<std::int32_t>(first) >= far;
    for_each_lane(access.invalid, [&](unsigned lane) { same = same && (*access.addresses)[lane] == first; });
    return same;
}

} // namespace

void report_invalid(Reporter& reporter, const Wave& wave, const InstructionInfo& info, const Access& access) {
    if (asks_for_zeros(access) && reporter.is_all_assembly()) {
        return;
    }
    const Dispatch& dispatch = *wave.group->dispatch;
    const unsigned lane = std::countr_zero(access.invalid);
    const std::uint64_t address = (*access.addresses)[lane];
    const Allocation* holder = access.space == Space::global ? dispatch.memory->find(address) : nullptr;
    const Kind kind = holder != nullptr && holder->freed ? Kind::use_after_free : Kind::out_of_bounds;

    reporter.report(kind, info, 0, std::popcount(access.invalid), [&] {
        const std::string who = info.instruction.category == Category::smem
                                    ? fmt::format("wave {}", wave.number)
                                    : fmt::format("thread {}", wave.number * wave.size + lane);
        return Sighting{.place = reporter.place(info),
                        .message = fmt::format("{} {} {}, {}", who, verbs.at(static_cast<std::size_t>(access.kind)),
                                               count_of(access.bytes, "byte"), explain(dispatch, access, address)),
                        .advice = advice_for(kind, access, info, reporter.place(info))};
    });
}

} // namespace ckit::sim::check
