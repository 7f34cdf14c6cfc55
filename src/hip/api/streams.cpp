// Streams and events. hip/streams.hpp says why waiting for them only checks their handles.
#include "hip/runtime.hpp"

namespace ckit::hip {
namespace {

constexpr unsigned stream_non_blocking = 1;
constexpr int lowest_priority = 1;
constexpr int highest_priority = -1;

constexpr unsigned event_disable_timing = 2;
constexpr unsigned event_interprocess = 4;
constexpr unsigned all_event_flags = 0xe000'0007;

Result on_stream(Handle stream) {
    return call([&] { require_stream(stream); });
}

std::chrono::steady_clock::time_point time_of(Handle handle) {
    const Event event = runtime().events.get(handle);
    require(event.time && (event.flags & event_disable_timing) == 0, Result::invalid_handle);
    return *event.time;
}

template <typename Word>
Result write_value(Handle stream, void* to, Word value) {
    return call([&] {
        require_stream(stream);
        require(runtime().allocations.check_range(to, sizeof value));
        runtime().device.copy(to, &value, sizeof value);
    });
}

} // namespace

CKIT_HIP Result hipStreamCreateWithPriority(Handle* stream, unsigned flags, int priority) {
    return call([&] {
        require(stream != nullptr && flags <= stream_non_blocking);
        *stream = runtime().streams.add({flags, std::clamp(priority, highest_priority, lowest_priority)});
    });
}

CKIT_HIP Result hipStreamCreateWithFlags(Handle* stream, unsigned flags) {
    return hipStreamCreateWithPriority(stream, flags, 0);
}

CKIT_HIP Result hipStreamCreate(Handle* stream) {
    return hipStreamCreateWithFlags(stream, 0);
}

CKIT_HIP Result hipStreamDestroy(Handle stream) {
    return call([&] { runtime().streams.remove(stream); });
}

CKIT_HIP Result hipStreamSynchronize(Handle stream) {
    return on_stream(stream);
}

CKIT_HIP Result hipStreamQuery(Handle stream) {
    return on_stream(stream);
}

CKIT_HIP Result hipStreamGetFlags(Handle stream, unsigned* flags) {
    return call([&] { required(flags) = require_stream(stream).flags; });
}

CKIT_HIP Result hipStreamGetPriority(Handle stream, int* priority) {
    return call([&] { required(priority) = require_stream(stream).priority; });
}

CKIT_HIP Result hipStreamGetDevice(Handle stream, int* device) {
    return call([&] {
        require_stream(stream);
        required(device) = 0;
    });
}

CKIT_HIP int hipGetStreamDeviceId(Handle stream) {
    return on_stream(stream) == Result::success ? 0 : -1;
}

CKIT_HIP Result hipDeviceGetStreamPriorityRange(int* lowest, int* highest) {
    return call([&] {
        set_if_wanted(lowest, lowest_priority);
        set_if_wanted(highest, highest_priority);
    });
}

/// CK counts the compute units by this mask.
CKIT_HIP Result hipExtStreamGetCUMask(Handle stream, std::uint32_t words, std::uint32_t* mask) {
    return call([&] {
        require_stream(stream);
        const unsigned units = runtime().compute_units();
        require(mask != nullptr && words >= (units + 31) / 32);
        std::fill_n(mask, words, 0);
        for (unsigned unit = 0; unit < units; ++unit) {
            mask[unit / 32] |= 1U << unit % 32;
        }
    });
}

/// No stream can be: hipStreamBeginCapture is not implemented.
CKIT_HIP Result hipStreamIsCapturing(Handle stream, int* status) {
    return call([&] {
        require_stream(stream);
        required(status) = 0;
    });
}

CKIT_HIP Result hipStreamGetCaptureInfo(Handle stream, int* status, std::uint64_t* /*capture*/) {
    return hipStreamIsCapturing(stream, status);
}

CKIT_HIP Result hipThreadExchangeStreamCaptureMode(int* mode) {
    thread_local int current = 0;
    return call([&] { std::swap(required(mode), current); });
}

CKIT_HIP Result hipStreamWaitEvent(Handle stream, Handle event, unsigned flags) {
    return call([&] {
        require_stream(stream);
        runtime().events.get(event);
        require(flags == 0);
    });
}

CKIT_HIP Result hipStreamAddCallback(Handle stream, void (*callback)(Handle, Result, void*), void* data,
                                     unsigned flags) {
    return call([&] {
        require_stream(stream);
        require(callback != nullptr && flags == 0);
        callback(stream, Result::success, data);
    });
}

CKIT_HIP Result hipLaunchHostFunc(Handle stream, void (*function)(void*), void* data) {
    return call([&] {
        require_stream(stream);
        required(function)(data);
    });
}

CKIT_HIP Result hipStreamWriteValue32(Handle stream, void* to, std::uint32_t value, unsigned /*flags*/) {
    return write_value(stream, to, value);
}

CKIT_HIP Result hipStreamWriteValue64(Handle stream, void* to, std::uint64_t value, unsigned /*flags*/) {
    return write_value(stream, to, value);
}

CKIT_HIP Result hipEventCreateWithFlags(Handle* event, unsigned flags) {
    return call([&] {
        require(event != nullptr && (flags & ~all_event_flags) == 0);
        require((flags & event_interprocess) == 0 || (flags & event_disable_timing) != 0);
        *event = runtime().events.add({flags});
    });
}

CKIT_HIP Result hipEventCreate(Handle* event) {
    return hipEventCreateWithFlags(event, 0);
}

CKIT_HIP Result hipEventDestroy(Handle event) {
    return call([&] { runtime().events.remove(event); });
}

CKIT_HIP Result hipEventRecord(Handle event, Handle stream) {
    return call([&] {
        require_stream(stream);
        record_event(event);
    });
}

CKIT_HIP Result hipEventRecordWithFlags(Handle event, Handle stream, unsigned /*for_captures*/) {
    return hipEventRecord(event, stream);
}

CKIT_HIP Result hipEventQuery(Handle event) {
    return call([&] { runtime().events.get(event); });
}

CKIT_HIP Result hipEventSynchronize(Handle event) {
    return hipEventQuery(event);
}

/// The time that the simulation took, which says nothing of a GPU's.
CKIT_HIP Result hipEventElapsedTime(float* milliseconds, Handle start, Handle stop) {
    return call([&] {
        require(milliseconds != nullptr);
        *milliseconds = std::chrono::duration<float, std::milli>(time_of(stop) - time_of(start)).count();
    });
}

} // namespace ckit::hip
