#include "hip/streams.hpp"

#include "hip/runtime.hpp"

namespace ckit::hip {

Stream require_stream(Handle stream) {
    constexpr std::uintptr_t last_default_stream = 2; ///< null, hipStreamLegacy and hipStreamPerThread
    return address_of(stream) <= last_default_stream ? Stream{} : runtime().streams.get(stream);
}

void record_event(Handle event) {
    runtime().events.set(event, {runtime().events.get(event).flags, std::chrono::steady_clock::now()});
}

} // namespace ckit::hip
