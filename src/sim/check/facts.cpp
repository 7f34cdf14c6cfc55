#include "sim/check/facts.hpp"

#include "sim/check/polling.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace ckit::sim::check {
namespace {

constexpr std::pair<std::string_view, FloatType> float_names[] = {
    {"f16", FloatType::f16},  {"bf16", FloatType::bf16}, {"f32", FloatType::f32},
    {"xf32", FloatType::f32}, {"f64", FloatType::f64},
};

bool is_type_name(std::string_view word) {
    const std::size_t digits = word.find_first_of("0123456789");
    const Strings letters = {"b", "i", "u", "f", "bf", "xf", "fp"};
    return digits != std::string_view::npos && contains(letters, word.substr(0, digits));
}

FloatType float_type(std::string_view word) {
    const auto* name = std::ranges::find(float_names, word, &std::pair<std::string_view, FloatType>::first);
    return name == std::end(float_names) ? FloatType::none : name->second;
}

/// A mnemonic names the result's type first and the sources' last: v_cvt_f16_f32, v_mfma_f32_32x32x8_f16.
void set_types(Facts& facts) {
    Strings types = split(facts.mnemonic(), "_");
    std::erase_if(types, [](const std::string& word) { return !is_type_name(word); });
    if (!types.empty()) {
        facts.result_type = float_type(types.front());
        facts.source_type = float_type(types.back());
    }
}

} // namespace

RegisterSet::RegisterSet(const std::vector<Operand>& operands) {
    for (const Operand& operand : operands) {
        for (unsigned offset = 0; offset < operand.count; ++offset) {
            set(register_number(operand) + offset, true);
        }
    }
}

Facts::Facts(const Instruction& decoded)
    : instruction(decoded), read(registers_read(decoded)), written(registers_written(decoded)) {
    reads = RegisterSet(read);
    writes = RegisterSet(written);
    touches = reads;
    touches |= writes;
    overwrites_source = reads.meets(writes);

    const Category category = instruction.category;
    const std::string& name = mnemonic();
    if ((category == Category::valu || category == Category::mfma) && instruction.result.is_vector()) {
        set_types(*this);
    }
    in_vmcnt = category >= Category::buffer || name.starts_with("buffer_");
    in_lgkmcnt = category == Category::lds || category == Category::flat;
    is_counted = in_vmcnt || in_lgkmcnt || category == Category::smem || category == Category::wait;
    starts_division = name.starts_with("v_div_scale");
    ends_division = name.starts_with("v_div_fixup");
    compares = name.starts_with("s_cmp") || (name.starts_with("v_cmp") && instruction.extension != Extension::sdwa);
    accumulates = is_atomic() && (contains(name, "_add") || contains(name, "_sub") || contains(name, "_inc"));
    exchanges = is_atomic() && (contains(name, "_swap") || contains(name, "xchg"));
    joins_grid = name == "ds_gws_barrier";
    writes_back = name == "buffer_wbl2";
}

// A plain read beside an atomic is how a compare-and-swap loop starts, and how code skips an atomic maximum that would
// change nothing. Beside a sum it is a read of the unfinished total.
bool need_order(const Facts& a, bool a_writes, const Facts& b, bool b_writes) {
    if (a.polls || b.polls || (!a_writes && !b_writes) || (a.synchronises() && b.synchronises())) {
        return false;
    }
    const Facts& writer = a_writes ? a : b;
    return (a_writes && b_writes) || !writer.is_atomic() || writer.accumulates;
}

const Facts& FactsTable::add(const Instruction& instruction) {
    const std::lock_guard lock(mutex_);
    const std::atomic_ref slot(by_index_[instruction.index]);
    if (slot.load() == nullptr) {
        Facts& facts = facts_.emplace_back(instruction);
        facts.polls = is_poll(program_, instruction);
        if (facts.in_vmcnt || instruction.category == Category::smem) {
            facts.site = next_site_++;
            std::atomic_ref(by_site_[facts.site]).store(&facts);
        }
        slot.store(&facts);
    }
    return *slot.load();
}

} // namespace ckit::sim::check
