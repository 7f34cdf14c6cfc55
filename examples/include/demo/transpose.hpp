// An fp16 transpose through a 64 x 32 tile in LDS. The layouts differ only in where element (m, k) lies in the
// tile's 4 KB, and so in their bank conflicts.
#pragma once

#include "demo/host.hpp"

namespace demo {

struct PlainLayout {
    __device__ static int offset(int m, int k) { return 32 * m + k; }
};

/// Two rows make a line of eight 16-byte chunks, which are permuted by a key that changes every `Rows` rows.
template <int Rows>
struct SwizzledLayout {
    __device__ static int offset(int m, int k) {
        return 64 * (m / 2) + 8 * ((4 * (m % 2) + k / 8) ^ (m / Rows % 8)) + k % 8;
    }
};

using XorLayout = SwizzledLayout<2>;

/// A read takes rows that are eight apart, so it is those that need different keys.
using ConflictFreeLayout = SwizzledLayout<8>;

template <typename Layout>
__global__ void __launch_bounds__(256) transpose_kernel(const half* in, half* out, int rows, int columns) {
    __shared__ __attribute__((aligned(16))) half tile[64 * 32];
    const int t = static_cast<int>(threadIdx.x);
    const std::size_t first_row = blockIdx.x * 64;

    for (int first_column = 0; first_column < columns; first_column += 32) {
        const int m = t / 4;
        const int k = t % 4 * 8;
        *reinterpret_cast<half8*>(tile + Layout::offset(m, k)) =
            *reinterpret_cast<const half8*>(in + (first_row + m) * columns + first_column + k);
        __syncthreads();

        half8 column;
        for (int j = 0; j < 8; ++j) {
            column[j] = tile[Layout::offset(t % 8 * 8 + j, t / 8)];
        }
        *reinterpret_cast<half8*>(out + std::size_t(first_column + t / 8) * rows + first_row + t % 8 * 8) = column;
        __syncthreads();
    }
}

/// Transposes a matrix whose sizes are multiples of the tile's, and compares with the CPU.
template <typename Layout>
bool transpose_is_right(int rows, int columns) {
    const auto in = random_values<half>(std::size_t(rows) * columns, 3);
    const DeviceBuffer<half> in_device(in);
    const DeviceBuffer<half> out_device(in.size());
    transpose_kernel<Layout><<<rows / 64, 256>>>(in_device.get(), out_device.get(), rows, columns);
    check(hipGetLastError());

    std::vector<half> reference(in.size());
    for (std::size_t at = 0; at < in.size(); ++at) {
        reference[at % columns * rows + at / columns] = in[at];
    }
    return check_err(out_device.to_host(), reference, 0);
}

} // namespace demo
