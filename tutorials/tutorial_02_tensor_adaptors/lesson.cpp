// An adaptor turns an index into another index, through stages of transforms. No data moves until a kernel uses it.
#include "../common/host.hpp"

using namespace tutorial;

constexpr index_t side = 8;

/// Built from the bottom, which is nearest to memory. An index goes the other way: from the last stage to the first.
CK_TILE_HOST_DEVICE constexpr auto swizzle() {
    constexpr auto lengths = make_tuple(number<side>{}, number<side>{});

    // position <- (row, column)
    constexpr auto square = make_single_stage_tensor_adaptor(make_tuple(make_unmerge_transform(lengths)),
                                                             make_tuple(sequence<0>{}),     // lower dimensions
                                                             make_tuple(sequence<0, 1>{})); // upper dimensions

    // (row, column ^ row) <- (row, column)
    constexpr auto swizzled = transform_tensor_adaptor(square, make_tuple(make_xor_transform(lengths)),
                                                       make_tuple(sequence<0, 1>{}), make_tuple(sequence<0, 1>{}));

    // (thread / 8, thread % 8) <- thread
    return transform_tensor_adaptor(swizzled, make_tuple(make_merge_transform(lengths)), make_tuple(sequence<0, 1>{}),
                                    make_tuple(sequence<0>{}));
}

__global__ void scatter_kernel(int* out) {
    const index_t thread = threadIdx.x;
    const auto position = swizzle().calculate_bottom_index(make_multi_index(thread));
    out[position[number<0>{}]] = thread;
}

int main() {
    const OnDevice<int> out(side * side, -1);
    scatter_kernel<<<1, side * side>>>(out.get());
    print_rows("the thread that wrote each position", out.to_host(), side);

    const auto reference = tabulate<int>(side, side, [](int row, int column) { return side * row + (column ^ row); });
    return matches("scatter", out, reference) ? 0 : 1;
}
