// Compiles a kernel once it has run for long enough to repay that. CKIT_SIM_COMPILE=always or never overrides it.
#pragma once

#include "sim/instruction.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <span>

namespace ckit::sim::compile {

class FusedCode;

/// All members may be called from any thread.
class HotKernel {
public:
    /// `code` starts at the kernel's entry, and must outlive this.
    HotKernel(std::span<const Instruction> code, gpu::Generation generation);
    ~HotKernel();

    /// Where a wave that no observer watches starts.
    const Instruction* entry() const { return entry_.load(std::memory_order_acquire); }

    /// Of one thread that ran such waves. It may be the one that compiles, while the others go on.
    void add_time(std::chrono::nanoseconds time);

private:
    std::span<const Instruction> code_;
    gpu::Generation generation_;
    std::atomic<const Instruction*> entry_;
    std::atomic<std::int64_t> nanoseconds_left_; ///< until the next step
    std::mutex mutex_;
    std::unique_ptr<FusedCode> fused_;
};

} // namespace ckit::sim::compile
