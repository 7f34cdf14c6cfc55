#include "review/rules.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace ckit::review {

CKIT_DEFINE_JSON(Remark, kind, file, line, code, message, advice)

namespace {

using Remarks = std::vector<Remark>;

std::string code_of(std::string_view line) {
    static const RE2 comment(R"(//.*|/\*.*?(\*/|$)|^\s*\*( .*|/|$))", RE2::Latin1);
    std::string code(strip_bom(line));
    RE2::GlobalReplace(&code, comment, "");
    return std::string(trim(code));
}

bool has_device_code(const FileChange& file) {
    static const RE2 marker(R"(__global__|__device__|CK_TILE_(HOST_)?DEVICE)", RE2::Latin1);
    return RE2::PartialMatch(file.text, marker);
}

/// An added line of code, with what a rule needs to know of its place.
struct AddedLine {
    const FileChange* file;
    int number;
    std::string code;
    std::string statement;  ///< the lines of its statement, joined
    std::string conditions; ///< of the #if blocks that it is in, and of the lines just above it
};

std::vector<AddedLine> added_lines(const FileChange& file) {
    constexpr int reach = 6;
    Strings code;
    Strings conditions;
    Strings open;
    for (const auto line : split_lines(file.text)) {
        static const RE2 directive(R"(^#\s*(if|el|endif))");
        code.push_back(code_of(line));
        std::string word;
        RE2::PartialMatch(code.back(), directive, &word);
        if (word == "if") {
            open.push_back(code.back());
        } else if (!open.empty() && word == "endif") {
            open.pop_back();
        } else if (!open.empty() && (word == "el" || code[code.size() - 2].ends_with('\\'))) {
            open.back() += code.back();
        }
        conditions.push_back(join(open, " "));
    }

    const auto ends_statement = [&](int at) {
        return code[at].empty() || contains(";{}", code[at].substr(code[at].size() - 1)) || code[at].starts_with('#');
    };
    std::vector<AddedLine> lines;
    for (const auto& hunk : file.hunks) {
        for (int at = hunk.line - 1; at < hunk.line - 1 + std::ssize(hunk.added) && at < std::ssize(code); ++at) {
            int first = at;
            int last = at;
            for (; first > 0 && at - first < reach && !ends_statement(first - 1); --first) {
            }
            for (; last + 1 < std::ssize(code) && last - at < reach && !ends_statement(last); ++last) {
            }
            const auto above = join({code.begin() + std::max(0, at - reach), code.begin() + at}, " ");
            lines.push_back({&file, at + 1, code[at], join({code.begin() + first, code.begin() + last + 1}, " "),
                             conditions[at] + (contains(above, "if") && !contains(above, "#endif") ? above : "")});
        }
    }
    return lines;
}

Remark remark_at(const AddedLine& line, std::string kind, std::string message, std::string advice) {
    return {std::move(kind),    line.file->path,  line.number, cut_middle(line.code, 160),
            std::move(message), std::move(advice)};
}

/// Whether the file declares one of the line's strides as 64 bits wide.
bool has_wide_stride(const AddedLine& line) {
    static const RE2 stride(R"((\w*[sS]tride\w*))");
    re2::StringPiece rest(line.code);
    for (std::string name; RE2::FindAndConsume(&rest, stride, &name);) {
        if (RE2::PartialMatch(line.file->text,
                              RE2(R"((long_index_t|size_t|int64_t)[^;=(\n]*\b)" + name + R"(\b)", RE2::Latin1))) {
            return true;
        }
    }
    return false;
}

std::optional<Remark> narrow_offset(const AddedLine& line) {
    // A whole batch, head or split times its stride is what passes 2 GB. Offsets within a tile or a table do not.
    static const RE2 product(
        R"((?i)\b[\w.]*(batch|head|split|page|group|expert|token|blockIdx|\bg_idx|\bi_[bh]\b)[\w.]*\)? ?\* ?[\w.>-]*stride|)"
        R"(stride[\w.]* ?\* ?\(?[\w.]*(batch|head|split|page|group|expert|token|blockIdx)|)"
        R"(\* ?[\w.>-]*(batch|head|page)_?stride|\bblockIdx\.\w ?\* ?[a-z_]\w* ?\* ?[a-z_]\w*)");
    static const RE2 narrow(
        R"((?i)\b(index_t|int|unsigned|u?int32_t|auto|long_index_t) \w*(offset|base)\w* ?=|ptr\w*\)? ?\+|\bp_\w+ ?\+|\w\[)");
    static const RE2 widened(R"((long_index_t|size_t|int64_t|ptrdiff_t|long) ?[>({)])");
    if (!RE2::PartialMatch(line.code, product) || !RE2::PartialMatch(line.statement, narrow) ||
        RE2::PartialMatch(line.statement, widened) || contains(line.code, "table") || !has_device_code(*line.file) ||
        has_wide_stride(line)) {
        return std::nullopt;
    }
    return remark_at(line, "offset-32bit",
                     "this offset is multiplied out before anything widens it, and 32 bits wrap at 2^31 elements",
                     "cast one factor to long_index_t, unless one has that type already");
}

std::optional<Remark> assumed_wave_size(const AddedLine& line) {
    static const RE2 literal(
        R"((?i)(threadIdx\.x|\btid|thread_?id\w*(\(\))?|local_1d_id\(\))\)? ?([%/] ?(64|32)|& ?(63|31|0x3f)|>> ?[56])\b|)"
        R"(\b\w*(warp|wave|wavefront)_?size\w* += (64|32) ?;)");
    // Code that names its GPU, or is built around matrix instructions, has one wave size.
    static const RE2 one_family(R"((?i)gfx|wave(front)?_?size|mfma|wmma|xdl)", RE2::Latin1);
    if (!RE2::PartialMatch(line.code, literal) || RE2::PartialMatch(line.conditions + line.file->path, one_family) ||
        contains(line.file->text, "__builtin_amdgcn_mfma")) {
        return std::nullopt;
    }
    return remark_at(line, "wave-size", "this assumes a wave size: it is 64 on CDNA and 32 on RDNA",
                     "use get_warp_size() or warpSize");
}

std::optional<Remark> unguarded_instruction(const AddedLine& line) {
    struct Family {
        RE2 builtin;
        std::string_view targets;
    };
    static const std::array<Family, 3> families{{
        {{R"(__builtin_amdgcn_((?:mfma_scale_|ds_read_tr|permlane(?:16|32)_swap|cvt_scalef32_|prng_|mfma_f32_(?:16x16x32|32x32x16)_b?f16|mfma_i32_(?:16x16x64|32x32x32)_i8)\w*))"},
         "gfx950"},
        {{R"(__builtin_amdgcn_((?:smfmac_|mfma_\w+_(?:[bf][fp]8|xf32)|mfma_i32_(?:16x16x32|32x32x16)_i8|cvt_(?:\w+_)?(?:fp8|bf8))\w*))"},
         "gfx942 and later"},
        {{R"(__builtin_amdgcn_((?:s?wmmac?_|permlanex16|s_barrier_(?:signal|wait))\w*))"}, "RDNA"},
    }};
    static const RE2 guard(R"((?i)gfx|__has_builtin|CK_\w*(USE|FAST|SUPPORT)|amdgcn_target|enable_if)", RE2::Latin1);
    for (const auto& [builtin, targets] : families) {
        if (std::string name;
            RE2::PartialMatch(line.code, builtin, &name) && !RE2::PartialMatch(line.conditions, guard)) {
            return remark_at(line, "unguarded-instruction",
                             fmt::format("{} exists only on {}, and no #if says so", name, targets),
                             "guard it, as with #if defined(__gfx950__), so that builds for other GPUs still compile");
        }
    }
    return std::nullopt;
}

std::optional<Remark> crossed_layers(const AddedLine& line) {
    struct Layer {
        std::string_view folder;
        RE2 forbidden;
    };
    static const std::array<Layer, 3> layers{
        {{"include/ck_tile/", {R"(^#\s*include\s*["<](ck)/)"}},
         {"include/ck/", {R"(^#\s*include\s*["<](ck_tile)/)"}},
         {"include/ck_tile/core/", {R"(^#\s*include\s*["<](ck_tile/(?:ops|host)))"}}}};
    for (const auto& [folder, forbidden] : layers) {
        if (std::string other; contains(line.file->path, folder) && RE2::PartialMatch(line.code, forbidden, &other)) {
            return remark_at(line, "layering",
                             fmt::format("{} now depends on {}, and is meant to stand without it", folder, other),
                             "use this layer's own equivalent, or move the code to the layer that needs it");
        }
    }
    return std::nullopt;
}

/// A barrier or a wait that is gone, and that no line added to the same file takes the place of.
void removed_synchronisation(const FileChange& file, Remarks& remarks) {
    struct Kind {
        std::string_view name;
        RE2 call;
    };
    static const std::array<Kind, 2> kinds{{
        {"barrier", {R"(__syncthreads|block_sync_lds\w*|\b(__builtin_amdgcn_)?s_(waitcnt_)?barrier\b)"}},
        {"wait", {R"(s_waitcnt|s_wait_\w+cnt|(buffer|async|lds)_(load|store)_fence|block_sync_lds|__threadfence)"}},
    }};
    for (const auto& kind : kinds) {
        const auto is_call = [&](const std::string& line) { return RE2::PartialMatch(code_of(line), kind.call); };
        std::ptrdiff_t lost = 0;
        for (const auto& hunk : file.hunks) {
            lost += std::ranges::count_if(hunk.removed, is_call) - std::ranges::count_if(hunk.added, is_call);
        }
        for (const auto& hunk : lost > 0 ? file.hunks : std::vector<Hunk>()) {
            // Where a whole function goes, its barriers go with it.
            constexpr std::size_t largest_edit = 25;
            const auto line = std::max(hunk.line, 1);
            const bool is_told = !remarks.empty() && std::ranges::any_of(remarks, [&](const Remark& remark) {
                return remark.file == file.path && remark.line == line;
            });
            if (!is_told && hunk.removed.size() <= hunk.added.size() + largest_edit &&
                std::ranges::count_if(hunk.removed, is_call) > std::ranges::count_if(hunk.added, is_call)) {
                remarks.push_back(
                    {"sync-removed", file.path, line, code_of(*std::ranges::find_if(hunk.removed, is_call)),
                     fmt::format("a {} was removed here", kind.name),
                     "run `ckit check` on a test of this kernel: a race shows on a GPU only now and then"});
            }
        }
    }
}

void missing_test(const std::vector<FileChange>& files, Remarks& remarks) {
    static const RE2 test(R"((^|/)(\w*tests?|\w*examples?|profiler)/|(^|/)test_|_test\.)");
    constexpr int fewest_lines = 10; // a smaller change is as a rule covered by the tests that there are
    if (std::ranges::any_of(files, [](const FileChange& file) { return RE2::PartialMatch(file.path, test); })) {
        return;
    }
    for (const auto& file : files) {
        std::ptrdiff_t lines = 0;
        for (const auto& hunk : file.hunks) {
            lines +=
                std::ranges::count_if(hunk.added, [](const std::string& line) { return code_of(line).size() > 1; });
        }
        if (lines >= fewest_lines && has_device_code(file)) {
            remarks.push_back(
                {"no-test", file.path, std::max(file.hunks[0].line, 1), "",
                 "kernel code changes, and no test or example does",
                 "add a case that fails without the change; `ckit test --affected --list` shows those that reach it"});
            return;
        }
    }
}

} // namespace

std::vector<Remark> apply_rules(const std::vector<FileChange>& files) {
    Remarks remarks;
    for (const auto& file : files) {
        removed_synchronisation(file, remarks);
        for (const auto& line : added_lines(file)) {
            for (const auto rule : {narrow_offset, assumed_wave_size, unguarded_instruction, crossed_layers}) {
                if (auto remark = rule(line)) {
                    remarks.push_back(std::move(*remark));
                }
            }
        }
    }
    missing_test(files, remarks);
    return remarks;
}

std::string to_text(const Remark& remark) {
    return fmt::format("{}:{}: {}\n{}  {}\n  try: {}\n", remark.file, remark.line, remark.kind,
                       remark.code.empty() ? "" : "  | " + remark.code + "\n", remark.message, remark.advice);
}

} // namespace ckit::review
