// With what HIP is compiled on a host: ROCm where it is installed, and otherwise the distribution's clang inside a
// ROCm-shaped prefix that ckit keeps in its cache (the files of prefix/).
#pragma once

#include "host/host.hpp"

namespace ckit::toolchain {

enum class Kind { rocm, distribution };

struct Toolchain {
    Kind kind = Kind::distribution;
    Path prefix;   ///< where CMake finds the package "hip"
    Path compiler; ///< a clang++ that takes `-x hip`
    Path modules;  ///< CMake modules that take the place of a CK checkout's own
    std::optional<Path> ccache;
    std::optional<Path> googletest; ///< GoogleTest's sources, for a project that would download them
};

/// What a host has, found with one command and without changing anything.
struct Inventory {
    Path cache;
    std::optional<Path> rocm;
    std::optional<Path> llvm; ///< the bin folder of the newest clang from 20 up that has lld and llvm-as
    std::optional<Path> device_libraries;
    std::optional<Path> hip_headers;
    std::optional<Path> ccache;
    std::optional<Path> googletest;

    /// The Debian packages that are missing for a toolchain. Empty where there is one.
    Strings missing_packages() const;
};

Inventory take_inventory(host::Host& host);

/// Prepares the prefix on first use. Throws Error with what to install where there is no toolchain.
Toolchain find_toolchain(host::Host& host);

/// The folder on the host with the stand-in HIP library. Throws Error with what to install where there is none.
Path find_simulator(host::Host& host);

} // namespace ckit::toolchain
