// A lock on a host is a process there that holds it (scripts/lock.sh), and lives on this client's heartbeats. So it
// ends with the client, or a minute after a laptop goes to sleep.
#pragma once

#include "host/host.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace ckit::host {

class ShellLock {
public:
    enum class IfBusy { wait, give_up };

    /// `shell` is the local command line that starts the host's shell.
    ShellLock(Strings shell, Path path) : shell_(std::move(shell)), path_(std::move(path)) {}
    ShellLock(const ShellLock&) = delete;
    ShellLock& operator=(const ShellLock&) = delete;
    ~ShellLock() { release(); }

    /// Returns whether the lock is now held.
    bool acquire(IfBusy if_busy, const std::stop_token& stop, const std::function<void()>& on_wait);

    /// False once the connection has dropped.
    bool is_held();

    const Path& path() const { return path_; }

private:
    enum class State { asking, busy, held, ended };

    void start_holder(IfBusy if_busy);
    void run_holder(const std::stop_token& stop);
    void enter(State state);
    void release();

    Strings shell_;
    Path path_;
    Descriptor reader_;
    Descriptor writer_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    State state_ = State::ended;
    bool was_busy_ = false;
    std::string complaint_;
    std::jthread holder_;
    std::jthread heartbeat_;
};

} // namespace ckit::host
