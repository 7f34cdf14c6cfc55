// The same transforms twice. As an adaptor they end in (row, column); on a descriptor they end in an offset.
#include "../common/host.hpp"

using namespace tutorial;

constexpr index_t rows = 4;
constexpr index_t columns = 8;
constexpr index_t stride = 10;

/// (row, column) <- (tile's row, tile's column, row in the tile, column in the tile), for tiles of 2 x 4.
struct Tiling {
    CK_TILE_HOST_DEVICE static constexpr auto transforms() {
        return make_tuple(make_unmerge_transform(make_tuple(number<2>{}, number<2>{})),
                          make_unmerge_transform(make_tuple(number<2>{}, number<4>{})));
    }
    using Lower = tuple<sequence<0>, sequence<1>>;
    using Upper = tuple<sequence<0, 2>, sequence<1, 3>>;
};

/// Gathers the matrix tile by tile, once in each way.
__global__ void gather_kernel(const int* in, int* by_adaptor, int* by_descriptor) {
    const index_t thread = threadIdx.x;
    const auto index = make_multi_index(thread / 16, thread / 8 % 2, thread / 4 % 2, thread % 4);
    const auto matrix = make_naive_tensor_descriptor(make_tuple(rows, columns), make_tuple(stride, 1));

    const auto adaptor = make_single_stage_tensor_adaptor(Tiling::transforms(), Tiling::Lower{}, Tiling::Upper{});
    const auto row_and_column = adaptor.calculate_bottom_index(index);
    by_adaptor[thread] = in[matrix.calculate_offset(row_and_column)];

    const auto tiled = transform_tensor_descriptor(matrix, Tiling::transforms(), Tiling::Lower{}, Tiling::Upper{});
    by_descriptor[thread] = in[tiled.calculate_offset(index)];
}

int main() {
    const OnDevice<int> in(counting<int>(rows * stride));
    const OnDevice<int> by_adaptor(rows * columns, -1);
    const OnDevice<int> by_descriptor(rows * columns, -1);
    gather_kernel<<<1, rows * columns>>>(in.get(), by_adaptor.get(), by_descriptor.get());
    print_rows("the offsets of each tile", by_descriptor.to_host(), 8);

    const auto reference = tabulate<int>(
        4, 8, [](int tile, int element) { return (tile / 2 * 2 + element / 4) * stride + tile % 2 * 4 + element % 4; });
    const bool adaptor_is_right = matches("adaptor", by_adaptor, reference);
    const bool descriptor_is_right = matches("descriptor", by_descriptor, reference);
    return adaptor_is_right && descriptor_is_right ? 0 : 1;
}
