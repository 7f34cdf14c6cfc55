// Lesson 07's GEMM, with each tile of A and B fetched once and shared through LDS. Lessons 09 and 10 run this same
// kernel with other layouts.
#pragma once

#include "../tutorial_07_y_repetition/block_tile.hpp"

namespace tutorial {

/// For copying `Rows` x 64: every element has one owner, and eight neighbouring lanes take one row of 128 bytes.
template <index_t Rows>
using CopyEncoding = tile_distribution_encoding<sequence<>, tuple<sequence<Rows / 32, 4, 8>, sequence<8, 8>>,
                                                tuple<sequence<1>, sequence<1, 2>>, // P: the wave, then the lane
                                                tuple<sequence<1>, sequence<2, 0>>, //
                                                sequence<1, 2>, sequence<0, 1>>;    // Y

/// `Layout::descriptor()` says where each element of a 64 x 64 tile lies in LDS.
template <typename Layout>
__global__ void __launch_bounds__(256) gemm_kernel(GemmOperands p) {
    using Block = BlockTile<64>;
    using Copy = CopyEncoding<64>;
    const index_t row = blockIdx.x * 64;
    const index_t column = blockIdx.y * 64;
    auto a_global = window_at<Copy>(matrix_view(p.a, p.m, p.k), row, 0);
    auto b_global = window_at<Copy>(matrix_view(p.b, p.n, p.k), column, 0);

    constexpr auto layout = Layout::descriptor();
    alignas(16) __shared__ half_t lds[2][layout.get_element_space_size()];
    const auto a_lds = make_tensor_view<address_space_enum::lds>(&lds[0][0], layout);
    const auto b_lds = make_tensor_view<address_space_enum::lds>(&lds[1][0], layout);
    auto a_write = window_at<Copy>(a_lds, 0, 0);
    auto b_write = window_at<Copy>(b_lds, 0, 0);
    const auto a_read = window_at<Block::A>(a_lds, 0, 0);
    const auto b_read = window_at<Block::B>(b_lds, 0, 0);

    auto c = Block::zeros();
    for (index_t k = 0; k < p.k; k += 64) {
        store_tile(a_write, load_tile(a_global));
        store_tile(b_write, load_tile(b_global));
        block_sync_lds(); // every wave has written
        Block::multiply_add(c, load_tile(a_read), load_tile(b_read));
        block_sync_lds(); // every wave has read
        move_tile_window(a_global, {0, 64});
        move_tile_window(b_global, {0, 64});
    }

    auto c_window = window_at<Block::C>(matrix_view(p.c, p.m, p.n), row, column);
    store_tile(c_window, c);
}

} // namespace tutorial
