#include "sim/run/start.hpp"

#include "gpu/arch.hpp"

#include <algorithm>

namespace ckit::sim {
namespace {

std::uint32_t bits(std::uint32_t word, unsigned first, unsigned count = 1) {
    return (word >> first) & ((1U << count) - 1);
}

/// gfx12 always clamps as DX10_CLAMP did, and has no IEEE mode.
Mode initial_mode(std::uint32_t rsrc1, gpu::Generation generation) {
    const std::uint32_t clamp_and_ieee =
        generation == gpu::Generation::gfx12 ? 1 : bits(rsrc1, 21) | bits(rsrc1, 23) << 1;
    return {bits(rsrc1, 12, 8) | clamp_and_ieee << 8 | bits(rsrc1, 26) << 23};
}

unsigned preloaded_dwords(const codeobj::KernelDescriptor& descriptor) {
    return bits(descriptor.kernarg_preload, 0, 7);
}

std::array<std::uint32_t, sreg::count> user_registers(const Dispatch& dispatch) {
    const codeobj::KernelDescriptor& descriptor = dispatch.launch.kernel->descriptor;
    const auto pair = [](std::uint64_t value) {
        return std::vector{static_cast<std::uint32_t>(value), static_cast<std::uint32_t>(value >> 32)};
    };
    const std::vector<std::uint32_t> by_property[] = {
        {0, scratch_descriptor_word, ~0U, 1U << 23}, // gfx90a reaches scratch through a buffer
        pair(dispatch.packet_address()),
        pair(dispatch.queue_address()),
        pair(dispatch.arguments_address()),
        pair(dispatch.number),
        pair(0), // for FLAT_SCRATCH: each wave has its own scratch, from 0
        {dispatch.scratch_bytes},
    };

    std::array<std::uint32_t, sreg::count> scalar{};
    std::uint32_t* next = scalar.data();
    for (unsigned property = 0; property < std::size(by_property); ++property) {
        if (bits(descriptor.kernel_code_properties, property) != 0) {
            next = std::ranges::copy(by_property[property], next).out;
        }
    }
    const auto arguments = dispatch.launch.arguments;
    const auto preloaded =
        arguments.subspan(std::min<std::size_t>(4 * bits(descriptor.kernarg_preload, 7, 9), arguments.size()));
    const std::size_t count = std::min<std::size_t>(4 * std::min(preloaded_dwords(descriptor), 32U), preloaded.size());
    std::copy_n(preloaded.begin(), count, reinterpret_cast<std::uint8_t*>(next));
    return scalar;
}

template <unsigned lanes>
void clear(std::span<Lanes> registers) {
    if constexpr (lanes == lane_count) {
        std::ranges::fill(std::as_writable_bytes(registers), std::byte{});
    } else {
        for (Lanes& each : registers) {
            std::fill_n(each.begin(), lanes, 0);
        }
    }
}

unsigned volume(const Extent& size) {
    return size[0] * size[1] * size[2];
}

} // namespace

WaveStart::WaveStart(const Dispatch& dispatch)
    : dispatch_(dispatch), target_(gpu::target(dispatch.arch)),
      wave_size_(dispatch.launch.kernel->descriptor.wave_size()), scalar_(user_registers(dispatch)) {
    const codeobj::Kernel& kernel = *dispatch.launch.kernel;
    rsrc2_ = kernel.descriptor.compute_pgm_rsrc2;
    mode_ = initial_mode(kernel.descriptor.compute_pgm_rsrc1, target_.generation);

    // With preloaded arguments, the first 256 bytes are for firmware that cannot preload.
    entry_ = &dispatch.launch.program->at(kernel.entry + (preloaded_dwords(kernel.descriptor) != 0 ? 256 : 0));
    hot_kernel_ = &dispatch.launch.program->hot_kernel(entry_->address);

    const bool shares_file = target_.agprs == gpu::Agprs::shared_file;
    const unsigned granule = shares_file || wave_size_ == 32 ? 8 : 4;
    const unsigned registers = granule * (bits(kernel.descriptor.compute_pgm_rsrc1, 0, 6) + 1);
    vgprs_ =
        std::min(registers, shares_file ? 4 * (bits(kernel.descriptor.compute_pgm_rsrc3, 0, 6) + 1) : vreg::first_agpr);
    agprs_ = shares_file                             ? std::min(registers - vgprs_, vreg::count - vreg::first_agpr)
             : target_.agprs == gpu::Agprs::own_file ? vgprs_
                                                     : 0;

    for (unsigned wave = 0; wave * wave_size_ < volume(dispatch.launch.workgroup_size); ++wave) {
        whole_group_ids_.push_back(work_item_ids(wave, dispatch.launch.workgroup_size));
    }
}

Lanes WaveStart::work_item_ids(unsigned wave_number, const Extent& size) const {
    const unsigned last_axis = bits(rsrc2_, 11, 2);
    Lanes ids{};
    for (unsigned lane = 0, item = wave_number * wave_size_; lane < wave_size_ && item < volume(size); ++lane, ++item) {
        const unsigned y = last_axis >= 1 ? item / size[0] % size[1] : 0;
        const unsigned z = last_axis >= 2 ? item / (size[0] * size[1]) : 0;
        ids[lane] = item % size[0] | y << 10 | z << 20;
    }
    return ids;
}

void WaveStart::set_system_registers(Wave& wave) const {
    const std::array<unsigned, 3>& id = wave.group->id;
    if (target_.generation == gpu::Generation::gfx12) {
        wave.scalar[sreg::ttmp0 + 7] = id[1] | id[2] << 16;
        wave.scalar[sreg::ttmp0 + 8] = wave.number << 25 | bits(rsrc2_, 8) << 30;
        wave.scalar[sreg::ttmp0 + 9] = id[0];
        return;
    }
    unsigned next = bits(rsrc2_, 1, 5);
    for (unsigned axis = 0; axis < 3; ++axis) {
        if (bits(rsrc2_, 7 + axis) != 0) {
            wave.scalar[next++] = id[axis];
        }
    }
    if (bits(rsrc2_, 10) != 0) {
        const unsigned number = wave.number << (target_.is_cdna() ? 6 : 20);
        wave.scalar[next] = (wave.number == 0 ? 1U << 31 : 0) | number | wave.group->waves.size();
    }
}

void WaveStart::apply(Wave& wave, const Extent& size) const {
    wave.next = entry_;
    wave.state = Wave::State::running;
    wave.mode = mode_;
    wave.arch = dispatch_.arch;
    wave.generation = target_.generation;
    wave.size = wave_size_;
    wave.lanes = first_lanes(wave_size_);
    wave.signalled = false;
    wave.scalar = scalar_;
    wave.last_poll = {};
    set_system_registers(wave);
    wave.set_pair(sreg::exec, first_lanes(volume(size) - wave.number * wave_size_) & wave.lanes);

    // Hardware leaves the last wave's values. Zeros make a run the same on any number of threads.
    for (const std::span<Lanes> storage : {vgprs(wave).subspan(1), agprs(wave), wave.scratch}) {
        wave.is_wide() ? clear<lane_count>(storage) : clear<32>(storage);
    }
    if (size == dispatch_.launch.workgroup_size) {
        merge(wave.vector[0], whole_group_ids_[wave.number], wave.lanes);
    } else {
        wave.vector[0] = work_item_ids(wave.number, size);
    }
    if (target_.arch == gpu::Arch::gfx908) { // it has a register for each axis
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            wave.vector[2][lane] = bits(wave.vector[0][lane], 20, 10);
            wave.vector[1][lane] = bits(wave.vector[0][lane], 10, 10);
            wave.vector[0][lane] = bits(wave.vector[0][lane], 0, 10);
        }
    }
}

} // namespace ckit::sim
