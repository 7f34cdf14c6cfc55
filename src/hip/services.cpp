#include "hip/services.hpp"

#include "hip/allocations.hpp"
#include "hip/printf_format.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <atomic>
#include <bit>
#include <cstring>

namespace ckit::hip {
namespace {

/// More than the waves that a device holds, each of which has at most one packet. Unused ones take no memory.
constexpr std::uint64_t packet_count = 16384;
constexpr std::uint64_t heap_state_bytes = 1 << 20;
constexpr std::uint64_t arena_bytes = 1 << 30;

enum class Service : std::uint32_t { printf = 2, device_memory = 3 };

struct Packet {
    std::uint64_t next; ///< an index in the low bits, and a tag above them; 0 ends a stack
    std::uint64_t active_lanes;
    Service service;
    std::atomic<std::uint32_t> waiting;
};

/// The start of an amd_signal_t. The device interrupts the host only if it has a mailbox.
struct Doorbell {
    std::uint64_t kind;
    std::uint64_t value;
    std::uint64_t* mailbox;
    std::uint64_t rest[5];
};

/// The first word of a printf slot. The other seven continue the message.
struct Piece {
    std::uint64_t first : 1;
    std::uint64_t last : 1;
    std::uint64_t : 3;
    std::uint64_t words : 3;
    std::uint64_t message : 56;
};

/// The constant formats of buffered printf, by their hash. The metadata has them as "0:0:HASH,FORMAT".
std::map<std::uint64_t, std::string> formats_by_hash(const codeobj::CodeObject& object) {
    const RE2 pattern("(?s)0:0:([0-9a-fA-F]+),(.*)", RE2::Latin1);
    std::map<std::uint64_t, std::string> formats;
    for (const auto& entry : object.printf_formats()) {
        std::uint64_t hash = 0;
        if (std::string format; RE2::FullMatch(entry, pattern, RE2::Hex(&hash), &format)) {
            formats[hash] = format;
        }
    }
    return formats;
}

} // namespace

struct Services::Shared {
    using Slots = std::array<Slot, 64>;

    // The device library reads these six.
    Packet* packets_address;
    Slots* slots_address;
    Doorbell* doorbell_address;
    std::uint64_t free_stack;
    std::atomic<std::uint64_t> ready_stack;
    std::uint64_t index_mask;

