// The ds_* instructions: LDS, and the exchanges between lanes that use its crossbar.
#include "sim/access/atomics.hpp"
#include "sim/access/shortcut.hpp"
#include "sim/instruction_set.hpp"

#include <algorithm>

namespace ckit::sim {
namespace {

const Lanes& address_of(const Wave& wave, const Instruction& instruction) {
    return wave.vector[instruction.sources[source::address].value];
}

const Lanes& data_of(const Wave& wave, const Instruction& instruction) {
    return wave.vector[instruction.sources[source::data].value];
}

CKIT_INLINE void access_one(Wave& wave, const Instruction& instruction) {
    if (is_put_off(wave, instruction)) {
        return;
    }
    request_of(wave, instruction, Space::lds).near(instruction.immediate, address_of(wave, instruction));
}

/// Two accesses, whose offsets count elements or, with a stride of 64, rows of 64 elements.
template <unsigned stride>
CKIT_INLINE void access_two(Wave& wave, const Instruction& instruction) {
    if (is_put_off(wave, instruction)) {
        return;
    }
    Request request = request_of(wave, instruction, Space::lds);
    const unsigned registers = request.transfer->registers();
    const unsigned step = stride * request.transfer->bytes;
    const Lanes addresses = address_of(wave, instruction); // the first access may overwrite them

    request.named.count = registers;
    request.near(step * instruction.field(0, 8), addresses);
    if (request.result != nullptr) {
        request.result += registers;
    }
    if (request.transfer->kind == AccessKind::load) {
        request.named.value += registers;
    } else {
        request.first = request.second;
        request.named = instruction.sources[source::data2];
    }
    request.near(step * instruction.field(8, 8), addresses);
}

std::uint32_t address_in_m0(const Wave& wave, const Instruction& instruction) {
    return (wave.scalar[sreg::m0] & 0x3ffff) + instruction.immediate;
}

void access_by_lane_number(Wave& wave, const Instruction& instruction) {
    request_of(wave, instruction, Space::lds).near(0, ramp(address_in_m0(wave, instruction), 4));
}

/// Adds or takes the number of active lanes, and gives them all the old value.
template <int sign>
void count_lanes(Wave& wave, const Instruction& instruction) {
    Request request = request_of(wave, instruction, Space::lds);
    const LaneMask active = request.lanes;
    const Lanes amount = ramp(sign * std::popcount(active), 0);
    Lanes old{};
    request.lanes = active & (0 - active);
    request.named = {};
    request.first = &amount;
    request.result = &old;
    request.near(0, ramp(address_in_m0(wave, instruction), 0));
    merge(wave.vector[instruction.result.value], ramp(old[std::countr_zero(active) % lane_count], 0), active);
}

/// What the lanes have read, as one stream of elements. Those of less than a byte are widened to one.
template <unsigned bits, typename Element, std::size_t count>
CKIT_INLINE void line_up(const Lanes* read, std::array<Element, count>& elements) {
    constexpr unsigned registers = count * bits / (32 * lane_count);
    std::uint32_t stream[registers * lane_count + 1];
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        for (unsigned at = 0; at < registers; ++at) {
            stream[registers * lane + at] = read[at][lane];
        }
    }
    if constexpr (bits >= 8) {
        std::memcpy(elements.data(), stream, sizeof elements);
    } else {
        stream[registers * lane_count] = 0;
        for (unsigned at = 0; at < count; ++at) {
            const std::uint32_t* const first = &stream[at * bits / 32];
            elements[at] = (first[0] | std::uint64_t{first[1]} << 32) >> (at * bits % 32) & ((1U << bits) - 1);
        }
    }
}

/// The elements that 16 lanes read, in order, are dealt out to those lanes in turn. The source is FlyDSL's layouts.
template <unsigned bits>
CKIT_INLINE void read_transposed(Wave& wave, const Instruction& instruction) {
    constexpr unsigned registers = bits == 6 ? 3 : 2;
    constexpr unsigned per_lane = 32 * registers / bits;
    wave.gave_way = false;
    Lanes read[registers] = {};
    Request request = request_of(wave, instruction, Space::lds);
    request.result = read;
    request.near(instruction.immediate, address_of(wave, instruction));
    std::array<std::conditional_t<bits == 16, std::uint16_t, std::uint8_t>, per_lane * lane_count> elements;
    line_up<bits>(read, elements);

    for (unsigned at = 0; at < registers; ++at) {
        Lanes dealt{};
        for (unsigned item = 32 * at / bits; item * bits < 32 * (at + 1); ++item) {
            const int shift = static_cast<int>(item * bits - 32 * at);
            for (unsigned first = 0; first < lane_count; first += 16) {
                for (unsigned lane = 0; lane < 16; ++lane) {
                    const std::uint32_t element = elements[first * per_lane + 16 * item + lane];
                    dealt[first + lane] |= element << std::max(shift, 0) >> std::max(-shift, 0);
                }
            }
        }
        merge(wave.vector[instruction.result.value + at], dealt, wave.exec());
    }
}

/// Each lane takes the data of lane `from`, or 0 if that lane is not active.
CKIT_INLINE void pull(Wave& wave, const Instruction& instruction, const Lanes& data, const Lanes& from) {
    Lanes masked;
    if (wave.exec() != all_lanes) {
        masked = {};
        merge(masked, data, wave.exec());
    }
    const Lanes& offered = wave.exec() == all_lanes ? data : masked;
    Lanes taken;
#pragma GCC unroll 16
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        taken[lane] = offered[from[lane]];
    }
    merge(wave.vector[instruction.result.value], taken, wave.exec());
}

