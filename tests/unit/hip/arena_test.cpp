#include "hip/arena.hpp"

#include <gtest/gtest.h>

namespace ckit::hip {
namespace {

TEST(Arena, AlignsSlabsRunsOutAndReusesFreedBlocks) {
    Arena arena(0x1000, 2 * Arena::slab_bytes);
    EXPECT_EQ(arena.allocate(100), 0x1000U);
    EXPECT_EQ(arena.allocate(Arena::slab_bytes), Arena::slab_bytes);
    EXPECT_EQ(arena.allocate(Arena::slab_bytes), 0U);
    EXPECT_EQ(arena.allocate(~0ULL), 0U);
    arena.release(Arena::slab_bytes);
    arena.release(Arena::slab_bytes);
    EXPECT_EQ(arena.allocate(Arena::slab_bytes - 1), Arena::slab_bytes);
    EXPECT_EQ(arena.allocate(Arena::slab_bytes), 0U);
}

} // namespace
} // namespace ckit::hip
