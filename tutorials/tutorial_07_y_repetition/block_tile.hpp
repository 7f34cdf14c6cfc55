// A workgroup's tile as one distribution: 2 x 2 waves, each of which repeats lesson 05's tile along Y dimensions.
#pragma once

#include "../common/gemm.hpp"

namespace tutorial {

/// Puts a wave's encoding into each cell of an outer one.
template <typename Outer, typename Inner>
using Embedded = decltype(ck_tile::detail::make_embed_tile_distribution_encoding(Outer{}, Inner{}));

/// The part of a block tile's registers that is one wave tile: repetition (I, J), and all of the wave's own Ys.
template <typename WaveTensor, index_t I, index_t J>
struct Repetition {
    using Distribution = typename WaveTensor::StaticTileDistribution;
    using WaveLengths = decltype(to_sequence(Distribution{}.get_ys_to_d_descriptor().get_lengths()));
    using Origin = decltype(merge_sequences(sequence<I, J>{}, uniform_sequence_gen_t<Distribution::NDimY, 0>{}));
    using Lengths = decltype(merge_sequences(sequence<1, 1>{}, WaveLengths{}));

    template <typename Tile>
    CK_TILE_DEVICE static WaveTensor get(const Tile& tile) {
        WaveTensor part;
        part.get_thread_buffer() = tile.get_y_sliced_thread_data(Origin{}, Lengths{});
        return part;
    }

    template <typename Tile>
    CK_TILE_DEVICE static void set(Tile& tile, const WaveTensor& part) {
        tile.set_y_sliced_thread_data(Origin{}, Lengths{}, part.get_thread_buffer());
    }
};

/// `Side` x `Side` of C, from `Side` x 64 of A and of B.
template <index_t Side>
struct BlockTile {
    static constexpr index_t repeats = Side / (2 * 16);
    static constexpr index_t k_repeats = 64 / 32;

    // These count in wave tiles. The wave's number is 2 * (its row) + (its column). Waves of one row need the same
    // A, and waves of one column the same B: that is the R dimension, which has the number 0.
    using AOuter = tile_distribution_encoding<sequence<2>, tuple<sequence<repeats, 2>, sequence<k_repeats>>,
                                              tuple<sequence<1, 0>>, tuple<sequence<1, 0>>, // P
                                              sequence<1, 2>, sequence<0, 0>>;              // Y
    using BOuter = tile_distribution_encoding<sequence<2>, tuple<sequence<repeats, 2>, sequence<k_repeats>>,
                                              tuple<sequence<0, 1>>, tuple<sequence<0, 1>>, // P
                                              sequence<1, 2>, sequence<0, 0>>;              // Y
    using COuter = tile_distribution_encoding<sequence<>, tuple<sequence<repeats, 2>, sequence<repeats, 2>>,
                                              tuple<sequence<1, 2>>, tuple<sequence<1, 1>>, // P
                                              sequence<1, 2>, sequence<0, 0>>;              // Y

    using A = Embedded<AOuter, WaveGemm::AWarpDstrEncoding>;
    using B = Embedded<BOuter, WaveGemm::BWarpDstrEncoding>;
    using C = Embedded<COuter, WaveGemm::CWarpDstrEncoding>;

    CK_TILE_DEVICE static auto zeros() {
        auto c = make_static_distributed_tensor<float>(make_static_tile_distribution(C{}));
        clear_tile(c);
        return c;
    }

    /// c += a * transpose(b)
    template <typename CTile, typename ATile, typename BTile>
    CK_TILE_DEVICE static void multiply_add(CTile& c, const ATile& a, const BTile& b) {
        static_for<0, k_repeats, 1>{}([&](auto k) {
            static_for<0, repeats, 1>{}([&](auto m) {
                const auto a_part = Repetition<WaveGemm::AWarpTensor, m, k>::get(a);
                static_for<0, repeats, 1>{}([&](auto n) {
                    using CPart = Repetition<WaveGemm::CWarpTensor, m, n>;
                    auto c_part = CPart::get(c);
                    WaveGemm{}(c_part, a_part, Repetition<WaveGemm::BWarpTensor, n, k>::get(b));
                    CPart::set(c, c_part);
                });
            });
        });
    }
};

} // namespace tutorial
