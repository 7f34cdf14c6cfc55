// From words to an operation and its JSON arguments, by the table of operations alone.
#pragma once

#include "ops/operation.hpp"

namespace ckit::cli {

struct Invocation {
    const ops::Operation* operation = nullptr; ///< null where the words ask only for `text`
    Json arguments = Json::object();
    std::string text; ///< help or the version
};

/// `json` is set as soon as --json is seen, so that a usage error can honour it. Throws a usage Error.
Invocation parse(const ops::Table& table, const Strings& words, bool& json);

} // namespace ckit::cli
