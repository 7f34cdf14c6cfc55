// The one way to run a command. Local, container, SSH and Slurm hosts are interchangeable, and nest.
// Paths given to a host are paths on that host: `sync` tells where a local checkout is there.
#pragma once

#include "support/process.hpp"

#include <memory>

namespace ckit::host {

/// Something held on a host, such as a lock, until destruction.
class Lease {
public:
    virtual ~Lease() = default;
};

class Host {
public:
    explicit Host(std::stop_token stop) : stop_(std::move(stop)) {}
    virtual ~Host() = default;

    /// "local", or the session's name.
    virtual std::string name() const = 0;
    virtual bool is_local() const { return false; }

    /// Runs to the end. Throws Error only where the host cannot be reached or a stop was requested.
    virtual Completion run(const Command& command) = 0;

    /// Makes the working tree at `local_root` present and current on the host, and returns its path there.
    virtual Path sync(const Path& local_root) = 0;

    /// Rewrites the host's paths of synced trees, wherever they stand in `text`, as local paths.
    virtual std::string localize(std::string_view text) const { return std::string(text); }

    // The rest is written with `run` and a POSIX shell. The local host does it directly.

    /// ckit's cache folder on the host.
    virtual Path cache_directory();
    virtual bool exists(const Path& path);
    virtual std::optional<std::string> read_file(const Path& path);
    /// Replaces the file in one step, and makes missing folders.
    virtual void write_file(const Path& path, std::string_view bytes);
    virtual std::optional<Path> find_program(std::string_view name);
    /// Waits for an exclusive lock on the file, and calls `on_wait` once if somebody else has it.
    virtual std::unique_ptr<Lease> lock(const Path& path, const std::function<void()>& on_wait);

    /// Standard output of a command that must succeed. Otherwise throws Error with its message.
    std::string output(const Command& command);

    const std::stop_token& stop_token() const { return stop_; }

private:
    std::stop_token stop_;
};

/// This machine. A stop request ends whatever it is running.
std::shared_ptr<Host> local_host(std::stop_token stop = {});

} // namespace ckit::host
