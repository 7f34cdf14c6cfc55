#include "mcp/channel.hpp"

#include <array>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>
#include <utility>

namespace ckit::mcp {

Channel::Channel()
    : input_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)), output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
    const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    dup2(nothing.get(), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

std::optional<std::string> Channel::receive(const std::stop_token& stop) {
    std::string message;
    while (!stop.stop_requested()) {
        const auto end = unread_.find('\n');
        if (message.size() <= message_limit) {
            message.append(unread_, 0, end);
        }
        if (end != std::string::npos) {
            unread_.erase(0, end + 1);
            return message;
        }
        unread_.clear();
        if (pollfd readable{input_.get(), POLLIN, 0}; poll(&readable, 1, 100) <= 0) {
            continue;
        }
        std::array<char, 1 << 16> buffer;
        const auto count = read(input_.get(), buffer.data(), buffer.size());
        if (count <= 0) {
            return message.empty() ? std::nullopt : std::optional(message);
        }
        unread_.assign(buffer.data(), count);
    }
    return std::nullopt;
}

void Channel::send(std::string message) {
    message += '\n';
    const std::scoped_lock lock(sending_);
    for (std::string_view rest = message; !rest.empty();) {
        const auto count = TEMP_FAILURE_RETRY(write(output_.get(), rest.data(), rest.size()));
        if (count < 0) {
            return; // the client has gone, and the end of input follows
        }
        rest.remove_prefix(count);
    }
}

} // namespace ckit::mcp
