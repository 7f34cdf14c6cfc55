#pragma once

#include "sim/simd.hpp"
#include "sim/wave.hpp"

namespace ckit::sim {

/// A buffer resource, as an instruction uses it.
struct Buffer {
    CKIT_INLINE Buffer(const Wave& wave, const Instruction& instruction)
        : words(&wave.scalar[instruction.sources[source::base].value]),
          base(words[0] | std::uint64_t{words[1] & 0xffff} << 32), records(words[2]),
          scalar_offset(wave.read32(instruction.sources[source::offset])), has_offsets(instruction.field(12, 1) != 0),
          has_indices(instruction.field(13, 1) != 0) {}

    bool swizzled() const { return words[1] >> 31 != 0; }
    bool adds_lane_number() const { return (words[3] >> 23 & 1) != 0; }
    std::uint32_t stride() const {
        return (words[1] >> 16 & 0x3fff) | (adds_lane_number() ? (words[3] >> 15 & 15) << 14 : 0);
    }

    /// Otherwise it is raw: an address is the sum of the base and the offsets, and `records` counts bytes.
    bool is_structured() const { return swizzled() || adds_lane_number() || (has_indices && stride() != 0); }

    const std::uint32_t* words;
    std::uint64_t base;
    std::uint32_t records;
    std::uint32_t scalar_offset;
    bool has_offsets;
    bool has_indices;
};

} // namespace ckit::sim
