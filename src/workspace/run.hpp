// Builds and runs whatever the user names: a source file, a program or a request.
#pragma once

#include "report/records.hpp"
#include "workspace/session.hpp"

namespace ckit::workspace {

struct Subject {
    std::string text;      ///< a .hip or .cpp file, a program, a target or a plain request
    Strings args;          ///< the program's arguments
    Strings cmake_options; ///< -D options for a target
    Strings compile_flags; ///< more compiler flags for a source file
    std::optional<std::string> build_dir;
};

enum class Verdict { pass, fail, skipped, unsupported, crash, timeout };
std::string_view to_string(Verdict verdict);

struct RunOptions {
    std::map<std::string, std::string> environment; ///< such as report::check_variable
    Strings wrapper;                                ///< goes before the program, such as rocprofv3 and its flags
};

struct RunResult {
    Verdict verdict = Verdict::fail;
    std::string reason; ///< why, in one line
    bool built = true;  ///< false where the build failed, so that nothing ran
    std::string device; ///< "simulator" or "gpu"
    std::string gpu;
    std::optional<std::string> target;
    Path program; ///< on the host
    Strings args;
    int exit_status = 0;
    std::string output; ///< the program's own, verbatim, cut when long; after a failed build, its errors
    Path log;           ///< local: all of the output
    Strings notices;
    report::Records records; ///< from the simulator, with local paths
};

/// The device that a run in this session uses, and the GPU target that it builds for.
struct Destination {
    bool simulated = true;
    std::string gpu;
    Strings notices;
};

/// Throws Error with Status::environment where a GPU is present but cannot be used.
Destination choose_destination(const Session& session);

/// Compiles or builds the subject if need be, and returns the program's path on the host. Throws Error if it fails.
Path build_subject(const Session& session, const Subject& subject);

/// Builds if need be, runs and judges. Throws a usage Error with the candidates for an ambiguous request.
RunResult run_subject(const Session& session, const Subject& subject, const RunOptions& options = {});

/// verdict, reason, device, gpu, target, args, exit_status, output, log, notices, faults
void to_json(Json& json, const RunResult& result);
std::string to_text(const RunResult& result);

} // namespace ckit::workspace
