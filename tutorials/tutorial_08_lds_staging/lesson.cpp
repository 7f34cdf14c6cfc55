// The staged GEMM (staged_gemm.hpp) with the first layout that comes to mind: row after row.
#include "staged_gemm.hpp"

using namespace tutorial;

struct TileLayout {
    CK_TILE_HOST_DEVICE static constexpr auto descriptor() {
        return make_naive_tensor_descriptor_packed(make_tuple(number<64>{}, number<64>{}), number<8>{});
    }
};

int main(int argc, char** argv) {
    return run_gemm({gemm_kernel<TileLayout>, 256, {64, 64, 64}}, argc, argv);
}
