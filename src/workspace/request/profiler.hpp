// ckProfiler: one program whose operations each register from a source of their own.
#pragma once

#include "workspace/request/catalog.hpp"

namespace ckit::workspace::request {

/// The operation that this source registers.
std::optional<Operation> operation_in(const Path& source);

/// What the entry's operation needs, but for its data types.
ProfilerPart profiler_part(const Checkout& checkout, const Entry& entry);

} // namespace ckit::workspace::request
