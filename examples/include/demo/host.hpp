// What every example needs on the host: device memory, inputs, timing and a comparison.
#pragma once

#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace demo {

using half = _Float16;
using half4 = half __attribute__((ext_vector_type(4)));
using half8 = half __attribute__((ext_vector_type(8)));

inline void check(hipError_t error) {
    if (error != hipSuccess) {
        std::fprintf(stderr, "HIP error: %s\n", hipGetErrorString(error));
        std::exit(1);
    }
}

template <typename T>
class DeviceBuffer {
public:
    explicit DeviceBuffer(std::size_t count) : count_(count) { check(hipMalloc(&data_, count * sizeof(T))); }
    explicit DeviceBuffer(const std::vector<T>& values) : DeviceBuffer(values.size()) {
        check(hipMemcpy(data_, values.data(), count_ * sizeof(T), hipMemcpyHostToDevice));
    }
    DeviceBuffer(const DeviceBuffer&) = delete;
    DeviceBuffer& operator=(const DeviceBuffer&) = delete;
    ~DeviceBuffer() { check(hipFree(data_)); }

    T* get() const { return data_; }

    std::vector<T> to_host() const {
        std::vector<T> values(count_);
        check(hipMemcpy(values.data(), data_, count_ * sizeof(T), hipMemcpyDeviceToHost));
        return values;
    }

private:
    T* data_ = nullptr;
    std::size_t count_;
};

/// Multiples of 1/64 from -2 to 2, which fp16 holds exactly.
template <typename T>
std::vector<T> random_values(std::size_t count, unsigned seed) {
    std::vector<T> values(count);
    for (auto& value : values) {
        seed = seed * 1664525 + 1013904223;
        value = static_cast<T>(static_cast<float>(seed >> 24) / 64 - 2);
    }
    return values;
}

/// Milliseconds per call.
template <typename Launch>
float time_kernel(int warmup, int repeat, Launch launch) {
    hipEvent_t start = nullptr;
    hipEvent_t stop = nullptr;
    check(hipEventCreate(&start));
    check(hipEventCreate(&stop));
    for (int i = 0; i < warmup; ++i) {
        launch();
    }
    check(hipEventRecord(start));
    for (int i = 0; i < repeat; ++i) {
        launch();
    }
    check(hipGetLastError());
    check(hipEventRecord(stop));
    check(hipEventSynchronize(stop));
    float milliseconds = 0;
    check(hipEventElapsedTime(&milliseconds, start, stop));
    check(hipEventDestroy(start));
    check(hipEventDestroy(stop));
    return milliseconds / static_cast<float>(repeat);
}

/// Prints the first few values that differ by more than the tolerance, relative to 1 + |reference|.
template <typename T, typename Reference>
bool check_err(const std::vector<T>& out, const std::vector<Reference>& reference, float tolerance) {
    std::size_t errors = 0;
    for (std::size_t i = 0; i < out.size(); ++i) {
        const auto got = static_cast<float>(out[i]);
        const auto wanted = static_cast<float>(reference[i]);
        if (!(std::abs(got - wanted) <= tolerance * (1 + std::abs(wanted))) && ++errors <= 4) {
            std::printf("Error: Incorrect results! out[%zu] != ref[%zu]: %g != %g\n", i, i, got, wanted);
        }
    }
    if (errors > 0) {
        std::printf("number of errors: %zu of %zu\n", errors, out.size());
    }
    return errors == 0;
}

} // namespace demo
