// A program with 1,000 kernels, which runs one of them. With any argument it ends before its first call of HIP.
#include <hip/hip_runtime.h>

#include <array>
#include <utility>

template <int number>
__global__ void store(int* out) {
    *out = number;
}

template <int... numbers>
auto kernels(std::integer_sequence<int, numbers...>) {
    return std::array<void (*)(int*), sizeof...(numbers)>{store<numbers>...};
}

int main(int argc, char**) {
    int* out = nullptr;
    if (argc > 1 || hipMallocManaged(&out, sizeof *out) != hipSuccess) {
        return argc > 1 ? 0 : 3;
    }
    kernels(std::make_integer_sequence<int, 1000>())[776 + argc]<<<1, 1>>>(out);
    return hipDeviceSynchronize() == hipSuccess && *out == 777 ? 0 : 1;
}
