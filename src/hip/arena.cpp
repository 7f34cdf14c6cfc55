#include "hip/arena.hpp"

#include <algorithm>
#include <bit>

namespace ckit::hip {

// Sizes are powers of two, so that a freed block fits later requests. Pages that are not touched cost nothing.
std::uint64_t Arena::allocate(std::uint64_t bytes) {
    constexpr std::uint64_t page_bytes = 4096;
    if (bytes > end_) {
        return 0;
    }
    const std::uint64_t size = std::bit_ceil(std::max(bytes, page_bytes));
    const std::uint64_t alignment = std::min(size, slab_bytes);
    std::uint64_t address = (next_ + alignment - 1) / alignment * alignment;
    if (const auto reused = free_.extract(size)) {
        address = reused.mapped();
    } else if (address + size <= end_) {
        next_ = address + size;
    } else {
        return 0;
    }
    sizes_[address] = size;
    return address;
}

void Arena::release(std::uint64_t address) {
    if (const auto block = sizes_.extract(address)) {
        free_.emplace(block.mapped(), address);
    }
}

} // namespace ckit::hip
