#include "host/host.hpp"

namespace ckit::host {

GpuClaim Host::claim_gpu(std::optional<Seconds> /*patience*/) {
    return {};
}

} // namespace ckit::host
