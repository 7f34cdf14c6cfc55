// Ways to keep a 64 x 32 tile of fp16 in 4 KB of LDS, and the distribution that fills it.
#pragma once

#include "../common/host.hpp"

namespace tutorial {

/// Thread t holds eight neighbours in a row: m = t / 4, k = 8 * (t % 4) + register.
using RowEncoding =
    tile_distribution_encoding<sequence<>, tuple<sequence<4, 16>, sequence<4, 8>>, tuple<sequence<1>, sequence<1, 2>>,
                               tuple<sequence<0>, sequence<1, 0>>, sequence<2>, sequence<1>>;

struct Plain {
    CK_TILE_HOST_DEVICE static constexpr auto descriptor() {
        return make_naive_tensor_descriptor_packed(make_tuple(number<64>{}, number<32>{}), number<8>{});
    }
};

/// Two rows make a line across all 32 banks. Its eight 16-byte chunks are permuted by the key m / RowsPerKey % 8.
template <index_t RowsPerKey>
struct Xor {
    CK_TILE_HOST_DEVICE static constexpr auto descriptor() {
        constexpr number<64 / RowsPerKey> bands;
        constexpr number<RowsPerKey / 2> lines;
        constexpr number<2> halves;
        constexpr number<4> row_chunks;
        constexpr number<8> line_chunks;
        constexpr number<8> chunk;

        // offset <- (band of rows with one key, line in the band, place in the line, element)
        constexpr auto stored =
            make_naive_tensor_descriptor_packed(make_tuple(bands, lines, line_chunks, chunk), chunk);

        // place = chunk ^ (band % 8)
        using Pairs = tuple<sequence<0, 2>, sequence<1>, sequence<3>>;
        constexpr auto swizzled = transform_tensor_descriptor(
            stored,
            make_tuple(make_xor_transform(make_tuple(bands, line_chunks)), make_pass_through_transform(lines),
                       make_pass_through_transform(chunk)),
            Pairs{}, Pairs{});

        // (band, line, chunk of the line, element) <- (band, line, half of the line, chunk of the row, element)
        constexpr auto split = transform_tensor_descriptor(
            swizzled,
            make_tuple(make_pass_through_transform(bands), make_pass_through_transform(lines),
                       make_unmerge_transform(make_tuple(halves, row_chunks)), make_pass_through_transform(chunk)),
            tuple<sequence<0>, sequence<1>, sequence<2>, sequence<3>>{},
            tuple<sequence<0>, sequence<1>, sequence<2, 3>, sequence<4>>{});

        // (band, line, half) <- m, and (chunk of the row, element) <- k
        return transform_tensor_descriptor(
            split,
            make_tuple(make_merge_transform_v3_division_mod(make_tuple(bands, lines, halves)),
                       make_merge_transform_v3_division_mod(make_tuple(row_chunks, chunk))),
            tuple<sequence<0, 1, 2>, sequence<3, 4>>{}, tuple<sequence<0>, sequence<1>>{});
    }
};

} // namespace tutorial
