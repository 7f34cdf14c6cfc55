// Lesson 02's XOR transform as a layout for LDS.
#pragma once

#include "../common/host.hpp"

namespace tutorial {

/// Cuts each row into chunks of `Chunk` elements, and stores chunk c of row r in place c ^ (r % chunks).
template <index_t Rows, index_t Columns, index_t Chunk = 8>
struct XorLayout {
    CK_TILE_HOST_DEVICE static constexpr auto descriptor() {
        constexpr number<Rows> rows;
        constexpr number<Columns / Chunk> chunks;
        constexpr number<Chunk> chunk;

        // offset <- (row, place, element)
        constexpr auto stored = make_naive_tensor_descriptor_packed(make_tuple(rows, chunks, chunk), chunk);

        // (row, place, element) <- (row, chunk, element)
        constexpr auto swizzled = transform_tensor_descriptor(
            stored, make_tuple(make_xor_transform(make_tuple(rows, chunks)), make_pass_through_transform(chunk)),
            make_tuple(sequence<0, 1>{}, sequence<2>{}), make_tuple(sequence<0, 1>{}, sequence<2>{}));

        // (row, chunk, element) <- (row, column)
        return transform_tensor_descriptor(swizzled,
                                           make_tuple(make_pass_through_transform(rows),
                                                      make_merge_transform_v3_division_mod(make_tuple(chunks, chunk))),
                                           make_tuple(sequence<0>{}, sequence<1, 2>{}),
                                           make_tuple(sequence<0>{}, sequence<1>{}));
    }
};

} // namespace tutorial
