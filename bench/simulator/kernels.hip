// usage: kernels gemm|softmax|axpy|silu SIZE
// Prints the kernel's best time, and fails if a sample of its results is wrong. It allocates only device memory: three
// arrays of SIZE elements, or of SIZE × SIZE for the GEMM.
#include <hip/hip_runtime.h>

#include "work.hpp"

#include <string>

using Half4 = _Float16 __attribute__((ext_vector_type(4)));
using Half8 = _Float16 __attribute__((ext_vector_type(8)));
using Float16 = float __attribute__((ext_vector_type(16)));

constexpr int threads = 256;
constexpr int tile = 128;
constexpr int depth = 32;

/// C = A × Bᵀ. Four waves stage tiles of 128 × 32 through LDS, and each keeps 64 × 64 of C.
__global__ __launch_bounds__(threads) void gemm(const _Float16* a, const _Float16* b, float* c, int size) {
    __shared__ Half8 tiles[2][tile][depth / 8 + 1];
    const int lane = threadIdx.x % 64;
    const int wave_row = threadIdx.x / 128 * 64;
    const int wave_column = threadIdx.x / 64 % 2 * 64;
    Float16 sums[2][2] = {};
    for (int k = 0; k < size; k += depth) {
        for (int pass = 0; pass < 2; ++pass) {
            const int row = threadIdx.x / 4 + 64 * pass;
            const int part = threadIdx.x % 4;
            tiles[0][row][part] = *reinterpret_cast<const Half8*>(a + (blockIdx.y * tile + row) * size + k + 8 * part);
            tiles[1][row][part] = *reinterpret_cast<const Half8*>(b + (blockIdx.x * tile + row) * size + k + 8 * part);
        }
        __syncthreads();
        for (int step = 0; step < depth / 16; ++step) {
            for (int i = 0; i < 2; ++i) {
                for (int j = 0; j < 2; ++j) {
                    const Half8 x = tiles[0][wave_row + 32 * i + lane % 32][2 * step + lane / 32];
                    const Half8 y = tiles[1][wave_column + 32 * j + lane % 32][2 * step + lane / 32];
                    sums[i][j] = __builtin_amdgcn_mfma_f32_32x32x8f16(x.lo, y.lo, sums[i][j], 0, 0, 0);
                    sums[i][j] = __builtin_amdgcn_mfma_f32_32x32x8f16(x.hi, y.hi, sums[i][j], 0, 0, 0);
                }
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int at = 0; at < 64; ++at) {
        const int item = at % 16;
        const int row = blockIdx.y * tile + wave_row + at / 32 * 32 + item / 4 * 8 + lane / 32 * 4 + item % 4;
        c[row * size + blockIdx.x * tile + wave_column + at / 16 % 2 * 32 + lane % 32] =
            sums[at / 32][at / 16 % 2][item];
    }
}

template <typename Combine>
__device__ float reduce(float value, float* of_waves, Combine combine) {
    for (int distance = 32; distance > 0; distance /= 2) {
        value = combine(value, __shfl_xor(value, distance));
    }
    if (threadIdx.x % 64 == 0) {
        of_waves[threadIdx.x / 64] = value;
    }
    __syncthreads();
    return combine(combine(of_waves[0], of_waves[1]), combine(of_waves[2], of_waves[3]));
}

/// A workgroup for each row.
__global__ __launch_bounds__(threads) void softmax(const float* in, float* out) {
    __shared__ float of_waves[2][4];
    const std::size_t first = std::size_t{blockIdx.x} * softmax_columns + threadIdx.x;
    float values[softmax_columns / threads];
    float largest = -INFINITY;
    for (int at = 0; at < softmax_columns / threads; ++at) {
        values[at] = in[first + at * threads];
        largest = fmaxf(largest, values[at]);
    }
    largest = reduce(largest, of_waves[0], [](float x, float y) { return fmaxf(x, y); });
    float sum = 0;
    for (float& value : values) {
        value = expf(value - largest);
        sum += value;
    }
    sum = reduce(sum, of_waves[1], [](float x, float y) { return x + y; });
    for (int at = 0; at < softmax_columns / threads; ++at) {
        out[first + at * threads] = values[at] / sum;
    }
}

/// A work-item for each element.
template <bool is_axpy>
__global__ void elementwise(const float* x, const float* y, float* out, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) {
        out[at] = is_axpy ? axpy(x[at], y[at]) : silu_times(x[at], y[at]);
    }
}

template <typename T>
T* inputs(std::size_t count) {
    T* values = nullptr;
    if (hipMallocManaged(&values, count * sizeof(T)) != hipSuccess) {
        std::exit(3);
    }
    for (std::size_t at = 0; at < count; ++at) {
        values[at] = static_cast<T>(input_at(at));
    }
    return values;
}

template <typename Launch, typename Expected>
int measure(const float* out, std::size_t count, Launch launch, Expected expected) {
    print_best_time([&] {
        launch();
        static_cast<void>(hipDeviceSynchronize());
    });
    for (std::size_t at = 0; at < count; at += count / 1000 + 1) {
        if (!(std::abs(out[at] - expected(at)) <= 1e-5F * std::abs(expected(at)))) {
            std::fprintf(stderr, "element %zu is %g, not %g\n", at, out[at], expected(at));
            return 1;
        }
    }
    return 0;
}

int measure_gemm(int size) {
    const std::size_t count = std::size_t{1} * size * size;
    const _Float16* a = inputs<_Float16>(count);
    const _Float16* b = inputs<_Float16>(count);
    float* c = inputs<float>(count);
    const auto expected = [&](std::size_t at) {
        float sum = 0;
        for (int k = 0; k < size; ++k) {
            sum += input_at(at / size * size + k) * input_at(at % size * size + k);
        }
        return sum;
    };
    return measure(c, count, [&] { gemm<<<dim3(size / tile, size / tile), threads>>>(a, b, c, size); }, expected);
}

float softmax_at(std::size_t at) {
    double sum = 0;
    for (int column = 0; column < softmax_columns; ++column) {
        sum += std::exp(input_at(at - at % softmax_columns + column));
    }
    return std::exp(input_at(at)) / sum;
}

int main(int argc, char** argv) {
    if (argc != 3) {
        return 2;
    }
    const std::string work = argv[1];
    const int size = std::stoi(argv[2]);
    if (work == "gemm") {
        return measure_gemm(size);
    }
    const float* x = inputs<float>(size);
    const float* y = inputs<float>(size);
    float* out = inputs<float>(size);
    if (work == "softmax") {
        return measure(out, size, [&] { softmax<<<size / softmax_columns, threads>>>(x, out); }, softmax_at);
    }
    const auto kernel = work == "axpy" ? elementwise<true> : elementwise<false>;
    return measure(
        out, size, [&] { kernel<<<(size + threads - 1) / threads, threads>>>(x, y, out, size); },
        [&](std::size_t at) { return work == "axpy" ? axpy(x[at], y[at]) : silu_times(x[at], y[at]); });
}
