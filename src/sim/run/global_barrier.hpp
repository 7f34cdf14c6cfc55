// The barrier of the global wave sync unit (GWS), at which one wave of each workgroup meets the others in a cooperative
// launch. The device library uses it for grid.sync() on gfx90a, and before ROCm 6 on every target.
#pragma once

#include <cstdint>
#include <mutex>

namespace ckit::sim {

/// All members may be called from any thread.
class GlobalBarrier {
public:
    /// Counts a wave in, and returns the round that it waits for, from 1.
    std::uint64_t arrive(std::uint64_t waves) {
        const std::lock_guard lock(mutex_);
        const std::uint64_t round = rounds_done_ + 1;
        if (++arrived_ >= waves) {
            arrived_ = 0;
            rounds_done_ = round;
        }
        return round;
    }

    bool is_done(std::uint64_t round) {
        const std::lock_guard lock(mutex_);
        return round <= rounds_done_;
    }

private:
    std::mutex mutex_;
    std::uint64_t arrived_ = 0;
    std::uint64_t rounds_done_ = 0;
};

} // namespace ckit::sim
