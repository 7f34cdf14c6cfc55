// Short forms of the calls that lesson 03 spells out.
#pragma once

#include "host.hpp"

namespace tutorial {

/// A row-major matrix in global memory. Its rows must be multiples of 16 bytes, the widest load.
template <typename T>
CK_TILE_DEVICE auto matrix_view(T* data, index_t rows, index_t columns) {
    constexpr index_t vector_length = 16 / sizeof(T);
    return make_naive_tensor_view<address_space_enum::global>(data, make_tuple(rows, columns), make_tuple(columns, 1),
                                                              number<vector_length>{}, number<1>{});
}

/// A window that starts at (row, column), and has the size of the tile that the encoding describes.
template <typename Encoding, typename View>
CK_TILE_DEVICE auto window_at(const View& view, index_t row, index_t column) {
    constexpr auto distribution = make_static_tile_distribution(Encoding{});
    return make_tile_window(view, distribution.get_lengths(), {row, column}, distribution);
}

} // namespace tutorial