    alignas(64) Doorbell doorbell;
    std::uint64_t mailbox;
    Packet packets[packet_count];
    Slots slots[packet_count];
};

std::uint64_t Services::hostcall_buffer() {
    const std::scoped_lock lock(mutex_);
    if (shared_ == nullptr) {
        shared_ = reinterpret_cast<Shared*>(device_.allocate(sizeof(Shared), sim::MemoryKind::internal).data());
        shared_->packets_address = shared_->packets;
        shared_->slots_address = shared_->slots;
        shared_->doorbell_address = &shared_->doorbell;
        shared_->doorbell.mailbox = &shared_->mailbox;
        shared_->index_mask = packet_count - 1;
        // Packet 0 stays out, since its untagged index would end a stack.
        for (std::uint64_t index = 1; index < packet_count; ++index) {
            shared_->packets[index].next = index - 1;
        }
        shared_->free_stack = packet_count - 1;
        arena_.emplace(device_.allocate(arena_bytes, sim::MemoryKind::internal).address, arena_bytes);
    }
    return address_of(shared_);
}

std::uint64_t Services::heap() {
    const std::scoped_lock lock(mutex_);
    if (heap_ == 0) {
        heap_ = device_.allocate(heap_state_bytes, sim::MemoryKind::internal).address;
    }
    return heap_;
}

void Services::answer() {
    const std::scoped_lock lock(mutex_);
    for (std::uint64_t next = shared_ != nullptr ? shared_->ready_stack.exchange(0) : 0; next != 0;) {
        const std::uint64_t index = next % packet_count;
        Packet& packet = shared_->packets[index];
        next = packet.next;
        for (std::uint64_t lanes = packet.active_lanes; lanes != 0; lanes &= lanes - 1) {
            Slot& slot = shared_->slots[index][std::countr_zero(lanes)];
            if (packet.service == Service::printf) {
                serve_printf(slot);
            } else if (packet.service == Service::device_memory) {
                serve_memory(slot);
            } else {
                unimplemented(fmt::format("hostcall service {}", static_cast<unsigned>(packet.service)));
            }
        }
        packet.waiting = 0;
    }
}

/// A message is a word that is 1 for standard error, the format, and the arguments.
void Services::serve_printf(Slot& slot) {
    auto piece = std::bit_cast<Piece>(slot[0]);
    if (piece.first) {
        piece.first = 0;
        piece.message = messages_begun_++;
        std::memcpy(slot.data(), &piece, sizeof piece);
    }
    const std::uint64_t number = piece.message;
    std::string& message = messages_[number];
    message.append(reinterpret_cast<const char*>(&slot[1]), piece.words * sizeof slot[1]);
    if (piece.last) {
        std::string_view rest = message;
        std::FILE* stream = (take<std::uint64_t>(rest) & 1) != 0 ? stderr : stdout;
        const auto format = take_string(rest);
        slot[0] = print(stream, format, rest);
        messages_.erase(number);
    }
}

/// The slot holds an address to free, or else 0 and a size.
void Services::serve_memory(Slot& slot) {
    if (slot[0] != 0) {
        arena_->release(slot[0]);
    } else {
        slot[0] = arena_->allocate(slot[1]);
    }
}

std::size_t Services::print(std::FILE* stream, std::string_view format, std::string_view arguments) {
    const auto text = format_printf(format, arguments);
    if (first_assertion_.empty() && contains(format, "Device-side assertion")) {
        first_assertion_ = text;
    }
    if (stream == stderr) {
        std::fflush(stdout); // keeps the order where both go to one log
    }
    std::fwrite(text.data(), 1, text.size(), stream);
    return text.size();
}

// The buffer starts with two 32-bit words: the bytes that are used after them, and the bytes that there are.
void Services::start_printf_buffer(std::uint8_t* buffer) {
    const std::uint32_t header[] = {0, printf_buffer_bytes - 8};
    std::memcpy(buffer, header, sizeof header);
}

/// A record is a word of its size and two flags, then the format or its hash, then the arguments.
void Services::print_buffer(const std::uint8_t* buffer, const codeobj::CodeObject& object) {
    constexpr std::uint32_t to_standard_error = 1;
    constexpr std::uint32_t hashed_format = 2;
    std::string_view records(reinterpret_cast<const char*>(buffer), printf_buffer_bytes);
    const auto used = static_cast<std::uint32_t>(take<std::uint64_t>(records));
    records = records.substr(0, used);

    auto formats = formats_by_hash(object);
    const std::scoped_lock lock(mutex_);
    for (auto control = take<std::uint32_t>(records); control >> 2 > 4; control = take<std::uint32_t>(records)) {
        auto rest = records.substr(0, (control >> 2) - sizeof control);
        records.remove_prefix(rest.size());
        const auto format = (control & hashed_format) != 0 ? formats[take<std::uint64_t>(rest)] : take_string(rest);
        print((control & to_standard_error) != 0 ? stderr : stdout, format, rest);
    }
}

report::Fault Services::with_assertion(report::Fault fault) {
    const std::scoped_lock lock(mutex_);
    std::string condition;
    if (fault.kind == "trap" && RE2::PartialMatch(first_assertion_, R"(^(.*?):(\d+): .*assertion `(.*)' failed)",
                                                  &fault.file, &fault.line, &condition)) {
        fault.message = fmt::format("the device assertion `{}' failed", condition);
        fault.advice = "check the kernel's arguments and launch sizes against that condition";
    }
    return fault;
}

} // namespace ckit::hip
