#pragma once

#include "demo/arg_parser.hpp"
#include "demo/transpose.hpp"

template <typename Layout>
int run_transpose(int argc, char** argv) {
    demo::ArgParser args;
    args.insert("m", "256", "m dimension").insert("k", "128", "k dimension");
    if (!args.parse(argc, argv)) {
        return 2;
    }
    const int m = args.get_int("m");
    const int k = args.get_int("k");
    if (m <= 0 || k <= 0 || m % 64 != 0 || k % 32 != 0) {
        std::puts("not supported yet: m must be a multiple of 64, and k of 32");
        return 1;
    }
    const bool valid = demo::transpose_is_right<Layout>(m, k);
    std::printf("transpose m:%d k:%d, valid:%s\n", m, k, valid ? "y" : "n");
    return valid ? 0 : 1;
}
