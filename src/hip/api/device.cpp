// The one device: choosing it, its properties and limits, and the driver API's context.
#include "hip/properties.hpp"
#include "hip/runtime.hpp"

#include <cstring>

namespace ckit::hip {
namespace {

enum class Limit { stack_size, printf_fifo_size, malloc_heap_size };

constexpr std::size_t max_stack_bytes = 128 << 10;
constexpr int four_byte_banks = 1;

Handle primary_context() {
    return &runtime();
}

Result copy_text(char* to, int size, std::string_view text) {
    return call([&] {
        require(to != nullptr && size > 0);
        to[text.copy(to, size - 1)] = '\0';
    });
}

/// For a question whose answer never changes.
template <typename T>
Result answer(T* to, T value, int device = 0) {
    return call([&] {
        require_device(device);
        required(to) = value;
    });
}

Result on_device(int device) {
    return call([&] { require_device(device); });
}

} // namespace

CKIT_HIP Result hipInit(unsigned flags) {
    return call([&] { require(flags == 0); });
}

/// Major * 10^7 + minor * 10^5: the last release of ROCm 5 and 6, and the first of 7.
CKIT_HIP Result hipRuntimeGetVersion(int* version) {
    constexpr int versions[] = {50'700'000, 60'400'000, 70'000'000};
    return answer(version, versions[rocm_release() - 5]);
}

CKIT_HIP Result hipDriverGetVersion(int* version) {
    return hipRuntimeGetVersion(version);
}

CKIT_HIP Result hipGetDeviceCount(int* count) {
    return answer(count, 1);
}

CKIT_HIP Result hipGetDevice(int* device) {
    return answer(device, 0);
}

CKIT_HIP Result hipDeviceGet(int* device, int ordinal) {
    return answer(device, 0, ordinal);
}

CKIT_HIP Result hipSetDevice(int device) {
    return on_device(device);
}

CKIT_HIP Result hipDeviceSynchronize() {
    return on_device(0);
}

CKIT_HIP Result hipDeviceReset() {
    return call([] { runtime().allocations.release_all(); });
}

CKIT_HIP Result hipSetDeviceFlags(unsigned flags) {
    return call([&] {
        require(flags < 0x20);
        runtime().device_flags = flags;
    });
}

CKIT_HIP Result hipGetDeviceFlags(unsigned* flags) {
    return answer(flags, runtime().device_flags.load());
}

CKIT_HIP Result hipGetDeviceProperties(Properties5* properties, int device) {
    return answer(properties, properties5(), device);
}

CKIT_HIP Result hipGetDevicePropertiesR0000(Properties5* properties, int device) {
    return hipGetDeviceProperties(properties, device);
}

CKIT_HIP Result hipGetDevicePropertiesR0600(Properties6* properties, int device) {
    return answer(properties, properties6(), device);
}

CKIT_HIP Result hipDeviceGetAttribute(int* value, int attribute, int device) {
    return call([&] {
        require_device(device);
        const auto found = device_attribute(attribute);
        require(found.has_value());
        required(value) = *found;
    });
}

CKIT_HIP Result hipDeviceGetName(char* name, int size, int device) {
    return device == 0 ? copy_text(name, size, properties6().name) : on_device(device);
}

CKIT_HIP Result hipDeviceGetPCIBusId(char* id, int size, int device) {
    return device == 0 ? copy_text(id, size, "0000:00:00.0") : on_device(device);
}

CKIT_HIP Result hipDeviceGetUuid(std::array<char, 16>* uuid, int device) {
    return answer(uuid, std::to_array(properties6().uuid), device);
}

CKIT_HIP Result hipDeviceTotalMem(std::size_t* bytes, int device) {
    return answer(bytes, properties6().totalGlobalMem, device);
}

CKIT_HIP Result hipDeviceComputeCapability(int* major, int* minor, int device) {
    return call([&] {
        require_device(device);
        required(major) = properties6().major;
        required(minor) = properties6().minor;
    });
}

CKIT_HIP Result hipDeviceCanAccessPeer(int* can, int device, int peer) {
    return answer(can, 0, device | peer);
}

/// A device is not its own peer.
CKIT_HIP Result hipDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) {
    return call([] { throw Refusal{Result::invalid_device}; });
}

CKIT_HIP Result hipDeviceGetLimit(std::size_t* value, Limit limit) {
    return call([&] {
        const std::size_t values[] = {runtime().stack_bytes, Services::printf_buffer_bytes, runtime().heap_bytes};
        require(static_cast<unsigned>(limit) < std::size(values), Result::unsupported_limit);
        required(value) = values[static_cast<unsigned>(limit)];
    });
}

CKIT_HIP Result hipDeviceSetLimit(Limit limit, std::size_t value) {
    return call([&] {
        if (limit == Limit::stack_size) {
            require(value <= max_stack_bytes);
            runtime().stack_bytes = value;
        } else {
            require(limit == Limit::malloc_heap_size, Result::unsupported_limit);
            runtime().heap_bytes = value;
        }
    });
}

// AMD GPUs have no choice of cache split or bank size: HIP accepts these hints and ignores them.
CKIT_HIP Result hipDeviceSetCacheConfig(unsigned preference) {
    return call([&] { require(preference <= 3); });
}

CKIT_HIP Result hipDeviceGetCacheConfig(int* preference) {
    return answer(preference, 0);
}

CKIT_HIP Result hipDeviceSetSharedMemConfig(unsigned bank_size) {
    return call([&] { require(bank_size <= 2); });
}

CKIT_HIP Result hipDeviceGetSharedMemConfig(int* bank_size) {
    return answer(bank_size, four_byte_banks);
}

// Every context is the device's primary one.
CKIT_HIP Result hipDevicePrimaryCtxRetain(Handle* context, int device) {
    return answer(context, primary_context(), device);
}

CKIT_HIP Result hipDevicePrimaryCtxRelease(int device) {
    return on_device(device);
}

CKIT_HIP Result hipCtxCreate(Handle* context, unsigned /*flags*/, int device) {
    return hipDevicePrimaryCtxRetain(context, device);
}

CKIT_HIP Result hipCtxGetCurrent(Handle* context) {
    return hipDevicePrimaryCtxRetain(context, 0);
}

CKIT_HIP Result hipCtxSetCurrent(Handle context) {
    return call([&] { require(context == nullptr || context == primary_context(), Result::invalid_context); });
}

CKIT_HIP Result hipCtxDestroy(Handle context) {
    return call([&] { require(context == primary_context()); });
}

CKIT_HIP Result hipCtxGetDevice(int* device) {
    return hipGetDevice(device);
}

} // namespace ckit::hip
