// The sweep moves into the distribution (block_tile.hpp), and the kernel is as short as lesson 05's again.
#include "block_tile.hpp"

using namespace tutorial;

using Block = BlockTile<64>;

__global__ void __launch_bounds__(256) gemm_kernel(GemmOperands p) {
    const index_t row = blockIdx.x * 64;
    const index_t column = blockIdx.y * 64;
    auto a_window = window_at<Block::A>(matrix_view(p.a, p.m, p.k), row, 0);
    auto b_window = window_at<Block::B>(matrix_view(p.b, p.n, p.k), column, 0);

    auto c = Block::zeros();
    for (index_t k = 0; k < p.k; k += 64) {
        Block::multiply_add(c, load_tile(a_window), load_tile(b_window));
        move_tile_window(a_window, {0, 64});
        move_tile_window(b_window, {0, 64});
    }

    auto c_window = window_at<Block::C>(matrix_view(p.c, p.m, p.n), row, column);
    store_tile(c_window, c);
}

int main(int argc, char** argv) {
    return run_gemm({gemm_kernel, 256, {64, 64, 64}}, argc, argv);
}
