// The names of errors, and the calling thread's last one.
#include "hip/call.hpp"

#include <algorithm>
#include <utility>

namespace ckit::hip {
namespace {

struct Description {
    int code;
    const char* name;
    const char* text; ///< as ROCm words it, because scripts and triage match these
};

constexpr Description descriptions[] = {
    {0, "hipSuccess", "no error"},
    {1, "hipErrorInvalidValue", "invalid argument"},
    {2, "hipErrorOutOfMemory", "out of memory"},
    {3, "hipErrorNotInitialized", "initialization error"},
    {4, "hipErrorDeinitialized", "driver shutting down"},
    {9, "hipErrorInvalidConfiguration", "invalid configuration argument"},
    {12, "hipErrorInvalidPitchValue", "invalid pitch argument"},
    {13, "hipErrorInvalidSymbol", "invalid device symbol"},
    {17, "hipErrorInvalidDevicePointer", "invalid device pointer"},
    {21, "hipErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"},
    {35, "hipErrorInsufficientDriver", "driver version is insufficient for runtime version"},
    {52, "hipErrorMissingConfiguration", "__global__ function call is not configured"},
    {53, "hipErrorPriorLaunchFailure", "unspecified launch failure in prior launch"},
    {98, "hipErrorInvalidDeviceFunction", "invalid device function"},
    {100, "hipErrorNoDevice", "no ROCm-capable device is detected"},
    {101, "hipErrorInvalidDevice", "invalid device ordinal"},
    {200, "hipErrorInvalidImage", "device kernel image is invalid"},
    {201, "hipErrorInvalidContext", "invalid device context"},
    {205, "hipErrorMapFailed", "mapping of buffer object failed"},
    {209, "hipErrorNoBinaryForGpu", "no kernel image is available for execution on the device"},
    {215, "hipErrorUnsupportedLimit", "limit is not supported on this architecture"},
    {217, "hipErrorPeerAccessUnsupported", "peer access is not supported between these two devices"},
    {218, "hipErrorInvalidKernelFile", "invalid kernel file"},
    {301, "hipErrorFileNotFound", "file not found"},
    {302, "hipErrorSharedObjectSymbolNotFound", "shared object symbol not found"},
    {303, "hipErrorSharedObjectInitFailed", "shared object initialization failed"},
    {304, "hipErrorOperatingSystem", "OS call failed or operation not supported on this OS"},
    {400, "hipErrorInvalidHandle", "invalid resource handle"},
    {401, "hipErrorIllegalState", "the operation cannot be performed in the present state"},
    {500, "hipErrorNotFound", "named symbol not found"},
    {600, "hipErrorNotReady", "device not ready"},
    {700, "hipErrorIllegalAddress", "an illegal memory access was encountered"},
    {701, "hipErrorLaunchOutOfResources", "too many resources requested for launch"},
    {702, "hipErrorLaunchTimeOut", "the launch timed out and was terminated"},
    {704, "hipErrorPeerAccessAlreadyEnabled", "peer access is already enabled"},
    {705, "hipErrorPeerAccessNotEnabled", "peer access has not been enabled"},
    {708, "hipErrorSetOnActiveProcess", "cannot set while device is active in this process"},
    {709, "hipErrorContextIsDestroyed", "context is destroyed"},
    {710, "hipErrorAssert", "device-side assert triggered"},
    {712, "hipErrorHostMemoryAlreadyRegistered", "part or all of the requested memory range is already mapped"},
    {713, "hipErrorHostMemoryNotRegistered", "pointer does not correspond to a registered memory region"},
    {719, "hipErrorLaunchFailure", "unspecified launch failure"},
    {720, "hipErrorCooperativeLaunchTooLarge", "too many blocks in cooperative launch"},
    {801, "hipErrorNotSupported", "operation not supported"},
    {999, "hipErrorUnknown", "unknown error"},
};

/// An unknown code gets the last row.
const Description& describe(Result result) {
    return *std::ranges::find(descriptions, std::end(descriptions) - 1, static_cast<int>(result), &Description::code);
}

Result write_text(Result result, const char** to, const char* Description::* member) {
    if (to == nullptr || describe(result).code != static_cast<int>(result)) {
        return Result::invalid_value;
    }
    *to = describe(result).*member;
    return Result::success;
}

} // namespace

CKIT_HIP const char* hipGetErrorName(Result result) {
    return describe(result).name;
}

CKIT_HIP const char* hipGetErrorString(Result result) {
    return describe(result).text;
}

CKIT_HIP Result hipDrvGetErrorName(Result result, const char** name) {
    return write_text(result, name, &Description::name);
}

CKIT_HIP Result hipDrvGetErrorString(Result result, const char** text) {
    return write_text(result, text, &Description::text);
}

// ROCm 7 keeps an error until it is read. Before, the next call that succeeded cleared it.
CKIT_HIP Result hipPeekAtLastError() {
    return rocm_release() >= 7 ? thread_results().last_error : thread_results().last_call;
}

CKIT_HIP Result hipGetLastError() {
    const Result result = hipPeekAtLastError();
    thread_results() = {};
    return result;
}

CKIT_HIP Result hipExtGetLastError() {
    return std::exchange(thread_results().last_call, Result::success);
}

} // namespace ckit::hip
