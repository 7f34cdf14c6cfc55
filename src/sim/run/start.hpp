// The registers that a wave starts with, as its kernel's descriptor asks for them. The rules are those of "Initial
// Kernel Execution State" in LLVM's guide to its AMDGPU back end.
#pragma once

#include "sim/compile/hot_kernel.hpp"
#include "sim/dispatch.hpp"
#include "sim/wave.hpp"

namespace ckit::gpu {
struct Target;
}

namespace ckit::sim {

/// What all waves of a dispatch have in common, worked out once.
class WaveStart {
public:
    explicit WaveStart(const Dispatch& dispatch);

    /// Makes `wave`, whose group, number and storage are set, ready to run. `size` is that of its workgroup.
    void apply(Wave& wave, const Extent& size) const;

    /// The registers that the kernel says it uses.
    std::span<Lanes> vgprs(const Wave& wave) const { return {wave.vector, vgprs_}; }
    std::span<Lanes> agprs(const Wave& wave) const { return {wave.vector + vreg::first_agpr, agprs_}; }

    compile::HotKernel& hot_kernel() const { return *hot_kernel_; }

private:
    Lanes work_item_ids(unsigned wave_number, const Extent& size) const;
    void set_system_registers(Wave& wave) const;

    const Dispatch& dispatch_;
    const gpu::Target& target_;
    unsigned wave_size_;
    std::uint32_t rsrc2_;
    const Instruction* entry_;
    compile::HotKernel* hot_kernel_;
    Mode mode_;
    std::array<std::uint32_t, sreg::count> scalar_;
    unsigned vgprs_;
    unsigned agprs_;
    std::vector<Lanes> whole_group_ids_;
};

} // namespace ckit::sim
