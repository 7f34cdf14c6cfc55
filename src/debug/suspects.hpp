// From the place where two builds' data part to the lines that may be the cause. The data are followed back in both
// builds to an access, a condition or a computation that differs, and that one's operands in turn.
#pragma once

#include "debug/changed_lines.hpp"
#include "debug/debuggee.hpp"
#include "debug/parting.hpp"
#include "debug/window_history.hpp"
#include "report/wave_access.hpp"

namespace ckit::debug {

struct Listed : Listing {
    std::vector<Event> events;
};

/// One workgroup of one build.
class Replay {
public:
    Replay(Debuggee& debuggee, const Launch& launch, const Triple& workgroup);

    Listed slice(const Origin& origin);

    unsigned wave_size;
    Listed moved; ///< of Task::events
    std::vector<WaveAccess> accesses;
    Sources sources;

private:
    Listed list(Task task, const Origin& origin);

    Debuggee* debuggee_;
    Question question_;
};

struct Suspect : Site {
    std::string message;
    std::string text; ///< of the statement
};

struct Suspicion {
    std::string symptom;              ///< how the addresses differ, if they do
    std::vector<Suspect> suspects;    ///< the likeliest first
    std::vector<SourceLine> involved; ///< all lines that go into what differs
};

/// The slices are those of the parting, and empty where one build has no part in it.
Suspicion find_suspects(Replay& good, Replay& bad, Edits& edits, const Parting& parting, const Listed& good_slice,
                        const Listed& bad_slice);

/// "buffer 2, byte 64", or "LDS byte 64".
std::string place_text(unsigned buffer, std::uint64_t byte);

/// The element at this offset of the event's data.
Json value_in(const Event& event, unsigned offset, ElementType type);

} // namespace ckit::debug
