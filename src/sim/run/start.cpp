#include "sim/run/start.hpp"

#include <algorithm>

namespace ckit::sim {
namespace {

std::uint32_t bits(std::uint32_t word, unsigned first, unsigned count = 1) {
    return (word >> first) & ((1U << count) - 1);
}

Mode initial_mode(std::uint32_t rsrc1) {
    return {bits(rsrc1, 12, 8) | bits(rsrc1, 21) << 8 | bits(rsrc1, 23) << 9 | bits(rsrc1, 26) << 23};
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

unsigned volume(const Extent& size) {
    return size[0] * size[1] * size[2];
}

} // namespace

WaveStart::WaveStart(const Dispatch& dispatch) : dispatch_(dispatch), scalar_(user_registers(dispatch)) {
    const codeobj::Kernel& kernel = *dispatch.launch.kernel;
    rsrc2_ = kernel.descriptor.compute_pgm_rsrc2;
    mode_ = initial_mode(kernel.descriptor.compute_pgm_rsrc1);

    // With preloaded arguments, the first 256 bytes are for firmware that cannot preload.
    entry_ = &dispatch.launch.program->at(kernel.entry + (preloaded_dwords(kernel.descriptor) != 0 ? 256 : 0));

    const unsigned registers = 8 * (bits(kernel.descriptor.compute_pgm_rsrc1, 0, 6) + 1);
    vgprs_ = std::min(registers, 4 * (bits(kernel.descriptor.compute_pgm_rsrc3, 0, 6) + 1));
    agprs_ = std::min(registers - vgprs_, vreg::count - vreg::first_agpr);

    for (unsigned wave = 0; wave * lane_count < volume(dispatch.launch.workgroup_size); ++wave) {
        whole_group_ids_.push_back(work_item_ids(wave, dispatch.launch.workgroup_size));
    }
}

Lanes WaveStart::work_item_ids(unsigned wave_number, const Extent& size) const {
    const unsigned last_axis = bits(rsrc2_, 11, 2);
    Lanes ids{};
    for (unsigned lane = 0, item = wave_number * lane_count; lane < lane_count && item < volume(size); ++lane, ++item) {
        const unsigned y = last_axis >= 1 ? item / size[0] % size[1] : 0;
        const unsigned z = last_axis >= 2 ? item / (size[0] * size[1]) : 0;
        ids[lane] = item % size[0] | y << 10 | z << 20;
    }
    return ids;
}

void WaveStart::apply(Wave& wave, const Extent& size) const {
    wave.next = entry_;
    wave.state = Wave::State::running;
    wave.mode = mode_;
    wave.arch = dispatch_.arch;
    wave.scalar = scalar_;
    wave.last_poll = {};

    unsigned next = bits(rsrc2_, 1, 5);
    for (unsigned axis = 0; axis < 3; ++axis) {
        if (bits(rsrc2_, 7 + axis) != 0) {
            wave.scalar[next++] = wave.group->id[axis];
        }
    }
    if (bits(rsrc2_, 10) != 0) {
        wave.scalar[next] = (wave.number == 0 ? 1U << 31 : 0) | wave.number << 6 | wave.group->waves.size();
    }
    const unsigned items = volume(size) - wave.number * lane_count;
    wave.set_pair(sreg::exec, items >= lane_count ? all_lanes : (LaneMask{1} << items) - 1);

    // Hardware leaves the last wave's values. Zeros make a run the same on any number of threads.
    for (const std::span<Lanes> storage : {vgprs(wave).subspan(1), agprs(wave), wave.scratch}) {
        std::ranges::fill(std::as_writable_bytes(storage), std::byte{});
    }
    wave.vector[0] =
        size == dispatch_.launch.workgroup_size ? whole_group_ids_[wave.number] : work_item_ids(wave.number, size);
}

} // namespace ckit::sim
