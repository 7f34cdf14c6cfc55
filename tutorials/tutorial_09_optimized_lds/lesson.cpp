// Lesson 08's kernel with a gap after each row in LDS, so that neighbouring rows start in different banks.
#include "../tutorial_08_lds_staging/staged_gemm.hpp"

using namespace tutorial;

/// In elements. A multiple of 8 keeps the 16-byte accesses aligned.
constexpr index_t padding = 16;

struct TileLayout {
    CK_TILE_HOST_DEVICE static constexpr auto descriptor() {
        return make_naive_tensor_descriptor(make_tuple(number<64>{}, number<64>{}),
                                            make_tuple(number<64 + padding>{}, number<1>{}), number<8>{}, number<1>{});
    }
};

int main(int argc, char** argv) {
    return run_gemm({gemm_kernel<TileLayout>, 256, {64, 64, 64}}, argc, argv);
}
