// What CK's types and enumerations are called in a name's fields.
#include "explore/names/readers.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace ckit::explore {
namespace {

// CK stores bf16 in an unsigned short, and fp8 and bf8 in 8-bit integers, unless the compiler has the real types.
constexpr auto data_types = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"_Float16", "fp16"},
    {"half", "fp16"},
    {"__half", "fp16"},
    {"half_t", "fp16"},
    {"fp16_t", "fp16"},
    {"fp16", "fp16"},
    {"__fp16", "fp16"},
    {"unsigned short", "bf16"},
    {"__bf16", "bf16"},
    {"bfloat16_t", "bf16"},
    {"bhalf_t", "bf16"},
    {"bf16_t", "bf16"},
    {"bf16", "bf16"},
    {"float", "fp32"},
    {"fp32", "fp32"},
    {"tf32", "tf32"},
    {"double", "fp64"},
    {"fp64", "fp64"},
    {"_BitInt", "fp8"},
    {"f8_fnuz_t", "fp8"},
    {"f8_ocp_t", "fp8"},
    {"fp8_t", "fp8"},
    {"fp8", "fp8"},
    {"float8_e4m3_t", "fp8"},
    {"unsigned _BitInt", "bf8"},
    {"bf8_fnuz_t", "bf8"},
    {"bf8_ocp_t", "bf8"},
    {"bf8", "bf8"},
    {"signed char", "int8"},
    {"int8", "int8"},
    {"s8", "int8"},
    {"i8", "int8"},
    {"pk_i4_t", "int4"},
    {"pk_int4_t", "int4"},
    {"f4x2_pk_t", "fp4"},
    {"pk_fp4_t", "fp4"},
    {"pk_float4_e2m1_t", "fp4"},
});

struct Enumeration {
    std::string_view type;
    std::string_view field;
    std::string_view values; ///< in the order of their numbers
};

constexpr auto enumerations = std::to_array<Enumeration>({
    {"GemmSpecialization", "gemm_spec",
     "Default MPadding NPadding KPadding MNPadding MKPadding NKPadding MNKPadding "
     "OPadding MOPadding NOPadding KOPadding MNOPadding MKOPadding NKOPadding MNKOPadding"},
    {"ConvolutionForwardSpecialization", "conv_spec", "Default Filter1x1Pad0 Filter1x1Stride1Pad0 OddC Filter3x3"},
    {"ConvolutionBackwardDataSpecialization", "conv_spec", "Default Filter1x1Stride1Pad0"},
    {"ConvolutionBackwardWeightSpecialization", "conv_spec", "Default Filter1x1Stride1Pad0 Filter1x1Pad0 OddC"},
    {"BlockGemmPipelineScheduler", "scheduler", "intrawave interwave"},
    {"BlockGemmPipelineVersion", "pipeline", "v1 v2 v3 v4 v5"},
    {"LoopScheduler", "scheduler", "default interwave"},
    {"PipelineVersion", "pipeline", "v1 v2 v4 weight_only"},
    {"GemmPipelineScheduler", "scheduler", "default intrawave interwave"},
    {"BlockAttentionBiasEnum", "bias", "no elementwise alibi"},
    {"BlockAttentionQuantScaleEnum", "qscale", "no pertensor blockscale kv_blockscale mx perblock"},
    {"RotaryEmbeddingEnum", "rope", "no interleaved half_rotated"},
});

/// A compiler's message spells an enumerator out: NO_BIAS, ELEMENTWISE_BIAS, Intrawave.
std::string value_by_name(const Strings& values, std::string_view enumerator) {
    const std::string lower = to_lower(enumerator);
    const auto found = std::ranges::find_if(values, [&](const std::string& value) {
        return lower == to_lower(value) || lower.starts_with(value + "_") || (lower == "none" && value == "no");
    });
    return found == values.end() ? "" : *found;
}

} // namespace

void set_shape(KernelName& name, std::string_view slot, const Strings& sizes) {
    const Strings fields = split(slot, ",");
    if (fields.size() == 1) {
        name.set(slot == "_" ? "" : slot, join(sizes, "x"));
        return;
    }
    for (std::size_t i = 0; i < std::min(fields.size(), sizes.size()); ++i) {
        set_shape(name, fields[i], {sizes[i]});
    }
}

Strings common_slots(const Strings& alternatives) {
    Strings common = alternatives.empty() ? Strings{} : split(alternatives.front());
    for (const std::string& alternative : alternatives) {
        common.erase(std::ranges::mismatch(common, split(alternative)).in1, common.end());
    }
    return common;
}

std::string_view data_type_of(const Term& term) {
    const auto found = std::ranges::find(data_types, term.name, [](const auto& row) { return row.first; });
    return term.whole && found != data_types.end() ? found->second : "";
}

std::string gemm_layout_of(const Term& term) {
    std::string layout;
    for (const Term& argument : term.arguments) {
        if (argument.name == "RowMajor" || argument.name == "ColumnMajor") {
            layout += argument.name.front();
        }
    }
    return layout.size() == 3 ? layout : "";
}

std::optional<std::pair<std::string, std::string>> enumerator_of(const Term& term) {
    const auto found = std::ranges::find(enumerations, term.scope, &Enumeration::type);
    if (!term.whole || found == enumerations.end()) {
        return std::nullopt;
    }
    const Strings values = split(found->values);
    const auto number = parse_integer(term.name);
    const bool listed = number && *number >= 0 && *number < std::ssize(values);
    return std::pair(std::string(found->field), listed ? values[*number] : value_by_name(values, term.name));
}

std::string snake_case(std::string_view name) {
    static const RE2 boundary("([a-z0-9])([A-Z])");
    std::string text = replace_all(name, "BlockScale", "Blockscale");
    RE2::GlobalReplace(&text, boundary, "\\1_\\2");
    return to_lower(text);
}

} // namespace ckit::explore