CKIT_INLINE void permute_backward(Wave& wave, const Instruction& instruction) {
    Lanes from = plus(address_of(wave, instruction), instruction.immediate);
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        from[lane] = from[lane] / 4 % lane_count;
    }
    pull(wave, instruction, data_of(wave, instruction), from);
}

void permute_forward(Wave& wave, const Instruction& instruction) {
    const Lanes to = plus(address_of(wave, instruction), instruction.immediate);
    const Lanes& data = data_of(wave, instruction);
    Lanes received{};
    for_each_lane(wave.exec(), [&](unsigned lane) { received[to[lane] / 4 % lane_count] = data[lane]; });
    merge(wave.vector[instruction.result.value], received, wave.exec());
}

CKIT_INLINE void swizzle(Wave& wave, const Instruction& instruction) {
    pull(wave, instruction, data_of(wave, instruction), *static_cast<const Lanes*>(instruction.detail));
}

/// The lane, among its 32, that `lane` reads. The pattern's top bits choose one of four modes.
unsigned swizzled(unsigned pattern, unsigned lane) {
    const unsigned low = pattern & 31;
    if (pattern >= 0xe000) { // for FFTs
        unsigned reversed = 0;
        for (unsigned bit = 0; bit < 5; ++bit) {
            reversed |= (lane >> bit & 1) << (4 - bit);
        }
        return reversed >> std::popcount(low) | (lane & low);
    }
    if (pattern >= 0xc000) { // a rotation of the lane's bits outside the mask
        const unsigned amount = pattern >> 5 & 31;
        return (lane & low) | (((pattern >> 10 & 1) != 0 ? lane - amount : lane + amount) & ~low & 31);
    }
    if (pattern >= 0x8000) {
        return (lane & ~3U) | (pattern >> 2 * (lane % 4) & 3);
    }
    return ((lane & low) | (pattern >> 5 & 31)) ^ (pattern >> 10 & 31);
}

// The assembler's order is already address, data, data2.
void bind_lds(Instruction& instruction, Binding& /*binding*/) {
    instruction.immediate = instruction.field(0, 16);
    if (instruction.field(16, 1) != 0) { // GDS
        instruction.execute = nullptr;
    }
}

void bind_one_address(Instruction& instruction, Binding& binding) {
    bind_lds(instruction, binding);
    add_shortcut(instruction);
}

void bind_without_address(Instruction& instruction, Binding& binding) {
    bind_lds(instruction, binding);
    std::swap(instruction.sources[source::address], instruction.sources[source::data]);
}

void bind_swizzle(Instruction& instruction, Binding& binding) {
    bind_without_address(instruction, binding);
    auto from = std::make_shared<Lanes>();
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        (*from)[lane] = (lane & 32) | swizzled(instruction.immediate, lane % 32);
    }
    instruction.detail = from.get();
    binding.description.detail_owner = std::move(from);
}

class Adder {
public:
    explicit Adder(InstructionSet& set) : set_(set) {}

