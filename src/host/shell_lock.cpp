#include "host/shell_lock.hpp"

#include "host/envelope.hpp"
#include "host_scripts.hpp"
#include "support/error.hpp"

#include <fmt/format.h>

#include <array>
#include <fcntl.h>
#include <unistd.h>

namespace ckit::host {

using namespace std::chrono_literals;

bool ShellLock::acquire(IfBusy if_busy, const std::stop_token& stop, const std::function<void()>& on_wait) {
    release();
    start_holder(if_busy);
    std::unique_lock guard(mutex_);
    changed_.wait(guard, stop, [this] { return state_ != State::asking; });
    if (was_busy_ && if_busy == IfBusy::wait && on_wait) {
        on_wait();
    }
    changed_.wait(guard, stop, [this] { return state_ != State::busy; });
    throw_if_stopped(stop);
    if (state_ == State::ended && !(was_busy_ && if_busy == IfBusy::give_up)) {
        throw Error(Status::environment, fmt::format("cannot lock {}: {}", path_.string(), complaint_),
                    "check the connection, and that the host has flock (util-linux) and may write there");
    }
    return state_ == State::held;
}

bool ShellLock::is_held() {
    const std::lock_guard guard(mutex_);
    return state_ == State::held;
}

void ShellLock::start_holder(IfBusy if_busy) {
    std::array<int, 2> ends{-1, -1};
    const bool has_pipe = pipe2(ends.data(), O_CLOEXEC) == 0;
    reader_ = Descriptor(ends[0]);
    writer_ = Descriptor(ends[1]);
    const auto line = as_line(scripts::lock + shell_join({"hold", path_, if_busy == IfBusy::wait ? "wait" : "try"}));
    if (!has_pipe || write(writer_.get(), line.data(), line.size()) < 0) {
        throw Error(Status::environment, "cannot make a pipe", "check the limit on open files");
    }
    state_ = State::asking;
    was_busy_ = false;
    holder_ = std::jthread([this](const std::stop_token& stop) { run_holder(stop); });
    heartbeat_ = std::jthread([this](const std::stop_token& stop) {
        std::unique_lock guard(mutex_);
        while (!changed_.wait_for(guard, stop, 10s, [this] { return state_ == State::ended; }) &&
               !stop.stop_requested() && write(writer_.get(), ".", 1) == 1) {
        }
    });
}

void ShellLock::run_holder(const std::stop_token& stop) {
    LineSplitter lines([this](std::string_view line) {
        if (line.ends_with("ckit:busy")) {
            enter(State::busy);
        } else if (line.ends_with("ckit:held")) {
            enter(State::held);
        }
    });
    // A command's input is given whole, so the pipe that stays open is attached by its name.
    Command command{{"sh", "-c", R"(exec "$@" <"$0")", fmt::format("/proc/{}/fd/{}", getpid(), reader_.get())}};
    append(command.arguments, shell_);
    command.on_output = [&](std::string_view chunk) { lines.feed(chunk); };
    try {
        complaint_ = trim(local_host(stop)->run(command).err);
    } catch (const Error& error) {
        complaint_ = error.cause();
    }
    enter(State::ended);
}

void ShellLock::enter(State state) {
    const std::lock_guard guard(mutex_);
    state_ = state;
    was_busy_ = was_busy_ || state == State::busy;
    changed_.notify_all();
}

void ShellLock::release() {
    heartbeat_ = {};
    writer_ = Descriptor();
    {
        // Waiting for the holder to leave means that the lock is free on return.
        std::unique_lock guard(mutex_);
        changed_.wait_for(guard, 2s, [this] { return state_ != State::held; });
    }
    holder_ = {};
}

} // namespace ckit::host
