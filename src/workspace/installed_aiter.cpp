#include "workspace/installed_aiter.hpp"

#include "support/ck_folders.hpp"

namespace ckit::workspace {

std::optional<Path> ck_of_installed_aiter(const Path& directory) {
    const Path start = fs::weakly_canonical(fs::absolute(directory));
    for (Path folder = start; folder != folder.root_path(); folder = folder.parent_path()) {
        const bool is_package = folder.filename() == "aiter" || folder.filename() == "aiter_meta";
        const Path site = is_package ? folder.parent_path() : start;
        if (Path ck = site / "aiter_meta" / ck_in_aiter; is_present(ck / "CMakeLists.txt")) {
            return ck;
        }
    }
    return std::nullopt;
}

} // namespace ckit::workspace
