// The kernels and device operations of the older `ck::` API. Their templates take some fifty parameters, of which the
// tile sizes are one run of integers; a type string (GetTypeString) prints a selection of its own.
#include "explore/names/readers.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <deque>

namespace ckit::explore {
namespace {

/// The first row whose pattern is found in the class's name applies. "|" parts alternatives of different lengths, and
/// a "+" joins the next value to a shape.
struct Layout {
    std::string_view pattern;
    std::string_view slots;
};

constexpr auto template_layouts = std::to_array<Layout>({
    {"^GridwiseNormalization", "block_size threads+ threads slice+ slice"},
    {"(Softmax.*|Attention.*)_Wmma|[Dd]pp|[Ww]avelet|ImageToColumn|ColumnToImage|Rearrange", ""},
    {"SoftmaxGemm|GemmGemm|MultipleDGemm",
     "prefetch block_size tile_m tile_n tile_k tile_n1 tile_k1 ak1 bk1 _ xdl+ xdl wave_map+ wave_map _"},
    {"^GridwiseGemmDl", "tile_m tile_n k0 k1 _ _ _"},
    {"^Gridwise.*_Wmma$", "tile_m tile_n tile_k wmma+ wmma k1 wave_map+ wave_map|"
                          "tile_m tile_n tile_k wmma+ wmma k1 wave_map+ wave_map block_size"},
    {"xdlops_v3r1", "tile_m tile_n tile_k ak1 bk1 xdl+ xdl wave_map+ wave_map"},
    {"^Gridwise.*xdlops", "tile_m tile_n k0 xdl+ xdl k1 wave_map+ wave_map|"
                          "prefetch tile_m tile_n k0 xdl+ xdl k1 wave_map+ wave_map"},
    {"^Device.*Dl", "block_size tile_m tile_n k0 k1 _ _ _"},
    {"SplitKCShuffle_LdsDirectLoad", "prefetch block_size tile_m tile_n k0 k1 xdl+ xdl wave_map+ wave_map"},
    {"ABScale|BlockScale|blockscale",
     "block_size scale_block+ scale_block+ scale_block tile_m tile_n tile_k ak1 bk1 xdl+ xdl wave_map+ wave_map"},
    {"MX", "scale_block block_size tile_m tile_n tile_k ak1 bk1 xdl+ xdl wave_map+ wave_map"},
    {"[Ww]mma.*(V3|_v3)", "block_size tile_m tile_n tile_k ak1 bk1 wmma+ wmma wave_map+ wave_map"},
    {"Wmma", "block_size tile_m tile_n k0 k1 wmma+ wmma wave_map+ wave_map|"
             "prefetch block_size tile_m tile_n tile_k k1 wmma+ wmma wave_map+ wave_map"},
    {"BwdWeight.*(TwoStage|V3)", "block_size tile_m tile_n tile_k k1 xdl+ xdl wave_map+ wave_map"},
    {"V3|_v3|Moe", "block_size tile_m tile_n tile_k ak1 bk1 xdl+ xdl wave_map+ wave_map|"
                   "block_size scale_block+ scale_block tile_m tile_n tile_k ak1 bk1 xdl+ xdl wave_map+ wave_map"},
    {"", "block_size tile_m tile_n k0 k1 xdl+ xdl wave_map+ wave_map|"
         "block_size tile_m tile_n tile_k ak1 bk1 xdl+ xdl wave_map+ wave_map|"
         "prefetch block_size tile_m tile_n tile_k ak1 bk1 xdl+ xdl wave_map+ wave_map"},
});

constexpr auto type_string_layouts = std::to_array<Layout>({
    {"Norm.*Impl", "block_size"},
    {"(Softmax.*|Attention.*)_Wmma", ""},
    {"ReduceSoftmax", "_ _ block_size"},
    {"^DeviceContractionMultipleD_Xdl", "_ _ _ block_size tile_m tile_n tile_k ak1 bk1"},
    {"^DeviceGroupedContraction", "_ _ _ block_size tile_m tile_n tile_k ak1 bk1"},
    {"^Device(Batched|SplitK)Contraction.*Xdl", "_ _ _ _ block_size tile_m tile_n tile_k ak1 bk1"},
    {"Wavelet", "_ _ tile_m tile_n tile_k ak1 bk1"},
    {"BwdWeightTwoStage", "block_size tile_m tile_n tile_k k1 wave_map+ wave_map"},
    {"BwdWeight.*Wmma|Dl|Conv2dFwdXdl_C_Shuffle_Input|Conv(2d|Nd)BwdData", "block_size tile_m tile_n k0 k1"},
    {"GroupedConvBwdWeight", "block_size tile_m tile_n k0 k1 wave_map+ wave_map"},
    {"ConvBwdData.*Wmma", "block_size tile_m tile_n tile_k k1"},
    {"SoftmaxGemm|GemmGemm", "block_size tile_m tile_n tile_k ak1 bk1 _ tile_n1 tile_k1"},
    {"Wmma", "block_size tile_m tile_n tile_k k1 wmma+ wmma wave_map+ wave_map"},
    {"GroupedConvFwd", "block_size tile_m tile_n tile_k xdl+ xdl wave_map+ wave_map a_vector b_vector"},
    {"GemmXdl$|SkipBLds|GemmXdlSplitK|Conv[23]d", "block_size tile_m tile_n k0 k1 xdl+ xdl wave_map+ wave_map"},
    {"Dpp|Layernorm_Xdl|MultipleDGemm", "block_size tile_m tile_n tile_k ak1 bk1"},
    {"Gemm|Conv|Contraction", "block_size tile_m tile_n tile_k ak1 bk1 xdl+ xdl wave_map+ wave_map a_vector b_vector"},
});

// What a type string prints after its brackets, or as a label within them.
constexpr auto labelled_values = std::to_array<Layout>({
    {R"(BlkSize: (\d+),)", "block_size"},
    {R"(BlkTile: (\d+x\d+x\d+),)", "tile_m,tile_n,tile_k"},
    {R"(WaveTile: (\d+x\d+),)", "xdl"},
    {R"(WaveMap: (\d+x\d+),)", "wave_map"},
    {R"(VmemReadVec: (\d+x\d+),)", "a_vector,b_vector"},
    {R"(Scheduler: (Intrawave|Interwave|Default))", "scheduler"},
    {R"(PipelineVersion: (v\d))", "pipeline"},
    {R"((?:PrefetchStages?|NumPrefetch): (\d))", "prefetch"},
    {R"(Cluster_MK_(\d+_\d+),)", "threads"},
    {R"(Slice_MK_(\d+_\d+),)", "slice"},
});

// By the class's or the kernel's name in snake case. Any other keeps that name.
constexpr auto families = std::to_array<Layout>({
    {"grouped_conv_fwd", "grouped_conv_fwd"},
    {"grouped_conv_bwd_data", "grouped_conv_bwd_data"},
    {"grouped_conv_bwd_weight|gemm_xdlops_bwd_weight", "grouped_conv_bwd_weight"},
    {"conv(2d|3d|_nd)_fwd", "conv_fwd"},
    {"conv(2d|3d|_nd)_bwd_data", "conv_bwd_data"},
    {"conv(2d|3d|_nd)_bwd_weight", "conv_bwd_weight"},
    {"^gemm_xdl_universal$", "gemm_universal"},
    {"^normalization(_fwd|$)", "normalization_fwd"},
});

template <const auto& rows>
const RE2& pattern_of(const Layout& row) {
    static const std::deque<RE2> patterns = [] {
        std::deque<RE2> compiled;
        for (const Layout& each : rows) {
            compiled.emplace_back(each.pattern);
        }
        return compiled;
    }();
    return patterns[&row - rows.data()];
}

template <const auto& rows>
std::string_view look_up(std::string_view text) {
    const auto matches = [&](const Layout& row) { return RE2::PartialMatch(text, pattern_of<rows>(row)); };
    const auto found = std::ranges::find_if(rows, matches);
    return found == rows.end() ? "" : found->slots;
}

bool is_integer(const Term& term) {
    return term.integer().has_value();
}

void set_values(KernelName& name, const Strings& slots, const Strings& values) {
    Strings shape;
    for (std::size_t i = 0; i < std::min(slots.size(), values.size()); ++i) {
        shape.push_back(values[i]);
        if (!slots[i].ends_with('+')) {
            set_shape(name, slots[i], std::exchange(shape, {}));
        }
    }
}

/// The tile sizes are the first run of four or more integers after the types; a contraction's ranks come before those.
void read_tile_run(const Term& type, KernelName& name) {
    Strings run;
    bool ended = false; // by a sequence, so that its length tells the alternatives apart
    for (auto next = std::ranges::find_if_not(type.arguments, is_integer); next != type.arguments.end(); ++next) {
        if (is_integer(*next)) {
            run.push_back(next->name);
        } else if (run.size() >= 4) {
            ended = next->is_sequence();
            break;
        } else {
            run.clear();
        }
    }
    Strings alternatives = split(look_up<template_layouts>(type.name), "|");
    if (ended) {
        std::erase_if(alternatives, [&](const std::string& slots) { return split(slots).size() != run.size(); });
    }
    if (run.size() >= 4) {
        set_values(name, common_slots(alternatives), run);
    }
}

void read_convolution_layout(const Term& type, KernelName& name) {
    static const RE2 tensor_layout("[GNK][GNKCDHWZYX_]{2,}");
    Strings layouts;
    for (const Term& argument : type.arguments) {
        if (argument.whole && RE2::FullMatch(argument.name, tensor_layout)) {
            layouts.push_back(argument.name);
        }
    }
    name.set("layout", layouts.size() == 3 ? join(layouts, ",") : "");
}

/// Type strings spell out specialisations and layouts. "Default" belongs to the first that is still unset.
void read_spelt_word(const Term& word, bool convolution, KernelName& name) {
    static const RE2 gemm_layout("[RC]{3}");
    const bool is_default = word.name == "Default";
    if (convolution && !name.get("conv_spec") &&
        (is_default || word.name.starts_with("Filter") || word.name == "OddC")) {
        name.set("conv_spec", word.name);
    } else if (!name.get("gemm_spec") && (word.name.ends_with("Padding") || (is_default && !convolution))) {
        name.set("gemm_spec", word.name);
    } else if (RE2::FullMatch(word.name, gemm_layout)) {
        name.set("layout", word.name);
    } else if (word.name == "Intrawave" || word.name == "Interwave") {
        name.set("scheduler", to_lower(word.name));
    } else if (word.name.size() == 2 && word.name.front() == 'v') {
        name.set("pipeline", word.name);
    } else if (word.name == "R" || word.name == "C") {
        name.set("layout", name.get("layout").value_or("") + word.name);
    }
}

void read_words(const Term& type, KernelName& name) {
    Strings operations;
    for (const Term& argument : type.arguments) {
        if (const auto enumerator = enumerator_of(argument)) {
            name.set(enumerator->first, enumerator->second);
        } else if (!argument.whole) {
            break;
        } else if (argument.scope == "element_wise" || argument.name == "PassThrough" || operations.size() == 2) {
            operations.push_back(argument.name);
        } else if (const std::string_view dtype = data_type_of(argument); !dtype.empty()) {
            name.set("dtype", name.get("dtype").value_or(std::string(dtype)));
        } else {
            read_spelt_word(argument, contains(type.name, "Conv"), name);
        }
    }
    if (operations.size() == 3 && operations.back() != "PassThrough") { // those of A, B and C
        name.set("c_op", operations.back());
    }
}

void read_template(const Term& type, KernelName& name) {
    name.set("layout", gemm_layout_of(type));
    read_convolution_layout(type, name);
    if (const Term& first = type.arguments.front(); first.integer()) {
        name.set(contains(type.name, "Conv")         ? "ndim"
                 : type.name.starts_with("Gridwise") ? "block_size"
                                                     : "",
                 first.name);
    }
    read_tile_run(type, name);
}

void read_type_string(const Term& type, std::string_view text, KernelName& name) {
    Strings values;
    for (const Term& argument : type.arguments) {
        if (argument.integer()) {
            values.push_back(argument.name);
        }
    }
    set_values(name, split(look_up<type_string_layouts>(type.name)), values);
    for (const Layout& row : labelled_values) {
        if (std::string value; RE2::PartialMatch(text, pattern_of<labelled_values>(row), &value)) {
            set_shape(name, row.slots, split(to_lower(value), "x_"));
        }
    }
}

bool has_prefix(const Term& term, std::string_view prefix) {
    return term.whole && term.name.starts_with(prefix);
}

/// A profiler may drop the namespace, and then only CK's well-known kernels are told from others'.
bool is_kernel(const Term& term) {
    static const RE2 well_known("kernel_(grouped_conv|(batched_|grouped_)?gemm_(xdl|wmma|multiple)|moe_(mx)?gemm).*");
    return term.scope == "ck" ? term.name.starts_with("kernel_") : RE2::FullMatch(term.name, well_known);
}

/// One MoE kernel serves several gridwise classes, so there the class names the family.
std::string family_of(const Term* kernel, const Term* type) {
    static const RE2 affixes("^(kernel|gridwise|device)_|_impl$");
    const bool by_type = kernel == nullptr || (type != nullptr && contains(type->name, "Moe"));
    std::string family = snake_case(by_type ? type->name : kernel->name);
    RE2::GlobalReplace(&family, affixes, "");
    const std::string_view common = look_up<families>(family);
    return common.empty() ? family : std::string(common);
}

} // namespace

bool read_device_operation(const Term& root, std::string_view text, KernelName& name) {
    const Term* kernel = find_term(root, is_kernel);
    const Term* type = find_term(kernel != nullptr ? *kernel : root, [&](const Term& term) {
        const bool is_operation = kernel == nullptr && has_prefix(term, "Device") && !term.arguments.empty();
        return is_operation || (has_prefix(term, "Gridwise") && (term.scope == "ck" || kernel != nullptr));
    });
    if (kernel == nullptr && type == nullptr) {
        return false;
    }
    name.set("family", family_of(kernel, type));
    if (type == nullptr || type->arguments.empty()) {
        return true;
    }
    read_words(*type, name);
    const auto is_qualified = [](const Term& term) { return !term.scope.empty() || !term.arguments.empty(); };
    if (name.get("dtype") || std::ranges::any_of(type->arguments, is_qualified) || !type->scope.empty()) {
        read_template(*type, name);
    } else if (type->closed ||
               std::ranges::count_if(type->arguments, is_integer) > 1) { // a template may start with one
        read_type_string(*type, text, name);
    }
    return true;
}

} // namespace ckit::explore
