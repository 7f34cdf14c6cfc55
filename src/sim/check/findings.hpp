// Collects what the checkers see, folds repeats by source line, and hands each finding on as a record.
#pragma once

#include "sim/check/facts.hpp"
#include "sim/dispatch.hpp"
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
};

/// Where an instruction is in the source.
struct Place {
    struct Source;

    std::string name;     ///< "transpose.hip:27", or the address without line tables
    std::string identity; ///< the same for all instructions of one line of one kernel
    bool in_syncthreads = false;
    std::shared_ptr<const Source> source;
};

/// The name of `first`'s line in the innermost function that leads to both. What must come between the two goes there,
/// and not into a helper that others share.
std::string line_before_parting(const Place& first, const Place& second);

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

    void begin_dispatch(const Dispatch& dispatch);

    /// Of an instruction of the running kernel.
    Place place(const Facts& facts);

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

    Place place(const Facts& facts) { return findings_.place(facts); }

    /// `describe` returns the Sighting, and is called once for each `at` and `other`, which is any number that tells
    /// the findings of one instruction apart.
    template <typename Describe>
    Findings::Entry* report(Kind kind, const Facts& at, std::uint32_t other, std::uint64_t times, Describe describe) {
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
