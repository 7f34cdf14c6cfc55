#pragma once

#include "workspace/session.hpp"

namespace ckit::workspace {

/// The GPU target to build for.
struct GpuChoice {
    std::string target;
    bool is_default = false; ///< nobody named it and no GPU was found, so a build tree or a request may decide
};

/// From --gpu, CK_GPU_TARGET, GPU_TARGET or the configuration, in that order.
std::optional<std::string> named_gpu(const Session& session);

/// The named target, else that of the host's GPU, else gfx942.
GpuChoice choose_gpu(const Session& session);

/// The device that a run in this session uses.
struct Destination {
    bool simulated = true;
    GpuChoice gpu;
    bool has_gpu = false; ///< the run is on one

    std::string device() const { return simulated ? "simulator" : has_gpu ? "gpu" : "none"; }
};

/// Throws Error with Status::environment where a GPU is present but cannot be used, or nothing can run the target.
Destination choose_destination(const Session& session);

/// Tells the user that the target was not their choice. Empty where it was.
Strings notices_of(const GpuChoice& gpu);

} // namespace ckit::workspace
