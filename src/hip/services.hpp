// What a running kernel asks of the host: printf, assert and the memory behind its malloc.
//
// The device library takes a packet from the free stack of a shared buffer, fills a slot for each lane, pushes it on
// the ready stack, rings a doorbell, and spins until the host clears the packet's flag. The doorbell's s_sendmsg calls
// `answer` on the wave's own thread, so there is no listener. Code built with -mprintf-kind=buffered appends to a
// buffer instead, which is printed when the kernel ends.
#pragma once

#include "codeobj/code_object.hpp"
#include "hip/arena.hpp"
#include "sim/device.hpp"

namespace ckit::hip {

class Services {
public:
    static constexpr std::uint32_t printf_buffer_bytes = 16 << 20;

    explicit Services(sim::Device& device) : device_(device) {}

    /// The values of hidden arguments. The first two are made once.
    std::uint64_t hostcall_buffer();
    std::uint64_t heap();

    void answer();

    /// Makes a zeroed block of printf_buffer_bytes ready for a kernel.
    static void start_printf_buffer(std::uint8_t* buffer);
    void print_buffer(const std::uint8_t* buffer, const codeobj::CodeObject& object);

    /// Gives a trap the text and place of the assertion that led to it, if one did.
    report::Fault with_assertion(report::Fault fault);

private:
    struct Shared;
    using Slot = std::array<std::uint64_t, 8>;

    void serve_printf(Slot& slot);
    void serve_memory(Slot& slot);
    std::size_t print(std::FILE* stream, std::string_view format, std::string_view arguments);

    sim::Device& device_;
    std::mutex mutex_;
    Shared* shared_ = nullptr;
    std::uint64_t heap_ = 0;
    std::map<std::uint64_t, std::string> messages_; ///< the unfinished ones, by their number
    std::uint64_t messages_begun_ = 0;
    std::optional<Arena> arena_;
    std::string first_assertion_;
};

} // namespace ckit::hip
