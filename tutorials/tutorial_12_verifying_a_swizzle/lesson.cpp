// A right result does not prove a layout: reads and writes share its faults. This tests the layout itself.
#include "../common/windows.hpp"
#include "../tutorial_10_xor_lds/xor_layout.hpp"
#include "../tutorial_11_bank_conflicts/layouts.hpp"

#include <set>

using namespace tutorial;

/// Counts of elements.
struct Faults {
    int outside = 0;
    int overlapping = 0;
    int torn_from_vector = 0;
};

/// A descriptor works on the host too, and a tile is small: try every index.
template <typename Layout>
bool is_sound(const char* name) {
    constexpr auto layout = Layout::descriptor();
    const auto offset = [&](int row, int column) { return layout.calculate_offset(make_multi_index(row, column)); };
    const auto offsets = tabulate<int>(layout.get_length(number<0>{}), layout.get_length(number<1>{}), offset);

    Faults faults;
    std::set<int> taken;
    for (std::size_t at = 0; at < offsets.size(); ++at) {
        const int in_vector = at % 8;
        const int vector_start = offsets[at - in_vector];
        faults.outside += offsets[at] < 0 || offsets[at] >= layout.get_element_space_size();
        faults.overlapping += !taken.insert(offsets[at]).second;
        faults.torn_from_vector += vector_start % 8 != 0 || offsets[at] != vector_start + in_vector;
    }
    std::printf("%-26s %7d %11d %6d\n", name, faults.outside, faults.overlapping, faults.torn_from_vector);
    return faults.outside + faults.overlapping + faults.torn_from_vector == 0;
}

/// Writes a tile through the layout, then copies LDS out as it lies.
template <typename Layout>
__global__ void __launch_bounds__(256) dump_kernel(const half_t* in, half_t* out) {
    alignas(16) __shared__ half_t lds[64 * 32];
    const auto tile = make_tensor_view<address_space_enum::lds>(&lds[0], Layout::descriptor());
    auto by_rows = window_at<RowEncoding>(tile, 0, 0);
    store_tile(by_rows, load_tile(window_at<RowEncoding>(matrix_view(in, 64, 32), 0, 0)));
    block_sync_lds();
    for (index_t at = threadIdx.x; at < 64 * 32; at += 256) {
        out[at] = lds[at];
    }
}

/// Is the descriptor the swizzle that was meant? The formula is the one that `ckit profile` proposed in lesson 11.
bool lies_as_meant() {
    const OnDevice<half_t> in(counting<half_t>(64 * 32));
    const OnDevice<half_t> out(64 * 32, NAN);
    dump_kernel<Xor<8>><<<1, 256>>>(in.get(), out.get());

    std::vector<half_t> reference(64 * 32);
    for (int offset = 0; offset < 64 * 32; ++offset) {
        reference[offset ^ (offset / 256 % 8 * 8)] = static_cast<half_t>(offset);
    }
    return matches("LDS against the formula", out, reference);
}

int main() {
    std::printf("%-26s %7s %11s %6s\n", "layout", "outside", "overlapping", "torn");
    bool as_expected = is_sound<XorLayout<64, 64>>("lesson 10");
    as_expected &= is_sound<Xor<8>>("lesson 11");
    // These two must be refused, or the test is worth nothing.
    as_expected &= !is_sound<XorLayout<64, 48>>("faulty: six chunks a row");
    as_expected &= !is_sound<XorLayout<64, 64, 1>>("faulty: XOR of elements");
    as_expected &= lies_as_meant();
    return as_expected ? 0 : 1;
}
