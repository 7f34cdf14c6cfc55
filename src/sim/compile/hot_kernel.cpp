#include "sim/compile/hot_kernel.hpp"

#include "sim/compile/fused_code.hpp"

#include <cstdlib>

namespace ckit::sim::compile {
namespace {

using namespace std::chrono_literals;

// Each is about three times what LLVM takes, as compiled code seldom saves more than a third.
constexpr std::chrono::nanoseconds time_to_start = 30ms;
constexpr std::chrono::nanoseconds time_for_an_instruction = 1ms;
constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

} // namespace

HotKernel::HotKernel(std::span<const Instruction> code, gpu::Generation generation)
    : code_(code), generation_(generation), entry_(code.data()), nanoseconds_left_(time_to_start.count()) {
    const char* const setting = std::getenv("CKIT_SIM_COMPILE");
    const std::string_view when = setting != nullptr ? setting : "";
    if (!use_avx2() || when == "never") {
        nanoseconds_left_ = never;
    } else if (when == "always") {
        add_time(24h);
    }
}

HotKernel::~HotKernel() = default;

void HotKernel::add_time(std::chrono::nanoseconds time) {
    nanoseconds_left_ -= time.count();
    if (nanoseconds_left_ > 0) {
        return;
    }
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock && !fused_) {
        fused_ = std::make_unique<FusedCode>(code_, generation_);
        nanoseconds_left_ += time_for_an_instruction.count() * static_cast<std::int64_t>(fused_->fused_instructions());
    }
    if (lock && nanoseconds_left_ <= 0) {
        nanoseconds_left_ = never;
        if (const Instruction* compiled = fused_->fused_instructions() != 0 ? fused_->compile() : nullptr) {
            entry_.store(compiled, std::memory_order_release);
        }
    }
}

} // namespace ckit::sim::compile