    void plain(const std::string& name, const Transfer& transfer, Handler execute = simd<access_one>(),
               Effects more = 0) {
        add(name, transfer, execute, transfer.kind == AccessKind::load ? 1 : 0, more);
    }

    void returning(const std::string& name, const Transfer& transfer, Handler execute = simd<access_one>(),
                   Effects more = 0) {
        add(name, transfer, execute, 1, more);
    }

private:
    void add(const std::string& name, const Transfer& transfer, Handler execute, std::uint8_t results, Effects more) {
        const auto bind = (more & reads_m0) != 0          ? bind_without_address
                          : execute == simd<access_one>() ? bind_one_address
                                                          : bind_lds;
        const Effects effects = transfer.effects() | more;
        set_.add("ds_" + name, {execute, Category::lds, results, {}, effects, set_.keep(transfer), bind});
    }

    InstructionSet& set_;
};

void add_reads_and_writes(Adder& add) {
    using enum Transfer::Sign;
    for (const unsigned bytes : {1, 2, 4, 8, 12, 16}) {
        const std::string bits = std::to_string(8 * bytes);
        add.plain("write_b" + bits, make_store(bytes));
        add.plain((bytes < 4 ? "read_u" : "read_b") + bits, make_load(bytes));
        if (bytes < 4) {
            add.plain("write_b" + bits + "_d16_hi", make_store(bytes, 16));
            add.plain("read_i" + bits, make_load(bytes, to_dword));
            add.plain("read_u" + bits + "_d16", make_load(bytes));
            add.plain("read_u" + bits + "_d16_hi", make_load(bytes, none, 16));
        } else if (bytes <= 8) {
            add.plain("write2_b" + bits, make_store(bytes), simd<access_two<1>>());
            add.plain("write2st64_b" + bits, make_store(bytes), simd<access_two<64>>());
            add.plain("read2_b" + bits, make_load(bytes), simd<access_two<1>>());
            add.plain("read2st64_b" + bits, make_load(bytes), simd<access_two<64>>());
        }
    }
    add.plain("read_i8_d16", make_load(1, to_half));
    add.plain("read_i8_d16_hi", make_load(1, to_half, 16));
    add.plain("read_addtid_b32", make_load(4), access_by_lane_number, reads_m0);
    add.plain("write_addtid_b32", make_store(4), access_by_lane_number, reads_m0);
    add.plain("read_b64_tr_b16", make_load(8), simd<read_transposed<16>>(), crosses_lanes);
    add.plain("read_b64_tr_b8", make_load(8), simd<read_transposed<8>>(), crosses_lanes);
    add.plain("read_b64_tr_b4", make_load(8), read_transposed<4>, crosses_lanes);
    add.plain("read_b96_tr_b6", make_load(12), read_transposed<6>, crosses_lanes);
}

void add_atomics(Adder& add) {
    for (const auto& [memory_name, stem, type, transfer, is_float] : atomics()) {
        const bool always_returns = stem == "wrxchg" || stem == "wrap";
        if (stem.empty() || (stem == "wrap" && type == "b64")) {
            continue;
        }
        add.returning(stem + "_rtn_" + type, transfer);
        if (!always_returns) {
            add.plain(stem + "_" + type, transfer);
        }
        if (stem == "wrxchg") {
            add.returning("wrxchg2_rtn_" + type, transfer, simd<access_two<1>>());
            add.returning("wrxchg2st64_rtn_" + type, transfer, simd<access_two<64>>());
        }
        if (memory_name == "add") {
            add.returning("append", transfer, count_lanes<1>, reads_m0 | crosses_lanes);
            add.returning("consume", transfer, count_lanes<-1>, reads_m0 | crosses_lanes);
        }
    }
}

} // namespace

void add_lds(InstructionSet& set) {
    Adder add(set);
    add_reads_and_writes(add);
    add_atomics(add);
    set.add("ds_bpermute_b32", {simd<permute_backward>(), Category::lds, 1, {}, crosses_lanes, nullptr, bind_lds});
    set.add("ds_permute_b32", {permute_forward, Category::lds, 1, {}, crosses_lanes, nullptr, bind_lds});
    set.add("ds_swizzle_b32", {simd<swizzle>(), Category::lds, 1, {}, crosses_lanes, nullptr, bind_swizzle});
}

} // namespace ckit::sim
