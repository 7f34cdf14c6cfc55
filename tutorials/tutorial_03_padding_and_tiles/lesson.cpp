// A wave works on a whole tile at once, through a window. Padding makes any matrix a whole number of tiles.
#include "../common/host.hpp"

using namespace tutorial;

constexpr index_t tile_side = 16;

/// Which lane holds which element: row = lane / 4, column = 4 * (lane % 4) + register.
using TileEncoding = tile_distribution_encoding<sequence<>,                          // R: no copies
                                                tuple<sequence<16>, sequence<4, 4>>, // H: factors of row and column
                                                tuple<sequence<1, 2>>, tuple<sequence<0, 0>>, // P: the lane's factors
                                                sequence<2>, sequence<1>>;                    // Y: the register's

struct Shape {
    index_t rows, columns, stride;
};

template <typename T>
CK_TILE_DEVICE auto padded_window(T* data, Shape shape) {
    constexpr auto tile = make_tuple(number<tile_side>{}, number<tile_side>{});

    // A view is a descriptor and a pointer. The numbers promise that runs of 4 elements are adjacent and aligned.
    const auto view = make_naive_tensor_view<address_space_enum::global>(
        data, make_tuple(shape.rows, shape.columns), make_tuple(shape.stride, 1), number<4>{}, number<1>{});
    const auto padded = pad_tensor_view(view, tile, sequence<true, true>{});

    const index_t row = blockIdx.x * tile_side;
    const index_t column = blockIdx.y * tile_side;
    return make_tile_window(padded, tile, {row, column}, make_static_tile_distribution(TileEncoding{}));
}

__global__ void __launch_bounds__(64) add_one_kernel(const float* in, float* out, Shape shape) {
    auto tile = load_tile(padded_window(in, shape));
    tile_elementwise_inout([](float& value) { value += 1; }, tile);
    auto out_window = padded_window(out, shape);
    store_tile(out_window, tile);
}

int main() {
    // The matrix is a corner of its buffer, so that a store past its edge would show.
    constexpr Shape shape{20, 36, 48};
    constexpr index_t buffer_rows = 32;
    constexpr float untouched = -1;
    const OnDevice<float> in(counting<float>(buffer_rows * shape.stride));
    const OnDevice<float> out(buffer_rows * shape.stride, untouched);

    const dim3 grid(integer_divide_ceil(shape.rows, tile_side), integer_divide_ceil(shape.columns, tile_side));
    add_one_kernel<<<grid, 64>>>(in.get(), out.get(), shape);
    std::printf("%d x %d in %u x %u tiles\n", shape.rows, shape.columns, grid.x, grid.y);

    const auto reference = tabulate<float>(buffer_rows, shape.stride, [&](int row, int column) {
        return row < shape.rows && column < shape.columns ? row * shape.stride + column + 1 : untouched;
    });
    return matches("the matrix and its margin", out, reference) ? 0 : 1;
}
