// The wave sweeps a window over a strip of four tiles, so that one load of A serves four products.
#include "../common/gemm.hpp"

using namespace tutorial;

constexpr index_t strip = 4;

__global__ void __launch_bounds__(64) gemm_kernel(GemmOperands p) {
    const index_t row = blockIdx.x * 16;
    const index_t column = blockIdx.y * 16 * strip;
    auto a_window = window_at<WaveGemm::AWarpDstrEncoding>(matrix_view(p.a, p.m, p.k), row, 0);
    auto b_window = window_at<WaveGemm::BWarpDstrEncoding>(matrix_view(p.b, p.n, p.k), column, 0);

    // Registers have no addresses, so each index into `c` must be a constant. `static_for` sees to that.
    WaveGemm::CWarpTensor c[strip];
    static_for<0, strip, 1>{}([&](auto tile) { clear_tile(c[tile]); });

    for (index_t k = 0; k < p.k; k += 32) {
        const auto a = load_tile(a_window);
        static_for<0, strip, 1>{}([&](auto tile) {
            WaveGemm{}(c[tile], a, load_tile(b_window));
            move_tile_window(b_window, {16, 0});
        });
        move_tile_window(a_window, {0, 32});
        move_tile_window(b_window, {-16 * strip, 32});
    }

    auto c_window = window_at<WaveGemm::CWarpDstrEncoding>(matrix_view(p.c, p.m, p.n), row, column);
    static_for<0, strip, 1>{}([&](auto tile) {
        store_tile(c_window, c[tile]);
        move_tile_window(c_window, {0, 16});
    });
}

int main(int argc, char** argv) {
    return run_gemm({gemm_kernel, 64, {16, 16 * strip, 32}}, argc, argv);
}
