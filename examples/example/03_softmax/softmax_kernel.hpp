#pragma once

#include "softmax_fwd.hpp"

/// One wave takes one row, and keeps it in registers.
template <typename Traits>
__global__ void __launch_bounds__(64) softmax_kernel(softmax_args args) {
    using T = typename Traits::DataType;
    const auto row = std::size_t(blockIdx.x) * args.columns;
    const int lane = static_cast<int>(threadIdx.x);

    float values[Traits::per_lane];
    float largest = -INFINITY;
    for (int i = 0; i < Traits::per_lane; ++i) {
        const int column = lane + 64 * i;
        values[i] =
            column < args.columns ? static_cast<float>(static_cast<const T*>(args.in)[row + column]) : -INFINITY;
        largest = fmaxf(largest, values[i]);
    }
    for (int distance = 32; distance > 0; distance /= 2) {
        largest = fmaxf(largest, __shfl_xor(largest, distance));
    }

    float sum = 0;
    for (auto& value : values) {
        value = expf(value - largest);
        sum += value;
    }
    for (int distance = 32; distance > 0; distance /= 2) {
        sum += __shfl_xor(sum, distance);
    }

    for (int i = 0; i < Traits::per_lane; ++i) {
        if (const int column = lane + 64 * i; column < args.columns) {
            static_cast<T*>(args.out)[row + column] = static_cast<T>(values[i] / sum);
        }
    }
}
