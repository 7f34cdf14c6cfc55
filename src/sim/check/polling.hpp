// Recognises the wait of a flag hand-off. It has to be read from the code: an atomic load of LDS is the same
// instruction as a plain one, and where the producer happened to run first, the loop is never seen to turn.
#pragma once

#include "sim/program.hpp"

namespace ckit::sim::check {

/// Whether the load's value decides a branch, and the load is in, or just before, a small loop that does nothing but
/// read one address again and again.
bool is_poll(const Program& program, const Instruction& load);

} // namespace ckit::sim::check
