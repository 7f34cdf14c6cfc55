#include "workspace/find_ck.hpp"

#include "support/paths.hpp"
#include "workspace/installed_aiter.hpp"

namespace ckit::workspace {

std::optional<Checkout> find_ck(std::vector<Path> folders) {
    if (const auto named = environment_variable("CK_DIR")) {
        folders.push_back(folders.front() / *named);
    }
    for (const Path& folder : folders) {
        if (auto checkout = find_checkout(folder); checkout && checkout->ck) {
            return checkout;
        }
        if (const auto ck = ck_of_installed_aiter(folder)) {
            return find_checkout(*ck);
        }
    }
    return std::nullopt;
}

} // namespace ckit::workspace
