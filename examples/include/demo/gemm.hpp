// C[m][n] = sum over k of A[m][k] * B[n][k], in fp16 with fp32 sums, on MFMA instructions.
#pragma once

#include "demo/host.hpp"

namespace demo {

constexpr int gemm_tile = 128;  // a workgroup's square of C; each of its four waves has a quarter
constexpr int gemm_tile_k = 32; // the slice of k that is in LDS at a time
constexpr int gemm_threads = 256;
constexpr int gemm_lds_row = gemm_tile_k + 8; // the padding spreads the rows over the banks

using float16 = float __attribute__((ext_vector_type(16)));

/// Copies a 128 x 32 slice into LDS, 16 bytes at a time.
__device__ inline void stage(half* lds, const half* slice, int k) {
    for (int chunk = static_cast<int>(threadIdx.x); chunk < gemm_tile * gemm_tile_k / 8; chunk += gemm_threads) {
        const int row = chunk / (gemm_tile_k / 8);
        const int column = chunk % (gemm_tile_k / 8) * 8;
        *reinterpret_cast<half8*>(lds + row * gemm_lds_row + column) =
            *reinterpret_cast<const half8*>(slice + static_cast<std::size_t>(row) * k + column);
    }
}

/// A lane's share of a 32 x 8 operand: four consecutive k of row `lane % 32`.
__device__ inline half4 operand(const half* lds, int first_row, int first_k, int lane) {
    return *reinterpret_cast<const half4*>(lds + (first_row + lane % 32) * gemm_lds_row + first_k + lane / 32 * 4);
}

template <int Repeat = 2>
__global__ void __launch_bounds__(gemm_threads) gemm_kernel(const half* a, const half* b, half* c, int n, int k) {
    __shared__ __attribute__((aligned(16))) half a_lds[gemm_tile * gemm_lds_row];
    __shared__ __attribute__((aligned(16))) half b_lds[gemm_tile * gemm_lds_row];
    const int lane = static_cast<int>(threadIdx.x) % 64;
    const int wave = static_cast<int>(threadIdx.x) / 64;
    const int wave_m = wave / 2 * 64;
    const int wave_n = wave % 2 * 64;
    const std::size_t tile_m = blockIdx.y * gemm_tile;
    const std::size_t tile_n = blockIdx.x * gemm_tile;

    float16 sums[Repeat][Repeat] = {};
    for (int slice = 0; slice < k; slice += gemm_tile_k) {
        stage(a_lds, a + tile_m * k + slice, k);
        stage(b_lds, b + tile_n * k + slice, k);
        __syncthreads();
        for (int step = 0; step < gemm_tile_k; step += 8) {
            for (int i = 0; i < Repeat; ++i) {
                for (int j = 0; j < Repeat; ++j) {
                    sums[i][j] = __builtin_amdgcn_mfma_f32_32x32x8f16(operand(a_lds, wave_m + 32 * i, step, lane),
                                                                      operand(b_lds, wave_n + 32 * j, step, lane),
                                                                      sums[i][j], 0, 0, 0);
                }
            }
        }
        __syncthreads();
    }

    for (int i = 0; i < Repeat; ++i) {
        for (int j = 0; j < Repeat; ++j) {
            for (int r = 0; r < 16; ++r) {
                const auto row = tile_m + wave_m + 32 * i + r / 4 * 8 + lane / 32 * 4 + r % 4;
                c[row * n + tile_n + wave_n + 32 * j + lane % 32] = static_cast<half>(sums[i][j][r]);
            }
        }
    }
}

class Gemm {
public:
    static bool supports(int m, int n, int k) {
        return m > 0 && n > 0 && k > 0 && m % gemm_tile == 0 && n % gemm_tile == 0 && k % gemm_tile_k == 0;
    }

    Gemm(int m, int n, int k)
        : m_(m), n_(n), k_(k), a_(random_values<half>(std::size_t(m) * k, 1)),
          b_(random_values<half>(std::size_t(n) * k, 2)), a_device_(a_), b_device_(b_), c_device_(std::size_t(m) * n) {}

    void launch() const {
        gemm_kernel<<<dim3(n_ / gemm_tile, m_ / gemm_tile), gemm_threads>>>(a_device_.get(), b_device_.get(),
                                                                            c_device_.get(), n_, k_);
    }

    bool verify() const {
        const std::vector<float> a(a_.begin(), a_.end());
        const std::vector<float> b(b_.begin(), b_.end());
        std::vector<float> reference(std::size_t(m_) * n_);
        for (std::size_t at = 0; at < reference.size(); ++at) {
            for (int k = 0; k < k_; ++k) {
                reference[at] += a[at / n_ * k_ + k] * b[at % n_ * k_ + k];
            }
        }
        return check_err(c_device_.to_host(), reference, 1e-3F);
    }

private:
    int m_;
    int n_;
    int k_;
    std::vector<half> a_;
    std::vector<half> b_;
    DeviceBuffer<half> a_device_;
    DeviceBuffer<half> b_device_;
    DeviceBuffer<half> c_device_;
};

} // namespace demo
