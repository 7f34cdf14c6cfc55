#include "sim/check/register_tags.hpp"

namespace ckit::sim::check {
namespace {

bool any(const Lanes& lanes) {
    std::uint32_t all = 0;
    for (const std::uint32_t lane : lanes) {
        all |= lane;
    }
    return all != 0;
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
    merge(storage_->vector[place], tags, lanes);
    tagged_.set(place, any(storage_->vector[place]));
}

void RegisterTags::set_scalar(unsigned place, ScalarTag tag) {
    const bool tagged = tag.bits != 0 && tag.tag != no_tag;
    if (tagged) {
        storage().scalar[place] = tag;
    }
    tagged_.set(vreg::count + place, tagged);
}

void RegisterTags::clear(const Operand& operand, LaneMask lanes) {
    for (unsigned offset = 0; offset < operand.count; ++offset) {
        const unsigned place = RegisterSet::place(operand) + offset;
        if (operand.is_scalar() || lanes == all_lanes) {
            tagged_.set(place, false);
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

} // namespace ckit::sim::check
