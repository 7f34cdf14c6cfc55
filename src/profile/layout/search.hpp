// Searches for LDS layouts with fewer bank conflicts, by replaying the addresses that a kernel's waves used.
#pragma once

#include "gpu/lds.hpp"
#include "profile/profile.hpp"

namespace ckit::profile {

/// One LDS instruction, and the addresses that it was given.
struct LdsSite {
    Location location;
    std::string instruction;
    gpu::LdsRule rule;
    std::vector<report::LdsPattern> patterns;
    double conflicts = 0;                   ///< of all its accesses, of which the patterns may be a sample
    std::optional<gpu::LdsRule> dword_rule; ///< for its parts, were it split
};

struct FoundLayout : LayoutAdvice {
    std::uint64_t conflicts_if_split = 0; ///< with each vector accessed dword by dword
};

/// The best layout for each tile that has conflicts and can have fewer, the largest gain first. A tile is a range of
/// LDS in which instructions overlap, so its reads and writes are judged together. `spare_bytes` is what the workgroup
/// may take beyond what it has.
std::vector<FoundLayout> search_layouts(const std::vector<LdsSite>& sites, unsigned spare_bytes);

/// The worst access of the instruction with the most conflicts. Nothing where there are none.
std::optional<BankMap> worst_access(const std::vector<LdsSite>& sites);

} // namespace ckit::profile
