// The interface between the program, the generated dispatcher and the generated instances.
#pragma once

#include "demo/host.hpp"

#include <string>

struct softmax_args {
    const void* in;
    void* out;
    int rows;
    int columns;
};

template <typename DataType_, int PerLane_>
struct softmax_traits_ {
    using DataType = DataType_;
    static constexpr int per_lane = PerLane_;
};

/// Launches one instance, and returns its name.
template <typename Traits>
std::string softmax_fwd_(softmax_args args);

/// Launches the instance that suits the problem. The name is empty where there is none.
std::string softmax_fwd(const std::string& data_type, softmax_args args);
