// From a plain request to a target, CMake options and program arguments, read from the checkout itself.
#pragma once

#include "support/json.hpp"
#include "support/text.hpp"
#include "workspace/checkout.hpp"

namespace ckit::workspace {

enum class TargetKind {
    program,
    gtest,
    library,
    umbrella, ///< builds other targets, and has no binary
    script,   ///< one of aiter's op_tests
};

struct Resolution {
    std::optional<std::string> target; ///< nothing where the request is ambiguous or matches no target
    TargetKind kind = TargetKind::program;
    std::string defined_at; ///< "file:line", from the source folder
    Strings members;        ///< an umbrella's programs
    Strings args;
    Strings cmake_options;
    Strings candidates;   ///< best first
    Strings unused_words; ///< words of the request that meant nothing here
    Strings notices;
};
CKIT_DECLARE_JSON(Resolution);

enum class Device { gpu, simulator };

struct Request {
    std::string text;   ///< plain words or an exact target name
    Strings args;       ///< the user's own arguments, which win over all that the text implies
    std::string gpu;    ///< the target to build for: it decides which CMake targets exist
    Strings configured; ///< the targets of the configured tree, where there is one
    /// For the simulator, `args` also chooses CPU verification, drops warm-ups and repeats, and makes small the sizes
    /// that the user did not give. `notices` says what was set.
    Device device = Device::gpu;
};

Resolution resolve(const Checkout& checkout, const Request& request);

} // namespace ckit::workspace
