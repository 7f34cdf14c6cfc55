#include "softmax_fwd.hpp"
#include "demo/arg_parser.hpp"

namespace {

template <typename T>
std::vector<float> reference_softmax(const std::vector<T>& in, int columns) {
    std::vector<float> out(in.size());
    for (std::size_t row = 0; row < in.size(); row += columns) {
        float sum = 0;
        for (int column = 0; column < columns; ++column) {
            out[row + column] = std::exp(static_cast<float>(in[row + column]));
            sum += out[row + column];
        }
        for (int column = 0; column < columns; ++column) {
            out[row + column] /= sum;
        }
    }
    return out;
}

template <typename T>
int run(const demo::ArgParser& args) {
    const int m = args.get_int("m");
    const int n = args.get_int("n");
    const auto in = demo::random_values<T>(std::size_t(m) * n, 4);
    const demo::DeviceBuffer<T> in_device(in);
    const demo::DeviceBuffer<T> out_device(in.size());

    const auto name = softmax_fwd(args.get_str("prec"), {in_device.get(), out_device.get(), m, n});
    if (name.empty()) {
        std::printf("softmax m:%d n:%d, not supported yet\n", m, n);
        return 1;
    }
    demo::check(hipGetLastError());
    const bool valid = demo::check_err(out_device.to_host(), reference_softmax(in, n), sizeof(T) == 2 ? 3e-4F : 1e-6F);
    std::printf("%s m:%d n:%d, valid:%s\n", name.c_str(), m, n, valid ? "y" : "n");
    return valid ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
    demo::ArgParser args;
    args.insert("m", "64", "m dimension")
        .insert("n", "256", "n dimension")
        .insert("prec", "fp16", "precision: fp16/fp32");
    if (!args.parse(argc, argv)) {
        return 2;
    }
    return args.get_str("prec") == "fp32" ? run<float>(args) : run<demo::half>(args);
}
