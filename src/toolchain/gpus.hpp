#pragma once

#include "host/host.hpp"

namespace ckit::toolchain {

struct Agent {
    std::string target; ///< such as gfx942
    std::string product;
    int compute_units = 0;
    bool integrated = false;
};

/// The GPUs in rocminfo's output, the one to build for first: a card before an integrated GPU, then the largest.
std::vector<Agent> parse_rocminfo(std::string_view output);

/// The GPUs of a host. Both members are empty where it has none.
struct Gpus {
    std::vector<Agent> agents;
    std::string problem; ///< why a GPU that is present cannot be used
    std::string remedy;
};

Gpus find_gpus(host::Host& host);

} // namespace ckit::toolchain
