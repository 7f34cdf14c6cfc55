#pragma once

#include "gpu/arch.hpp"
#include "host/config.hpp"

namespace ckit::workspace {

/// One step of a long operation. `total` is 0 where it is not known.
struct Progress {
    std::string message;
    std::size_t done = 0;
    std::size_t total = 0;
};

/// What every operation is given: where it works, on which host, and how it reports progress.
struct Session {
    Path directory;                    ///< local and absolute: -C, or the current folder
    std::shared_ptr<host::Host> host;  ///< where builds and programs run: --on, or the configured default
    std::shared_ptr<host::Host> local; ///< this machine
    host::Config config;
    std::optional<std::string> gpu; ///< --gpu
    bool force_simulator = false;   ///< --sim
    std::optional<Seconds> timeout; ///< --timeout: the limit for the user's program
    std::function<void(const Progress&)> progress = [](const Progress&) {};

    std::string fallback_gpu = gpu::default_target; ///< the target where none is named and the host has no GPU
    bool simulates_without_gpu = true;              ///< otherwise a program is just run there, as ck-docker does

    /// Set only where the command line is printing text for a person: the operation may then hand the terminal to
    /// a child, or pass a command's output on as it comes.
    bool owns_terminal = false;
    std::function<void(std::string_view)> echo_out;
    std::function<void(std::string_view)> echo_err;

    /// A path that the user typed, made absolute against `directory`.
    Path path(const Path& typed) const { return (directory / typed).lexically_normal(); }
};

} // namespace ckit::workspace
