// Runs a subject repeatedly at a commit, and records all that a colleague needs to do the same.
#pragma once

#include "support/json.hpp"
#include "workflow/pin.hpp"

namespace ckit::workflow {

inline constexpr int record_version = 1;

/// The file is this struct as JSON. It has no environment variable, host, remote or untracked file.
struct Record {
    int version = record_version;
    std::string commit;
    std::string diff;                     ///< uncommitted changes to tracked files
    std::optional<std::string> ck_commit; ///< of aiter's submodule
    std::string ck_diff;
    std::string folder; ///< where the user stood, from the top of the repository
    std::string request;
    Strings args;
    Strings cmake_options;
    Strings compile_flags;
    std::optional<std::string> preset;
    bool full = false;

    std::string toolchain; ///< the compiler's version line
    std::string gpu;
    std::string device;
    Strings command;
    std::string verdict; ///< the worst
    std::string reason;
    Strings verdicts; ///< of each run
};
CKIT_DECLARE_JSON(Record);

struct Reproduction {
    Record record;
    Path file;
    Path log; ///< of the worst run
    bool flaky = false;
    std::optional<bool> reproduced; ///< of a replay: whether the verdict is the recorded one
    Strings notices;
};
void to_json(Json& json, const Reproduction& reproduction);

/// Without a revision: HEAD with the uncommitted changes.
Record describe(const Session& session, const Subject& subject, const std::optional<std::string>& revision);

/// Throws a usage Error for a file that is no record, or is of a later version.
Record load_record(const Path& path);

/// Runs what the record describes, and writes a new record. One that has a verdict is compared with the new one.
Reproduction reproduce(const Session& session, const Record& wanted, int runs, const std::optional<Path>& output);

std::string to_text(const Reproduction& reproduction);

} // namespace ckit::workflow
