#include "review/losses.hpp"

#include "review/lines.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace ckit::review {
namespace {

/// Where a whole function goes, its barriers and its types go with it.
constexpr std::size_t largest_edit = 25;

constexpr const char* barrier =
    R"(__syncthreads|block_sync_lds\w*|\b(__builtin_amdgcn_)?s_(waitcnt_)?barrier\b|\b(start|end|grid|block|workgroup)_(sync|barrier) ?[<(])";
constexpr const char* run_check = "run `ckit check` on a test of this kernel: a race shows on a GPU only now and then";
constexpr const char* keep_wide = "keep long_index_t, unless a check bounds the tensor's size";

struct Safeguard {
    std::string_view kind;
    RE2 code;
    RE2 replacement; ///< what the added lines of the hunk must hold; empty for anything, or nothing
    std::string_view message;
    std::string_view advice;
};

const std::array<Safeguard, 5>& safeguards() {
    static const std::array<Safeguard, 5> table{{
        {"sync-removed", {barrier}, {""}, "a barrier was removed here", run_check},
        {"sync-removed",
         {R"(s_waitcnt|s_wait_\w+cnt|\bs_nop\b|(buffer|async|lds)_(load|store)_fence|block_sync_lds|__threadfence)"},
         {""},
         "a wait was removed here",
         run_check},
        {"offset-32bit",
         {R"((long_index_t|int64_t|size_t)(>\([\w.]+\)|\) ?[\w.]+) \*)"},
         {R"((?i)(offset|stride).*[\w)] \* \w|[\w)] \* .*(offset|stride)|CalculateOffset)"},
         "a factor is no longer widened, and 32 bits wrap at 2^31 elements",
         keep_wide},
        {"offset-32bit",
         {R"(\b(long_index_t|int64_t) +\w*(?i:offset|stride))"},
         {R"(\b(index_t|int|int32_t) +\w*(?i:offset|stride))"},
         "this was 64 bits wide, and 32 bits wrap at 2^31 elements",
         keep_wide},
        {"wave-size",
         {R"(get_warp_size\w*\(|\bwarpSize\b|\bWARP_SIZE\b)"},
         {R"([=/%*] ?(64|32)\b)"},
         "a number takes the place of the wave size: it is 64 on CDNA and 32 on RDNA",
         "use get_warp_size() or warpSize"},
    }};
    return table;
}

Strings code_with(const Strings& lines, const RE2& pattern) {
    Strings found;
    for (const std::string& line : lines) {
        if (std::string code = code_of(line); RE2::PartialMatch(code, pattern)) {
            found.push_back(std::move(code));
        }
    }
    return found;
}

std::ptrdiff_t count_lost(const Hunk& hunk, const RE2& pattern) {
    return std::ssize(code_with(hunk.removed, pattern)) - std::ssize(code_with(hunk.added, pattern));
}

/// What only moves within its file is not lost.
bool is_lost(const FileChange& file, const RE2& pattern) {
    std::ptrdiff_t lost = 0;
    for (const Hunk& hunk : file.hunks) {
        lost += count_lost(hunk, pattern);
    }
    return lost > 0;
}

/// A hunk that does nothing to a barrier but put it under an `if`.
bool makes_barrier_conditional(const Hunk& hunk) {
    static const RE2 call(barrier);
    static const RE2 condition(R"(^if\b)");
    constexpr std::size_t with_braces = 4;
    return hunk.removed.size() == 1 && hunk.added.size() <= with_braces && !code_with(hunk.removed, call).empty() &&
           !code_with(hunk.added, call).empty() && count_lost(hunk, condition) < 0;
}

} // namespace

std::vector<Remark> find_losses(const FileChange& file) {
    std::vector<Remark> remarks;
    for (const Safeguard& safeguard : safeguards()) {
        if (!is_lost(file, safeguard.code)) {
            continue;
        }
        for (const Hunk& hunk : file.hunks) {
            const bool is_replaced =
                safeguard.replacement.pattern().empty() || !code_with(hunk.added, safeguard.replacement).empty();
            if (is_replaced && hunk.removed.size() <= hunk.added.size() + largest_edit &&
                count_lost(hunk, safeguard.code) > 0) {
                remarks.push_back({std::string(safeguard.kind), file.path, std::max(hunk.line, 1),
                                   cut_middle(code_with(hunk.removed, safeguard.code).front(), 160),
                                   std::string(safeguard.message), std::string(safeguard.advice)});
            }
        }
    }
    for (const Hunk& hunk : file.hunks) {
        if (makes_barrier_conditional(hunk)) {
            remarks.push_back({"sync-removed", file.path, hunk.line, code_of(hunk.added.front()),
                               "this barrier is now passed only under a condition", run_check});
        }
    }
    return remarks;
}

} // namespace ckit::review
