// Where one workgroup of two builds first moves different data. Their machine code and its order differ, so stores are
// matched by their place and by how many came there before, and matrix instructions by their wave and operands.
#pragma once

#include "report/debug.hpp"

#include <span>

namespace ckit::debug {

using namespace report::debug;

bool is_store(const Event& event);

/// The buffer and the byte at this offset of the event's data, as one number.
std::uint64_t place_of(const Event& event, unsigned offset);

struct Parting {
    enum class Kind {
        value,   ///< other data at the same place
        address, ///< the thread stores at another place
        extra,   ///< the good build has no such store
        missing, ///< the bad build has none; `bad` is then another thread's, at the instruction that should make it
    };

    Kind kind = Kind::value;
    std::optional<Event> good;
    std::optional<Event> bad;
    unsigned good_offset = 0; ///< of the first byte that differs, in each one's data
    unsigned bad_offset = 0;
};

enum class LastBits { compared, ignored };

/// The lists are those of Task::events.
std::optional<Parting> find_parting(std::span<const Event> good, std::span<const Event> bad, unsigned wave_size,
                                    LastBits last_bits);

} // namespace ckit::debug
