// `debug why`: the path of one element, from its last store back to the inputs.
#pragma once

#include "debug/debuggee.hpp"
#include "debug/window_history.hpp"

namespace ckit::debug {

struct WhyRequest {
    std::int64_t buffer = 0;
    std::int64_t byte = 0;
    std::uint64_t launch = 0; ///< the element as this launch leaves it; 0 for the last
    std::string type;
    bool follows_address = false;
    std::optional<SourceLine> line;
};

/// The part of the path that lies in one launch.
struct Stage : Explanation {
    unsigned buffer = 0;
    std::uint64_t byte = 0;
    std::uint64_t launch = 0;
    std::string kernel;
    std::string summary; ///< of the inputs
};

struct Why {
    std::vector<Stage> stages; ///< each but the first is about an input of the one before
    bool follows_address = false;
    std::vector<WindowStatement> window; ///< of the access whose address is followed
    Strings notices;
};

Why why(const Session& session, const Subject& subject, const WhyRequest& request);

/// Where the workgroup that stores the byte is known.
Stage explain(Debuggee& debuggee, Question question);

void to_json(Json& json, const Why& why);
std::string to_text(const Why& why);

} // namespace ckit::debug
