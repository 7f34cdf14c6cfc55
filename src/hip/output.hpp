// What the library says: to a person on standard error, and to ckit in the file of report/records.hpp.
#pragma once

#include "report/records.hpp"

namespace ckit::hip {

/// Whether the environment names a folder for records.
bool recording();

/// Appends {key: value} in one write, so that threads do not mix their lines and a crash loses none.
void record(const char* key, const Json& value);

/// A kernel's name on one line of a message. CK's run to kilobytes.
std::string short_name(std::string_view name);

/// For a refusal whose code alone would leave the user guessing.
void warn(std::string_view message);

/// Prints and records the fault, and ends the process with status 134, as the abort of a GPU fault does.
[[noreturn]] void stop(const report::Fault& fault);

} // namespace ckit::hip
