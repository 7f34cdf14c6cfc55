// Lesson 08's kernel with the chunks of each row permuted (xor_layout.hpp): lesson 09's effect, without the gaps.
#include "../tutorial_08_lds_staging/staged_gemm.hpp"
#include "xor_layout.hpp"

using namespace tutorial;

struct TileLayout : XorLayout<64, 64> {};

int main(int argc, char** argv) {
    return run_gemm({gemm_kernel<TileLayout>, 256, {64, 64, 64}}, argc, argv);
}
