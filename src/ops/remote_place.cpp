#include "ops/remote_place.hpp"

#include "host/sync/working_tree.hpp"
#include "support/lexical.hpp"
#include "workspace/checkout.hpp"

namespace ckit::ops {

Path tree_to_sync(const Session& session) {
    const auto checkout = workspace::find_checkout(session.directory);
    return checkout ? checkout->root : host::project_root(session.directory);
}

Path folder_on_host(const Session& session, host::ShellHost& host) {
    const Path root = tree_to_sync(session);
    const Path tree = host.place_of(root);
    host.add_paths({{tree, root}});
    return normal(tree / path_below(session.directory, root).value_or(""));
}

Path path_on_host(const Session& session, host::ShellHost& host, const std::string& typed) {
    if (typed == "~" || typed.starts_with("~/")) {
        return host.call({R"(printf %s "$HOME")"}).out + typed.substr(1);
    }
    return typed.starts_with('/') ? Path(typed) : (folder_on_host(session, host) / typed).lexically_normal();
}

} // namespace ckit::ops
