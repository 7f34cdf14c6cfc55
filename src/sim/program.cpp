#include "sim/program.hpp"

#include "codeobj/code_object.hpp"
#include "gpu/arch.hpp"
#include "sim/access/fast_path.hpp"
#include "sim/compile/hot_kernel.hpp"
#include "sim/decode/decoder.hpp"
#include "sim/fault.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <shared_mutex>

namespace ckit::sim {
namespace {

/// Consecutive instructions, from where control entered to where it cannot fall any further.
using Block = std::vector<Instruction>;

const Instruction* find_in(const Block& block, std::uint64_t address) {
    const auto found = std::ranges::lower_bound(block, address, {}, &Instruction::address);
    return found != block.end() && found->address == address ? &*found : nullptr;
}

void stop_past_the_end(Wave& /*wave*/, const Instruction& /*instruction*/) {
    throw Stop(FaultKind::code_object, "the wave ran past the end of the code");
}

} // namespace

struct Program::Parts {
    gpu::Arch arch;
    std::shared_ptr<const codeobj::CodeObject> object;
    std::vector<std::uint8_t> bare_code;
    unsigned bare_wave_size = 0;
    std::uint64_t base = 0;

    std::shared_mutex mutex;
    std::map<std::uint64_t, Block> blocks; ///< by first address
    std::deque<Description> descriptions;
    std::map<std::uint64_t, compile::HotKernel> hot_kernels;
    std::uint32_t instruction_count = 0;

    std::span<const std::uint8_t> code_at(std::uint64_t address) const {
        return object ? object->code_at(address)
                      : std::span(bare_code).subspan(std::min<std::uint64_t>(address, bare_code.size()));
    }

    const Instruction* find(std::uint64_t address) const {
        const auto after = blocks.upper_bound(address);
        return after == blocks.begin() || address % 4 != 0 ? nullptr : find_in(std::prev(after)->second, address);
    }

    void append(Block& block, const Instruction& instruction, std::uint64_t address) {
        block.push_back(instruction);
        block.back().address = static_cast<std::uint32_t>(address);
        block.back().index = instruction_count++;
    }

    unsigned wave_size_at(std::uint64_t address) const {
        const std::optional<unsigned> size = object ? object->wave_size_at(address) : bare_wave_size;
        if (!size) {
            unimplemented("a function in a code object whose kernels differ in their wave size");
        }
        return *size;
    }

    // Hand-written code has no reliable symbols, so a function ends where no branch seen so far leads further.
    Block decode_block(std::uint64_t start) {
        const std::span<const std::uint8_t> code = code_at(start);
        Decoder decoder(arch, wave_size_at(start));
        Block block;
        std::uint64_t furthest_target = 0;
        for (std::size_t at = 0; at + 4 <= code.size();) {
            for (const Instruction& instruction : decoder.decode(code.subspan(at), descriptions)) {
                append(block, instruction, start + at);
                at += instruction.size;
            }
            const Instruction& last = block.back();
            if (last.has(jumps_relative) && last.immediate >= 0) {
                furthest_target = std::max(furthest_target, last.jump_target());
            }
            if (last.has(ends_block) && furthest_target <= last.address) {
                return block;
            }
        }
        const Description& end = descriptions.emplace_back(Description{"", "end of the code"});
        append(block, {.execute = stop_past_the_end, .description = &end}, start + code.size());
        return block;
    }

    const Instruction& add_block(std::uint64_t start) {
        if (start % 4 != 0 || code_at(start).size() < 4) {
            throw Stop(FaultKind::memory, fmt::format("jump to {:#x}, where there is no code", base + start));
        }
        Block& block = blocks[start] = decode_block(start);
        block.shrink_to_fit();
        link_narrow_loads(block);
        for (Instruction& instruction : block) {
            if (instruction.has(jumps_relative)) {
                instruction.detail = find_in(block, instruction.jump_target());
            }
        }
        return block.front();
    }
};

Program::Program(gpu::Arch arch, std::shared_ptr<const codeobj::CodeObject> object, std::uint64_t base)
    : parts_(new Parts{.arch = arch, .object = std::move(object), .base = base}) {}

Program::Program(gpu::Arch arch, std::vector<std::uint8_t> code, unsigned wave_size)
    : parts_(new Parts{.arch = arch, .bare_code = std::move(code), .bare_wave_size = wave_size}) {}

Program::~Program() = default;

const Instruction& Program::at(std::uint64_t address) const {
    {
        const std::shared_lock lock(parts_->mutex);
        if (const Instruction* known = parts_->find(address)) {
            return *known;
        }
    }
    const std::unique_lock lock(parts_->mutex);
    const Instruction* known = parts_->find(address);
    return known != nullptr ? *known : parts_->add_block(address);
}

compile::HotKernel& Program::hot_kernel(std::uint64_t address) const {
    static_cast<void>(at(address)); // decodes it
    const std::unique_lock lock(parts_->mutex);
    const Block& block = std::prev(parts_->blocks.upper_bound(address))->second;
    const std::span code(find_in(block, address), block.data() + block.size());
    return parts_->hot_kernels.try_emplace(address, code, gpu::target(parts_->arch).generation).first->second;
}

const codeobj::CodeObject* Program::object() const {
    return parts_->object.get();
}

std::uint64_t Program::base() const {
    return parts_->base;
}

} // namespace ckit::sim
