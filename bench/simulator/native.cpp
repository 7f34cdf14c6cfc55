// usage: bench_native gemm|softmax|axpy|silu SIZE
#include "work.hpp"

#include <cblas.h>

#include <string>

namespace {

std::vector<float> inputs(std::size_t count) {
    std::vector<float> values(count);
    for (std::size_t at = 0; at < count; ++at) {
        values[at] = input_at(at);
    }
    return values;
}

[[gnu::noinline]] void softmax_row(const float* in, float* out) {
    const float largest = *std::max_element(in, in + softmax_columns);
    float sum = 0;
    for (int at = 0; at < softmax_columns; ++at) {
        out[at] = expf(in[at] - largest);
        sum += out[at];
    }
    for (int at = 0; at < softmax_columns; ++at) {
        out[at] /= sum;
    }
}

template <float (*formula)(float, float)>
[[gnu::noinline]] void elementwise(const float* x, const float* y, float* out, std::size_t count) {
    for (std::size_t at = 0; at < count; ++at) {
        out[at] = formula(x[at], y[at]);
    }
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 3) {
        return 2;
    }
    const std::string work = argv[1];
    const int size = std::stoi(argv[2]);
    const std::size_t count = work == "gemm" ? std::size_t{1} * size * size : size;
    const std::vector<float> x = inputs(count);
    const std::vector<float> y = inputs(count);
    std::vector<float> out(count);
    print_best_time([&] {
        if (work == "gemm") {
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, size, size, size, 1, x.data(), size, y.data(), size, 0,
                        out.data(), size);
        } else if (work == "softmax") {
            for (std::size_t row = 0; row < count; row += softmax_columns) {
                softmax_row(&x[row], &out[row]);
            }
        } else {
            (work == "axpy" ? elementwise<axpy> : elementwise<silu_times>)(x.data(), y.data(), out.data(), count);
        }
    });
    return std::isfinite(out.back()) ? 0 : 1;
}
