// From a plain request to a target, CMake options and program arguments, read from the checkout itself.
#pragma once

#include "support/json.hpp"
#include "support/text.hpp"
#include "workspace/checkout.hpp"

#include <map>

namespace ckit::request {

enum class TargetKind {
    program,
    gtest,
    library,
    umbrella, ///< builds other targets, and has no binary
    script,   ///< a Python test or example of aiter or FlyDSL
};

std::string_view to_string(TargetKind kind);

/// The part of ckProfiler that one operation needs. Paths are from the source folder.
struct ProfilerPart {
    std::string operation;
    std::string source;    ///< registers the operation
    Strings other_sources; ///< register the other operations, and can be left out
    Strings libraries;     ///< define the instances that the operation can call
    Strings data_types;    ///< those of the asked run, as DTYPES spells them; empty where none was chosen
    /// The sources that define each add_device_* function that the operation can call, by its unqualified name.
    std::map<std::string, Strings> instances;
};

struct Resolution {
    std::optional<std::string> target; ///< nothing where the request is ambiguous or matches no target
    TargetKind kind = TargetKind::program;
    std::string defined_at; ///< "file:line", from the source folder
    Strings members;        ///< an umbrella's programs
    Strings args;
    Strings cmake_options;
    /// The GPU target that the text named, or the one that the target needs because it does not exist for the
    /// request's. It may be a list with semicolons. `cmake_options` then has it too.
    std::optional<std::string> gpu;
    std::optional<std::string> preset; ///< named by the text
    std::optional<ProfilerPart> profiler;
    Strings modules;                                 ///< the JIT modules of a script
    bool uses_pytest = false;                        ///< the script is run by pytest, which `args` are then for
    Strings candidates;                              ///< best first
    std::map<std::string, std::string> descriptions; ///< what tells each candidate from the others
    Strings unplaced;     ///< the numbers and data types that the best candidate cannot take, which leave it unchosen
    Strings options;      ///< that candidate's options, a line each
    Strings unused_words; ///< words of the request that meant nothing here
    Strings notices;
};
void to_json(Json& json, const Resolution& resolution);

enum class Device {
    gpu,
    simulator,
    sampling_simulator, ///< runs a few workgroups, so sizes stay as they are and no result can be verified
};

struct Request {
    std::string text;   ///< plain words or an exact target name
    Strings args;       ///< the user's own arguments, which win over all that the text implies
    std::string gpu;    ///< the target to build for: it decides which CMake targets exist
    Strings configured; ///< the targets of the configured tree, where there is one
    /// For the simulator, `args` also chooses CPU verification, drops warm-ups and repeats, and makes small the sizes
    /// that the user did not give. `notices` says what was set.
    Device device = Device::gpu;
    Strings cmake_options;             ///< the user's own -D options, which also decide which targets exist
    std::optional<std::string> preset; ///< likewise
};

Resolution resolve(const workspace::Checkout& checkout, const Request& request);

/// The request with each of the texts in place of its own. The checkout is read once for them all.
std::vector<Resolution> resolve_each(const workspace::Checkout& checkout, const Request& request, const Strings& texts);

/// Throws an UnsettledRequest where `text` did not resolve to a target.
void require_target(const Resolution& resolution, const std::string& text);

/// The answer for a person: the target with its options and arguments, or the candidates.
std::string to_text(const Resolution& resolution);

} // namespace ckit::request
