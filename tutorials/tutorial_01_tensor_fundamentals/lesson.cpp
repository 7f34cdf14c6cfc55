// A descriptor turns an index into an offset. One copy kernel serves every layout, because it knows none.
#include "../common/host.hpp"

using namespace tutorial;

constexpr index_t rows = 4;
constexpr index_t columns = 6;

/// `number<>` puts a value into the type, so that the offsets cost nothing at run time. A plain integer works too.
CK_TILE_HOST_DEVICE constexpr auto layout(index_t row_stride, index_t column_stride) {
    return make_naive_tensor_descriptor(make_tuple(number<rows>{}, number<columns>{}),
                                        make_tuple(row_stride, column_stride));
}

template <typename Descriptor>
__global__ void copy_kernel(const int* in, Descriptor in_layout, int* out, Descriptor out_layout) {
    const index_t thread = threadIdx.x;
    const auto index = make_multi_index(thread / columns, thread % columns);
    out[out_layout.calculate_offset(index)] = in[in_layout.calculate_offset(index)];
}

template <typename Descriptor>
void print_offsets(const char* title, const Descriptor& descriptor) {
    const auto offset = [&](int row, int column) { return descriptor.calculate_offset(make_multi_index(row, column)); };
    print_rows(title, tabulate<int>(rows, columns, offset), columns);
    std::printf("  needs room for %d elements\n", static_cast<int>(descriptor.get_element_space_size()));
}

int main() {
    const auto spaced_rows = layout(8, 1);
    const auto column_major = layout(1, rows);
    print_offsets("strides (8, 1)", spaced_rows);
    print_offsets("strides (1, 4)", column_major);

    const OnDevice<int> in(counting<int>(spaced_rows.get_element_space_size()));
    const OnDevice<int> out(column_major.get_element_space_size(), -1);
    copy_kernel<<<1, rows * columns>>>(in.get(), spaced_rows, out.get(), column_major);

    const auto reference = tabulate<int>(columns, rows, [](int column, int row) { return 8 * row + column; });
    return matches("copy", out, reference) ? 0 : 1;
}
