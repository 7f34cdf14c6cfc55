#include "host/config.hpp"
#include "support/error.hpp"

namespace ckit::host {

std::shared_ptr<Host> open_host(const std::string& name, const Path& /*directory*/, std::stop_token stop) {
    if (name != "local") {
        throw Error(Status::usage, "there is no session named '" + name + "'", "use --on local");
    }
    return local_host(std::move(stop));
}

} // namespace ckit::host
