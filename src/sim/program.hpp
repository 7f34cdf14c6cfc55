// The decoded code of one loaded code object. Code is decoded when control first reaches it, a function at a time, so
// a program pays only for the kernels that it launches.
#pragma once

#include "sim/instruction.hpp"

#include <span>

namespace ckit::codeobj {
class CodeObject;
}

namespace ckit::sim {

namespace compile {
class HotKernel;
}

/// All members may be called from any thread. Instructions live as long as the program.
class Program {
public:
    /// `base` is the device address at which the object was loaded.
    Program(gpu::Arch arch, std::shared_ptr<const codeobj::CodeObject> object, std::uint64_t base);

    /// Bare machine code, at address 0.
    Program(gpu::Arch arch, std::vector<std::uint8_t> code, unsigned wave_size = 64);

    ~Program();

    /// The instruction at an address of the code object. Throws Stop where there is no code.
    const Instruction& at(std::uint64_t address) const;

    /// Of the kernel that starts at an address.
    compile::HotKernel& hot_kernel(std::uint64_t address) const;

    /// Null for bare code.
    const codeobj::CodeObject* object() const;
    std::uint64_t base() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace ckit::sim
