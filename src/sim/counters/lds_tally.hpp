// The LDS accesses of one instruction. Every workgroup tends to use the same few sets of addresses, so each set is
// kept once with a count, and the bank rule is applied to it only at the end.
#pragma once

#include "gpu/lds.hpp"
#include "sim/observer.hpp"

#include <unordered_map>

namespace ckit::report {
struct LdsPattern;
}

namespace ckit::sim {

using LdsPatterns = std::vector<report::LdsPattern>;

struct LdsCounts {
    std::uint64_t accesses = 0;
    std::uint64_t conflicts = 0;
    std::uint64_t unaligned_stall = 0;
    std::uint64_t cycles = 0;
    std::uint64_t misaligned = 0;
};

class LdsTally {
public:
    /// Further sets of addresses are counted but not kept.
    static constexpr std::size_t most_patterns = 256;

    explicit LdsTally(const gpu::LdsRule& rule) : rule_(rule) {}

    void count(const Access& access);
    void add(const LdsTally& other);

    LdsCounts counts() const;

    /// Sorted, so that equal dispatches give equal lists.
    LdsPatterns patterns() const;

private:
    struct Key {
        std::array<std::uint32_t, lane_count> addresses;
        LaneMask active;

        bool operator==(const Key&) const = default;
    };
    struct Hash {
        std::size_t operator()(const Key& key) const;
    };

    void add(const Key& key, std::uint64_t times);
    void add_cost(LdsCounts& counts, const Key& key, std::uint64_t times) const;

    gpu::LdsRule rule_;
    std::unordered_map<Key, std::uint64_t, Hash> kept_;
    LdsCounts not_kept_;
};

} // namespace ckit::sim
