// Figures that are derived from counters. Each is left out unless every counter that it needs was collected.
#pragma once

#include "gpu/arch.hpp"
#include "profile/profile.hpp"

namespace ckit::profile {

/// The GPU that a profile is judged on.
struct Machine {
    const gpu::Product* product = nullptr; ///< null where it is not known
    unsigned compute_units = 0;            ///< of the one device that ran the kernels
    Counters ceilings;                     ///< measured ones, which go before the product's peaks

    const gpu::Target* target() const { return product ? &gpu::target(product->arch) : nullptr; }
    bool is_radeon() const { return product != nullptr && !target()->is_cdna(); }
};

/// The kernel's own, or else the usual one of the machine.
unsigned wave_size_of(const Kernel& kernel, const Machine& machine);

std::optional<double> find_counter(const Counters& counters, std::string_view name);

/// The requests of the simulator, or the traffic between the L2 cache and memory.
struct Traffic {
    std::optional<double> read;
    std::optional<double> written;
};
Traffic traffic_of(const Counters& counters, Source source, const gpu::Target* target);

/// The time of the dispatches that were counted.
std::optional<double> counted_seconds(const Kernel& kernel);

Metrics metrics_of(const Kernel& kernel, Source source, const Machine& machine);

} // namespace ckit::profile
