// From the values that a request gave to a whole command line.
#pragma once

#include "request/binding.hpp"

namespace ckit::request {

/// Takes the user's own -key=value arguments as given values, and returns the others.
Strings adopt_keyed(Binding& binding, const Strings& arguments);

/// Chooses CPU verification, drops warm-ups and repeats, and makes small the sizes that were not given. Returns
/// notices that say so.
Strings fit_to_simulator(Binding& binding);

/// Drops verification, warm-ups and repeats, and keeps the sizes.
Strings fit_to_sample(Binding& binding);

/// The shortest command line that the program accepts and that has all the given values. Other values are added
/// where the program needs them, and stay in `binding`.
Strings command_line(Binding& binding, Strings& notices);

} // namespace ckit::request
