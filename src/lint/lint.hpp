// Checks skills and docs against the tree and the hardware. It runs nothing of the tree's.
//
// A false alarm costs more than a miss, since people then turn the gate off. So each rule asks for evidence that a
// name is meant to be this repository's before it calls the name wrong.
#pragma once

#include "host/host.hpp"
#include "support/json.hpp"

namespace ckit::lint {

struct Finding {
    std::string kind; ///< frontmatter, symbol, path, xref, syntax, environment or hardware
    std::string file; ///< from the root
    int line = 0;
    std::string token;
    std::string message;
    std::optional<std::string> suggestion; ///< the nearest right name
    bool fixable = false;                  ///< the suggestion can be nothing but right
};
CKIT_DECLARE_JSON(Finding);

/// One of ckit's own commands.
struct CommandShape {
    std::string name;
    std::string tool;
    Strings flags;
    bool takes_a_command = false; ///< so later flags may be that command's
};

enum class Scope { agent_files, with_docs };

struct Report {
    Path root;
    std::vector<Finding> findings;
    std::size_t files = 0;
    std::size_t skills = 0;
    std::size_t listing_tokens = 0; ///< what the skills' names and descriptions cost in every session, estimated
    std::size_t fixed = 0;
    Strings notices;
};
CKIT_DECLARE_JSON(Report);

/// `directory` is anywhere in the repository. `local` is this machine.
Report lint(host::Host& local, const Path& directory, Scope scope, const std::vector<CommandShape>& commands);

/// Applies the fixable findings, and takes them out of the report. All other bytes of a file stay.
void fix(Report& report);

std::string to_text(const Report& report);
Json to_sarif(const Report& report);

} // namespace ckit::lint
