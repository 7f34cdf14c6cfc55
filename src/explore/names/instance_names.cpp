// Names that a generator joins with underscores. CK has added and reordered tokens every year, so each word is read
// by itself, and only the bare shapes (128x128x64) by their position.
#include "explore/names/readers.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <deque>

namespace ckit::explore {
namespace {

struct Family {
    std::string_view pattern; ///< the start of the name
    std::string_view shapes;  ///< slots of the bare shapes; for FMHA, of the "b" token
    std::string_view last;    ///< a field that every whole name has, near its end
    std::string_view omitted; ///< features that names before 2025 leave out when they are off
};

constexpr std::string_view forward_tile = "tile_m,tile_n,tile_k,tile_n1,tile_k1,tile_hdim";

// The first match wins.
constexpr auto families = std::to_array<Family>({
    {"fmha_fwd_splitkv_combine", "tile_m,tile_n1", "tile_n1", "pad lse squant"},
    {"fmha_fwd_splitkv", forward_tile, "vlayout", "pad bias mask lse squant pagedkv"},
    {"fmha_fwd_appendkv", "tile_m,tile_n,tile_k,tile_n1", "vlayout", "pad rope pagedkv"},
    {"fmha_(?:batch_prefill|batch_decode|fwd_pagedkv|fwd_decode_pagedkv|fwd_v3|fwd)", forward_tile, "vlayout",
     "pad bias mask lse dropout squant"},
    {"fmha_bwd_dot_do_o", "tile_m", "occupancy", "pad"},
    {"fmha_bwd_convert_dq", "tile_m,tile_n", "occupancy", "pad deterministic"},
    {"fmha_bwd", "tile_m,tile_n,tile_k,tile_k1,tile_k2,tile_k3,tile_k4,tile_hdim,tile_hdim_v", "occupancy",
     "pad bias dbias mask dropout deterministic"},
    {"mha_(?:varlen_fwd|varlen_bwd|batch_prefill|fwd|bwd)", "", "", ""},
    {"(?:layernorm2d_fwd|rmsnorm2d_fwd|add_rmsnorm2d_rdquant_fwd|smoothquant|moe_smoothquant)",
     "tile_m,tile_n warps warp_tile vector", "", ""},
    {"GemmXdlSplitKCShuffle", "tile_m,tile_n,k0,k1", "k1", ""},
    {"a8w8_bpreshuffle_cktile",
     "transpose_c,_,_,_,wave_groups,double_lds,pad_m,pad_n,pad_k,blocks_per_cu tile_m,tile_n,tile_k warps warp_tile",
     "scheduler", ""},
    {"a8w8_blockscale_(?:bpreshuffle_)?cktile",
     "tile_m,tile_n,tile_k warps warp_tile _,transpose_c,persistent blocks_per_cu", "blocks_per_cu", ""},
    {"a8w8_blockscale_bpreshuffle",
     "scale_block block_size,tile_m,tile_n,tile_k ak1,bk1 xdl a_threads b_threads c_threads c_vector cshuffle",
     "pipeline", ""},
    {"a8w8_blockscale",
     "scale_block block_size,tile_m,tile_n,tile_k ak1,bk1 xdl wave_map a_threads b_threads c_threads c_vector cshuffle",
     "pipeline", ""},
    {"(?:a8w8_bpreshuffle|a4w4_blockscale)",
     "block_size,tile_m,tile_n,tile_k ak1,bk1 xdl a_threads b_threads c_threads c_vector cshuffle", "pipeline", ""},
    {"(?:a8w8_rowwise|a8w8_batched_rowwise|bf16_batched|fp8_rowwise(?:_batched|_grouped)?)",
     "block_size,tile_m,tile_n,tile_k xdl wave_map a_threads b_threads c_threads c_vector cshuffle", "pipeline", ""},
    {"moe_ck2stages", "block_size,tile_m,tile_n,tile_k waves", "out_dtype", ""},
    {"moe_cktile2stages", "block_size,tile_m,tile_n,tile_k waves warp_tile quant", "blocks_per_cu", ""},
    {"deepgemm", "block_size,tile_m,tile_n,tile_k warp_tile wave_map", "wave_map", ""},
    {"opus_(?:gemm|bmm)", "block_size,tile_m,tile_n,tile_k waves warp_tile scale_block", "scale_block", ""},
    {"(?:bf16gemm|fp8gemm|f4gemm|I8gemm|fmoe)", "tile_m,tile_n", "", ""},
    {"(?:flydsl|opus)_[a-z0-9]+", "tile_m,tile_n,tile_k", "", ""},
});

struct Word {
    std::string_view pattern; ///< may span several tokens
    std::string_view fields;  ///< "field=value" pairs, in which \1 is the pattern's first group
};

// The first match wins. Where a word's field is taken, its value goes to the next one of `successors`.
constexpr auto words = std::to_array<Word>({
    {R"(d(\d+))", R"(hdim=\1)"},
    {R"(hd(\d+)(?:x\d+|_hd\d+)?)", R"(hdim=\1 backend=assembly)"},
    {"(fp32bf16|fp8fp16|fp8bf16|fp8fp32|mxfp8|mxfp4|fp16|bf16|fp32|fp8|int8)", R"(dtype=\1)"},
    {"B16", "dtype=bf16"},
    {"F16", "dtype=fp16"},
    {"F8", "dtype=fp8"},
    {"I8", "dtype=int8"},
    {"I4", "dtype=int4"},
    {"FP4X2", "dtype=fp4"},
    {"a(bf16|fp16|fp8|fp4)_w(bf16|fp16|fp8|fp4|int4)", R"(dtype=\1 dtype=\2)"},
    {"(batch|group)", R"(mode=\1)"},
    {"(shb|hbs)", R"(partitioner=\1)"},
    {R"(r(\d+x\d+x\d+))", R"(warps=\1)"},
    {R"(w(\d+x\d+x\d+))", R"(warp_tile=\1)"},
    {R"(t(\d+)x(\d+)x(\d+))", R"(tile_m=\1 tile_n=\2 tile_k=\3)"},
    {R"(o(\d+))", R"(occupancy=\1)"},
    {R"(maxq(\d+))", R"(max_seqlen_q=\1)"},
    {R"(ps(\d+))", R"(page_size=\1)"},
    {"(qr_async_trload_v3|qr_async_trload|qr_async|qr_nwarp_sshuffle|qr_pagedkv|qr_hpad|qr_tdm|qr_fp8|qr|qs|"
     "(?:trload_)?kr_ktr_vr(?:_iglp)?)",
     R"(pipeline=\1)"},
    {"unused", ""},
    {"vr", "vlayout=row"},
    {"vc", "vlayout=col"},
    {"npad", "pad=none"},
    {"bias", "bias=elementwise"},
    {"alibi", "bias=alibi"},
    {"(?:mc|causal(?:_br)?)", "mask=causal"},
    {"mg", "mask=generic"},
    {"(?:nomask|mn)", "mask=no"},
    {"dropout_wg(16|32)", R"(dropout=yes dropout_tile=\1)"},
    {"storerandval", "store_randval=yes"},
    {"(logits|dbias|mask|lse|dropout|skip|squant|pagedkv|trload|sink|deterministic|persistent)", R"(\1=yes)"},
    {"n(logits|bias|dbias|mask|lse|dropout|skip|squant|qscale|pagedkv|trload|sink|deterministic|rope)", R"(\1=no)"},
    {"(pertensor|kv_blockscale|blockscale|perblock|mx)", R"(qscale=\1)"},
    {"inter", "rope=interleaved"},
    {"half", "rope=half_rotated"},
    {"(vectorized|linear)", R"(kv_layout=\1)"},
    {"(vllm|sglang)", R"(page_table=\1)"},
    {"(rtna|rtne|rtz)", R"(rounding=\1)"},
    {"a(16|32)", R"(atomic_bits=\1)"},
    {R"((gfx\d+[a-z]?))", R"(arch=\1)"},
    {"pn", "pad=n"},
    {"mv", "save_mean=yes"},
    {"2p", "pipeline=two_pass"},
    {"(intrawave|interwave|default)", R"(scheduler=\1)"},
    {R"((v\d))", R"(pipeline=\1)"},
    {"(Default|[MNK]+Padding)", R"(gemm_spec=\1)"},
    {"([RC]{3})", R"(layout=\1)"},
    {R"(B(\d+)_Vec(\d+)x(\d+)x(\d+))", R"(block_size=\1 a_vector=\2 b_vector=\3 c_vector=\4)"},
    {"(?:gemm|stage)([12])", R"(stage=\1)"},
    {"((?:TypeCast|MulABScale)[A-Za-z0-9]*)", R"(c_op=\1)"},
    {"Nswizzle0", "n_swizzle=no"},
    {"Nswizzle1", "n_swizzle=yes"},
    {"MulRoutedWeight0", "routed_weight=no"},
    {"MulRoutedWeight1?", "routed_weight=yes"},
    {R"(Quant(\d))", R"(quant=\1)"},
    {"(per_tensor|per_token|(?:per[tT]oken|per1x32|blockscale)[A-Z][a-z]?[0-9])", R"(quant=\1)"},
    {"(silu|gelu|swiglu)", R"(activation=\1)"},
    {"HasBias", "bias=elementwise"},
    {"(?:SplitK|splitk)", "split_k=yes"},
    {"BpreShuffle", "preshuffle=yes"},
    {"noBpreShuffle", "preshuffle=no"},
    {"aqrm", "a_scale_layout=row"},
    {"g1u1", "gated=yes"},
    {"g1u0", "gated=no"},
    {R"((\d+)perCU)", R"(blocks_per_cu=\1)"},
    {R"(wgpcu(\d+))", R"(blocks_per_cu=\1)"},
});

constexpr auto successors = std::to_array<std::string_view>({
    "dtype b_dtype out_dtype",
    "warps warps_gemm1 warps_gemm4",
    "warp_tile warp_tile_gemm1",
});

/// The table's patterns, each followed by an underscore or the end.
template <typename Row, std::size_t size>
std::deque<RE2> compile(const std::array<Row, size>& rows) {
    std::deque<RE2> patterns;
    for (const Row& row : rows) {
        patterns.emplace_back("(?:" + std::string(row.pattern) + ")(?:_|$)");
    }
    return patterns;
}

std::string free_field(const KernelName& name, const std::string& field) {
    for (const std::string_view chain : successors) {
        const Strings fields = split(chain);
        if (fields.front() == field) {
            const auto free = std::ranges::find_if(fields, [&](const auto& next) { return !name.get(next); });
            return free == fields.end() ? "" : *free;
        }
    }
    return field;
}

/// Reads the word at the start of `rest`, and returns its length, or 0 where there is none.
std::size_t read_word(std::string_view rest, KernelName& name) {
    static const std::deque<RE2> patterns = compile(words);
    for (std::size_t i = 0; i < words.size(); ++i) {
        std::array<re2::StringPiece, 5> groups;
        if (!patterns[i].Match(rest, 0, rest.size(), RE2::ANCHOR_START, groups.data(), groups.size())) {
            continue;
        }
        std::string fields;
        patterns[i].Rewrite(&fields, words[i].fields, groups.data(), groups.size());
        for (const std::string& assignment : split(fields)) {
            const Strings sides = split(assignment, "=");
            name.set(free_field(name, sides[0]), sides[1]);
        }
        return groups[0].size();
    }
    return 0;
}

/// "psskddv" pads s, sk, d and dv. Newer backward names give the multiple too: "pd8dv8".
bool read_padding(const std::string& token, KernelName& name) {
    static const RE2 padding(R"(p(s)??(sk)?(?:(d)\d?)??(?:(dv)\d?)?)");
    Strings sizes(4);
    if (token == "p" || !RE2::FullMatch(token, padding, &sizes[0], &sizes[1], &sizes[2], &sizes[3])) {
        return false;
    }
    std::erase(sizes, "");
    name.set("pad", join(sizes, ","));
    return true;
}

bool read_shape(const std::string& token, Strings& slots, KernelName& name) {
    static const RE2 shape(R"(b?(\d+(?:x\d+)*))");
    std::string sizes;
    if (slots.empty() || !RE2::FullMatch(token, shape, &sizes)) {
        return false;
    }
    // Since 2025 the combine kernel derives its rows, and names only its columns.
    const bool columns_only = slots.front() == "tile_m,tile_n1" && !contains(sizes, "x");
    set_shape(name, columns_only ? "tile_n1" : slots.front(), split(sizes, "x"));
    slots.erase(slots.begin());
    return true;
}

void read_tokens(std::string_view rest, const Family& family, KernelName& name) {
    Strings slots = split(family.shapes);
    while (!rest.empty()) {
        std::size_t length = read_word(rest, name);
        if (length == 0) {
            const std::string token(rest.substr(0, rest.find('_')));
            if (!token.empty() && !read_shape(token, slots, name) && !read_padding(token, name)) {
                name.unknown.push_back(token);
            }
            length = std::min(token.size() + 1, rest.size());
        }
        rest.remove_prefix(length);
    }
}

/// Drops the end of a cut name where more letters could change its meaning: "b128x12", "ps", "qr" or "fp8".
std::string without_open_end(std::string text) {
    static const RE2 settled("(?:^|_)(?:batch|group|fp16|bf16|fp32|v[rc]|int[a-z]{2}wave|n[a-z]{3,}_)$");
    static const RE2 last_token("[^_]*$");
    static const RE2 open_pipeline("(?:^|_)(?:qr|qr_async|qr_async_trload|kr|kr_ktr|kr_ktr_vr)_?$");
    if (!RE2::PartialMatch(text, settled)) {
        RE2::Replace(&text, last_token, "");
    }
    RE2::Replace(&text, open_pipeline, "");
    return text;
}

void set_omitted_features(std::string_view tokens, const Family& family, KernelName& name) {
    static const RE2 spells_negatives("_n(?:pad|bias|mask|lse|deterministic)");
    if (RE2::PartialMatch(tokens, spells_negatives)) {
        return;
    }
    for (const std::string& feature : split(family.omitted)) {
        name.set(feature, name.get(feature).value_or(feature == "pad" ? "none" : "no"));
    }
}

void read_family(const std::string& family_name, const std::string& tokens, const Family& family, Ending ending,
                 KernelName& name) {
    KernelName whole;
    whole.set("family", snake_case(family_name == "I8gemm" ? "i8gemm" : family_name));
    name = whole;
    read_tokens(tokens, family, whole);
    const bool generated = !whole.get("backend"); // aiter's assembly kernels have fewer tokens
    if (ending == Ending::cut || (generated && !family.last.empty() && !whole.get(family.last))) {
        read_tokens(without_open_end(tokens), family, name);
        name.set("truncated", "yes");
        return;
    }
    name = whole;
    if (generated) {
        set_omitted_features(tokens, family, name);
    }
}

} // namespace

bool read_instance_name(std::string_view text, Ending ending, KernelName& name) {
    static const std::deque<RE2> patterns = compile(families);
    static const RE2 identifier(R"((\w+))");
    re2::StringPiece rest(text);
    // In a log's line, "fmha_fwd" may stand alone before the instance's own name, so the longest word wins.
    const Family* best = nullptr;
    std::string best_word;
    std::size_t prefix = 0;
    for (std::string word; RE2::FindAndConsume(&rest, identifier, &word);) {
        for (std::size_t i = 0; i < families.size() && word.size() > best_word.size(); ++i) {
            if (re2::StringPiece start; patterns[i].Match(word, 0, word.size(), RE2::ANCHOR_START, &start, 1)) {
                best = &families[i];
                best_word = word;
                prefix = start.size() - (word[start.size() - 1] == '_' ? 1 : 0);
            }
        }
    }
    if (best != nullptr) {
        const Ending own_ending = text.ends_with(best_word) ? ending : Ending::whole;
        read_family(best_word.substr(0, prefix), best_word.substr(prefix), *best, own_ending, name);
    }
    return best != nullptr;
}

} // namespace ckit::explore
