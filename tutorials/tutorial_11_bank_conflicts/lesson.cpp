// One transpose under three layouts (layouts.hpp). Each is a kernel of its own, so one profile compares them.
#include "../common/windows.hpp"
#include "layouts.hpp"

using namespace tutorial;

/// Over the transposed tile. Thread t holds eight neighbours in a column: k = t / 8, m = 8 * (t % 8) + register.
using ColumnEncoding =
    tile_distribution_encoding<sequence<>, tuple<sequence<4, 8>, sequence<8, 8>>, tuple<sequence<1>, sequence<1, 2>>,
                               tuple<sequence<0>, sequence<1, 0>>, sequence<2>, sequence<1>>;

/// The same memory, indexed (k, m).
template <typename View>
CK_TILE_DEVICE auto with_indices_swapped(const View& view) {
    return transform_tensor_view(
        view, make_tuple(make_pass_through_transform(number<64>{}), make_pass_through_transform(number<32>{})),
        make_tuple(sequence<0>{}, sequence<1>{}), make_tuple(sequence<1>{}, sequence<0>{}));
}

template <typename Layout>
__global__ void __launch_bounds__(256) transpose_kernel(const half_t* in, half_t* out, index_t m, index_t k) {
    const index_t first_row = blockIdx.x * 64;
    auto in_window = window_at<RowEncoding>(matrix_view(in, m, k), first_row, 0);
    auto out_window = window_at<ColumnEncoding>(matrix_view(out, k, m), 0, first_row);

    alignas(16) __shared__ half_t lds[64 * 32];
    const auto tile = make_tensor_view<address_space_enum::lds>(&lds[0], Layout::descriptor());
    auto by_rows = window_at<RowEncoding>(tile, 0, 0);
    const auto by_columns = window_at<ColumnEncoding>(with_indices_swapped(tile), 0, 0);

    for (index_t done = 0; done < k; done += 32) {
        store_tile(by_rows, load_tile(in_window)); // one 16-byte write
        block_sync_lds();
        const auto columns = load_tile(by_columns); // eight 2-byte reads
        block_sync_lds();
        store_tile(out_window, columns);
        move_tile_window(in_window, {0, 32});
        move_tile_window(out_window, {32, 0});
    }
}

template <typename Layout>
bool transposes(const char* name) {
    constexpr index_t m = 256;
    constexpr index_t k = 128;
    const auto values = random_halves(m * k, 1);
    const OnDevice<half_t> in(values);
    const OnDevice<half_t> out(k * m, NAN);
    transpose_kernel<Layout><<<m / 64, 256>>>(in.get(), out.get(), m, k);
    return matches(name, out, tabulate<half_t>(k, m, [&](int column, int row) { return values[row * k + column]; }));
}

// Named, because a profile shortens template arguments.
struct KeyPer2Rows : Xor<2> {};
struct KeyPer8Rows : Xor<8> {};

int main() {
    const bool plain = transposes<Plain>("plain");
    const bool usual = transposes<KeyPer2Rows>("key m / 2 % 8");
    const bool searched = transposes<KeyPer8Rows>("key m / 8 % 8");
    return plain && usual && searched ? 0 : 1;
}
