// Reads the name part of an Itanium-mangled symbol. The C++ runtime's demangler gives nothing for a name that a
// profiler cut off, and older ones reject half-precision types and long names, which is most of what CK emits.
#pragma once

#include <string>
#include <string_view>

namespace ckit::explore {

struct Demangled {
    std::string text; ///< the qualified name with its template arguments, as far as it could be read
    bool cut = false; ///< the symbol ended before its name did
};

/// `symbol` starts with "_Z". Reading stops at the parameter list, or at an expression or a lambda.
Demangled demangle_name(std::string_view symbol);

} // namespace ckit::explore
