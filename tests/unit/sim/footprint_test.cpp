#include "sim/streams/footprint.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace ckit::sim {
namespace {

/// A set, and the same bytes a bit each.
struct Twins {
    explicit Twins(std::mt19937& random) {
        const unsigned unit = 1U << random() % 11; // ranges of a coarse grid often adjoin
        for (unsigned count = random() % 4; count > 0; --count) {
            const unsigned offset = random() % 4 * unit;
            const unsigned size = std::min<unsigned>((1 + random() % 2) * unit, page_bytes - offset);
            bytes.add(offset, size, 4 + random() % 2);
            for (unsigned at = offset; at < offset + size; ++at) {
                bits.set(at);
            }
        }
    }

    PageBytes bytes = PageBytes::none();
    std::bitset<page_bytes> bits;
};

TEST(PageBytes, AgreeWithABitForEachByte) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the cases are meant to repeat
    for (unsigned round = 0; round < 500; ++round) {
        Twins own(random);
        const Twins other(random);
        std::optional<unsigned> common;
        for (unsigned at = page_bytes; at-- > 0;) {
            common = own.bits[at] && other.bits[at] ? at : common;
        }
        ASSERT_EQ(own.bytes.first_in_common(other.bytes), common);
        ASSERT_EQ(own.bytes.has_all(0, page_bytes), own.bits.all());
        ASSERT_TRUE(!common || own.bytes.instruction_at(*common) >= 4);

        const auto left = own.bits & ~other.bits;
        ASSERT_EQ(own.bytes.subtract(other.bytes), left.none());
        for (unsigned at = 0; at < page_bytes && !own.bits.all(); ++at) {
            ASSERT_EQ(own.bytes.has(at), left[at]);
        }
    }
}

} // namespace
} // namespace ckit::sim
