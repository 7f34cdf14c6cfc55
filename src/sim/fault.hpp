// Why a kernel was stopped. A handler throws a Stop with the cause alone; the scheduler adds kernel and source line,
// and Device::launch throws that as a Fault.
#pragma once

#include <array>
#include <stdexcept>
#include <string>

namespace ckit::sim {

struct Instruction;

enum class FaultKind { memory, unimplemented, deadlock, trap, code_object };

struct Site {
    const Instruction* instruction = nullptr; ///< null before any wave has run
    std::array<unsigned, 3> workgroup{};
    unsigned wave = 0;
};

class Stop : public std::runtime_error {
public:
    Stop(FaultKind why, const std::string& cause) : std::runtime_error(cause), kind(why) {}

    FaultKind kind;
    Site site;
};

/// For a modifier or a form of the executing instruction that is not implemented.
[[noreturn]] void unimplemented(const std::string& what);

} // namespace ckit::sim
