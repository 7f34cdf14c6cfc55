// Collects what the checkers see, folds repeats by source line, and hands each finding on as a record.
#pragma once

#include "sim/check/instruction_info.hpp"
#include "sim/check/places.hpp"
#include "sim/wave.hpp"

#include <map>
#include <tuple>

namespace ckit::report {
struct Finding;
}

namespace ckit::sim::check {

enum class Kind : std::uint8_t {
    out_of_bounds,
    use_after_free,
    lds_race,
    global_race,
    missing_wait,
    uninitialized,
    barrier_divergence,
    nan,
    hazard,
    missing_fence,
    note, ///< no finding: see report::note_kind
};

struct Sighting {
    Place place;
    std::optional<Place> other;
    std::string message;
    std::string advice;
};

/// All members may be called from any thread.
class Findings {
public:
    using Write = std::function<void(const report::Finding&)>;
    struct Entry;

    explicit Findings(Write write);
    ~Findings();

    Places& places();

    /// The entry lives as long as this object. A NaN's starts as withdrawn. Null once there are too many findings.
    Entry* add(Kind kind, const Sighting& sighting, const Workgroup& group);
    void count(Entry& entry, std::uint64_t times);
    void set_withdrawn(Entry& entry, bool withdrawn);

    /// Writes what has changed.
    void flush();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

/// One workgroup's way to the findings. A fault in a loop is seen millions of times, so repeats are only counted here.
class Reporter {
public:
    Reporter(Findings& findings, const Workgroup& group) : findings_(findings), group_(group) {}

    Place place(const Instruction& instruction) { return findings_.places().of(group_.dispatch->launch, instruction); }
    Place place(const InstructionInfo& info) { return place(info.instruction); }

    bool is_all_assembly() { return findings_.places().is_all_assembly(group_.dispatch->launch); }

    bool has_reported(Kind kind, const InstructionInfo& at, std::uint32_t other) const {
        return seen_.contains({kind, at.address(), other});
    }

    /// `describe` returns the Sighting, and is called once for each `at` and `other`, which is any number that tells
    /// the findings of one instruction apart.
    template <typename Describe>
    Findings::Entry* report(Kind kind, const InstructionInfo& at, std::uint32_t other, std::uint64_t times,
                            Describe describe) {
        const auto [seen, is_new] = seen_.try_emplace({kind, at.address(), other});
        if (is_new) {
            seen->second.entry = findings_.add(kind, describe(), group_);
            --times;
        }
        seen->second.repeats += times;
        return seen->second.entry;
    }

    void finish();

private:
    struct Seen {
        Findings::Entry* entry = nullptr;
        std::uint64_t repeats = 0;
    };

    Findings& findings_;
    const Workgroup& group_;
    std::map<std::tuple<Kind, std::uint32_t, std::uint32_t>, Seen> seen_;
};

} // namespace ckit::sim::check
