#pragma once

#include "support/files.hpp"

#include <mutex>

namespace ckit::mcp {

inline constexpr std::size_t message_limit = 32 << 20;

/// The messages of the stdio transport, one a line. It takes standard input and output for itself, so that nothing
/// else in the process can read a request or spoil a response.
class Channel {
public:
    Channel();

    /// The next message, or nothing at the end of input or after a stop request. Of one past `message_limit`, only
    /// a little more than the limit is kept.
    std::optional<std::string> receive(const std::stop_token& stop);

    /// Any thread may send.
    void send(std::string message);

private:
    Descriptor input_;
    Descriptor output_;
    std::string unread_;
    std::mutex sending_;
};

} // namespace ckit::mcp
