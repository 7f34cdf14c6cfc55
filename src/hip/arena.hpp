// The memory behind a kernel's malloc. A running kernel sees only the allocations that there were at its launch, so
// blocks are cut from one that was made before.
#pragma once

#include <cstdint>
#include <map>

namespace ckit::hip {

class Arena {
public:
    /// The device library asks for slabs of this size, and finds an address's slab by rounding down.
    static constexpr std::uint64_t slab_bytes = 2 << 20;

    Arena(std::uint64_t start, std::uint64_t bytes) : next_(start), end_(start + bytes) {}

    /// 0 where there is no room.
    std::uint64_t allocate(std::uint64_t bytes);
    void release(std::uint64_t address);

private:
    std::uint64_t next_;
    std::uint64_t end_;
    std::map<std::uint64_t, std::uint64_t> sizes_;     ///< of the live blocks, by address
    std::multimap<std::uint64_t, std::uint64_t> free_; ///< addresses, by size
};

} // namespace ckit::hip
