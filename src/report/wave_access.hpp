// What Task::events of the debugger leaves in its `data_file`: a list of these, in the order of execution.
#pragma once

#include <array>
#include <cstdint>

namespace ckit::report::debug {

/// Where the lanes of one executed instruction load or store, in LDS or in one buffer.
struct WaveAccess {
    static constexpr std::uint32_t inactive = ~0U;
    static constexpr std::uint32_t out_of_range = ~1U;

    std::uint64_t position = 0;
    std::uint32_t site = 0;
    std::uint32_t wave = 0;
    std::uint32_t buffer = 0; ///< 0 is LDS
    std::uint32_t bytes = 0;  ///< of each lane
    bool is_store = false;
    bool has_descriptor = false;
    std::uint32_t base = 0; ///< the descriptor's first byte in the buffer
    std::uint32_t size = 0; ///< the descriptor's
    std::array<std::uint32_t, 64> places{};
};

} // namespace ckit::report::debug
