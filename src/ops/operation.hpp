// An operation is all that the fronts know: the CLI and the MCP servers are generated from a table of these.
// Write one with Define (ops/define.hpp), which keeps arguments and results typed.
#pragma once

#include "support/error.hpp"
#include "support/json.hpp"
#include "workspace/session.hpp"

namespace ckit::ops {

using workspace::Session;

enum class ValueType { flag, text, integer, number, texts };

enum class Placement {
    option,     ///< --name VALUE; a list repeats the option
    positional, ///< a list takes all the remaining words
    trailing,   ///< the words after "--"
    command,    ///< the first word that is not one of ckit's own and all after it, or the words after "--"
};

struct Parameter {
    std::string name; ///< the JSON key; the flag has hyphens for its underscores
    std::string help;
    ValueType type = ValueType::text;
    Placement placement = Placement::option;
    bool required = false;
    char letter = 0; ///< the short flag
    Strings choices;
};

/// What an operation may do to the user's things. MCP clients get it as annotations.
enum class Effect {
    reads,
    writes,         ///< adds or updates, such as a build
    destroys,       ///< may overwrite or remove, or runs any command
    needs_approval, ///< a person must approve each call
};

struct Outcome {
    Json json; ///< an object
    std::string text;
    int status = 0; ///< a Status, or the status of the user's own command
};

struct Operation {
    std::string name; ///< the command's words, such as "explore name"
    std::string tool; ///< the MCP tool, such as "explore_name"; empty for the command line only
    std::string summary;
    Strings examples; ///< whole command lines
    std::vector<Parameter> parameters;
    Effect effect = Effect::reads;
    bool is_long = false;
    /// Unknown options that start with this, such as "--gtest_", join the trailing arguments.
    std::string forwarded_prefix;
    std::function<Json()> blank_result; ///< has every key of a result, each with a value of its type or null
    std::function<Outcome(const Session&, const Json& arguments)> run;
};

using Table = std::vector<Operation>;

/// Every operation.
Table make_table();

/// The parameters that every operation takes: directory, gpu, on, timeout and sim.
std::vector<Parameter> common_parameters();

/// The operation's own, then the common ones.
std::vector<Parameter> all_parameters(const Operation& operation);

/// The flag of a long operation that starts it as a job, and answers with {"job": ID} at once.
Parameter background_parameter();

/// "--build-dir" for build_dir.
std::string flag_of(const Parameter& parameter);

/// What a front gives to one call.
struct Front {
    std::stop_token stop;
    std::function<void(const workspace::Progress&)> progress;
    std::function<void(std::string_view)> echo_out; ///< see Session::owns_terminal
    std::function<void(std::string_view)> echo_err;
};

/// Checks the arguments, the common ones too, and runs the operation. Any error becomes an outcome whose JSON is
/// {"error": {"cause", "next_step"}}.
Outcome invoke(const Operation& operation, const Json& arguments, const Front& front);

/// The arguments without nulls, and with a lone string made a list where a list is taken. Throws a usage Error.
Json checked(const Operation& operation, const Json& given);

/// Where this is set, the command line also writes its JSON to that file.
inline constexpr auto result_variable = "CKIT_RESULT_FILE";

struct StartedJob {
    std::string id;
    Path result; ///< has the operation's JSON once the job has finished
};

/// Starts the operation with these arguments as a job of this machine.
StartedJob start_as_job(const Operation& operation, const Json& arguments, host::Host& local);

Outcome outcome_of(const Error& error);

} // namespace ckit::ops
