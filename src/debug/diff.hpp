// `debug diff`: the first place where the data of a good and a bad build part.
#pragma once

#include "debug/changed_lines.hpp"
#include "debug/suspects.hpp"

namespace ckit::debug {

struct FirstDifference : Site {
    std::string kernel;
    std::uint64_t launch = 0;
    Triple workgroup{};
    Triple thread{};
    unsigned wave = 0;
    unsigned lane = 0;
    std::string action;
    std::string place;
    Json good; ///< the values; null where a build stores nothing
    Json bad;
    std::string message;
    SourceLine good_line;
};

struct Diff {
    std::optional<FirstDifference> first;
    std::string symptom;
    std::vector<Suspect> suspects;
    std::vector<ChangedLine> changed_lines;
    bool same = false; ///< every buffer ends the same
    std::string summary;
    unsigned buffer = 0;
    std::uint64_t element_byte = 0; ///< of one element that differs, and what it is made of
    std::string good_inputs;
    std::string bad_inputs;
    Strings notices;
};

Diff diff(Debuggee& good, Debuggee& bad, const std::string& type);

void to_json(Json& json, const Diff& diff);
std::string to_text(const Diff& diff);

} // namespace ckit::debug
