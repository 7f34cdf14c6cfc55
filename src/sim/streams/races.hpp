// Finds two commands that touch one byte, at least one by writing, with nothing to order them.
//
// Commands run one after another here, but on a GPU each may still be running until the host has waited for it. Until
// then it is in flight, and its footprint is kept and compared with those that follow.
#pragma once

#include "sim/streams/command.hpp"
#include "sim/streams/footprint.hpp"

namespace ckit::sim {

/// A command, with what is needed to name it later.
struct Actor {
    Command command;
    std::shared_ptr<const codeobj::CodeObject> object; ///< null unless it is a launch
    std::string symbol;
};

struct Touch {
    std::shared_ptr<const Actor> actor;
    Use use = Use::read;
    std::uint32_t instruction = 0;
};

struct Race {
    Touch earlier;
    Touch later;
    std::uint64_t address = 0;
};

class Races {
public:
    /// Takes the pages of a command that has ended. Returns its races: one for each other command and pair of
    /// instructions.
    std::vector<Race> add(const std::shared_ptr<const Actor>& actor, Footprint& footprint);

    /// A stream-ordered allocation or free, which counts as a write of all its bytes.
    void allocate(const std::shared_ptr<const Actor>& actor, std::uint64_t address, std::uint64_t bytes);
    std::vector<Race> free(const std::shared_ptr<const Actor>& actor, std::uint64_t address, std::uint64_t bytes);

    /// The addresses may come to hold other data.
    void forget(std::uint64_t address, std::uint64_t bytes);

    /// These commands come before all that runs from now on.
    void retire(const Clock& commands);
    void retire_up_to(const Command& last);
    bool in_flight(const Command& command) const { return !retired_.has(command.stream, command.number); }

    /// What a command in flight does with the byte: a write if there is one. Waits and signals do not count.
    std::optional<Touch> use_in_flight(std::uint64_t address) const;

private:
    struct Entry {
        std::shared_ptr<const Actor> actor;
        Use use;
        PageBytes bytes;
    };
    struct Allocated {
        std::shared_ptr<const Actor> actor;
        std::uint64_t bytes;
    };

    bool is_before(const Actor& earlier, const Actor& later) const;
    void follow_hand_offs(const Actor& actor, Footprint& footprint);
    void drop_retired();

    std::pmr::unsynchronized_pool_resource pool_;
    std::pmr::map<std::uint64_t, std::pmr::vector<Entry>> pages_{&pool_};
    std::map<std::uint64_t, Allocated> allocated_;
    Clock retired_;
    Clock in_flight_;
    std::size_t entries_ = 0; ///< added since the last sweep, and left by it
    std::size_t next_sweep_ = 0;
};

} // namespace ckit::sim
