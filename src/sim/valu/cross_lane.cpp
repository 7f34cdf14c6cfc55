// Instructions that move data between lanes, or between a lane and a scalar register.
#include "sim/valu/lanes.hpp"

namespace ckit::sim::valu {
namespace {

/// Lane 0 if none is active.
void readfirstlane(Wave& wave, const Instruction& instruction) {
    const unsigned lane = std::countr_zero(wave.exec()) % lane_count;
    wave.scalar[instruction.result.value] = lane_dword(wave, instruction.sources[0], 0, lane);
}

/// This and v_writelane ignore EXEC.
void readlane(Wave& wave, const Instruction& instruction) {
    const unsigned lane = wave.read32(instruction.sources[1]) % lane_count;
    wave.scalar[instruction.result.value] = lane_dword(wave, instruction.sources[0], 0, lane);
}

void writelane(Wave& wave, const Instruction& instruction) {
    const unsigned lane = wave.read32(instruction.sources[1]) % lane_count;
    wave.vector[instruction.result.value][lane] = wave.read32(instruction.sources[0]);
}

CKIT_INLINE void swap(Wave& wave, const Instruction& instruction) {
    Lanes& first = wave.vector[instruction.result.value];
    Lanes& second = wave.vector[instruction.sources[0].value];
    const Lanes old_first = first;
    const Lanes old_second = second;
    merge(first, old_second, wave.exec());
    merge(second, old_first, wave.exec());
}

/// Swaps the odd groups of `size` lanes of the first register with the even groups of the second.
template <unsigned size>
CKIT_INLINE void permlane_swap(Wave& wave, const Instruction& instruction) {
    constexpr LaneMask even_groups = all_lanes / ((LaneMask{1} << size) + 1);
    Lanes& first = wave.vector[instruction.result.value];
    Lanes& second = wave.vector[instruction.sources[0].value];
    Lanes crossed;
    for (unsigned group = 0; group < lane_count; group += 2 * size) {
        std::copy_n(&first[group + size], size, &crossed[group]);
        std::copy_n(&second[group], size, &crossed[group + size]);
    }
    merge(first, crossed, wave.exec() & ~even_groups);
    merge(second, crossed, wave.exec() & even_groups);
}

void nothing(Wave& /*wave*/, const Instruction& /*instruction*/) {}

} // namespace

void add_cross_lane(InstructionSet& set) {
    constexpr Effects swaps = reads_result | writes_source;
    set.add("v_readfirstlane_b32", {.execute = readfirstlane, .effects = crosses_lanes});
    set.add("v_readlane_b32", {.execute = readlane, .effects = crosses_lanes});
    set.add("v_writelane_b32", {.execute = writelane, .effects = crosses_lanes | reads_result});
    set.add("v_swap_b32", {.execute = simd<swap>(), .effects = swaps});
    set.add("v_permlane16_swap_b32", {.execute = simd<permlane_swap<16>>(), .effects = swaps | crosses_lanes});
    set.add("v_permlane32_swap_b32", {.execute = simd<permlane_swap<32>>(), .effects = swaps | crosses_lanes});
    set.add("v_nop", {.execute = nothing, .results = 0});
    set.add("v_clrexcp", {.execute = nothing, .results = 0}); // no exception flag is ever set
}

} // namespace ckit::sim::valu
