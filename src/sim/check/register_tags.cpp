#include "sim/check/register_tags.hpp"

#include "sim/simd.hpp"

namespace ckit::sim::check {
namespace {

bool any(const Lanes& lanes) {
    std::uint32_t all = 0;
    for (const std::uint32_t lane : lanes) {
        all |= lane;
    }
    return all != 0;
}

struct Present {
    std::uint32_t any = 0;
    std::uint32_t uninitialized = 0;
};

CKIT_INLINE void merge_tags(Lanes& to, const Lanes& from, LaneMask lanes, Present& present) {
    merge(to, from, lanes);
    Present found;
    for (const std::uint32_t tags : to) {
        found.any |= tags;
        found.uninitialized |= tags & ~high_bytes(tags);
    }
    present = found;
}

CKIT_INLINE void fill_untagged(Lanes& __restrict found, const Lanes& __restrict tags, Taint taint) {
    const std::uint32_t flip = taint == Taint::nan ? 0 : ~0U;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const std::uint32_t tag = top_tag(tags[lane] & (high_bytes(tags[lane]) ^ flip));
        found[lane] = found[lane] != 0 ? found[lane] : in_each_byte(tag);
    }
}

} // namespace

RegisterTags::Storage& RegisterTags::storage() {
    if (storage_ == nullptr) {
        storage_ = std::make_unique_for_overwrite<Storage>();
    }
    return *storage_;
}

void RegisterTags::set_vector(unsigned place, const Lanes& tags, LaneMask lanes) {
    if (!tagged_.has(place)) {
        if (!any(tags)) {
            return;
        }
        storage().vector[place] = {};
    }
    static const auto merge = simd<merge_tags>();
    Present present;
    merge(storage_->vector[place], tags, lanes, present);
    tagged_.set(place, present.any != 0);
    uninitialized_.set(place, present.uninitialized != 0);
}

void RegisterTags::set_scalar(unsigned place, ScalarTag tag) {
    const bool tagged = tag.bits != 0 && tag.tag != no_tag;
    if (tagged) {
        storage().scalar[place] = tag;
    }
    tagged_.set(first_scalar_number + place, tagged);
    uninitialized_.set(first_scalar_number + place, tag.bits_with(Taint::uninitialized) != 0);
}

void RegisterTags::clear(const Operand& operand, LaneMask lanes) {
    for (unsigned offset = 0; offset < operand.count; ++offset) {
        const unsigned place = register_number(operand) + offset;
        if (operand.is_scalar() || lanes == all_lanes) {
            tagged_.set(place, false);
            uninitialized_.set(place, false);
        } else if (tagged_.has(place)) {
            set_vector(place, Lanes{}, lanes);
        }
    }
}

Tag RegisterTags::find(const Operand& operand, Taint taint, LaneMask lanes) const {
    for (unsigned place = operand.value; place < operand.value + operand.count; ++place) {
        if (operand.is_scalar() && scalar(place).bits_with(taint) != 0) {
            return scalar(place).tag;
        }
        const Lanes* tags = operand.is_vector() ? vector(place) : nullptr;
        for (LaneMask left = tags != nullptr ? lanes : 0; left != 0; left &= left - 1) {
            if (const Tag tag = tag_with(taint, (*tags)[std::countr_zero(left)])) {
                return tag;
            }
        }
    }
    return no_tag;
}

Lanes RegisterTags::by_lane(std::span<const Operand> operands, Taint taint) const {
    static const auto fill = simd<fill_untagged>();
    Lanes found{};
    for (const Operand& operand : operands) {
        for (unsigned place = operand.value; place < operand.value + operand.count; ++place) {
            if (operand.is_scalar() && scalar(place).bits_with(taint) != 0) {
                found.fill(in_each_byte(scalar(place).tag));
            } else if (const Lanes* tags = operand.is_vector() ? vector(place) : nullptr) {
                fill(found, *tags, taint);
            }
        }
    }
    return found;
}

} // namespace ckit::sim::check
