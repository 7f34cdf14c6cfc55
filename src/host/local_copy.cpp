#include "host/local_copy.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <fstream>

namespace ckit::host {

void copy_here(Host& host, const Path& from, const Path& to) {
    fs::create_directories(to.parent_path());
    std::ofstream file(to, std::ios::binary);
    host.output({.arguments = {"cat", "--", from}, .on_output = [&](std::string_view bytes) { file << bytes; }});
    if (!file.flush()) {
        throw Error(Status::environment, fmt::format("cannot write {}", to.string()), "free some disk space there");
    }
}

LocalCopy::LocalCopy(Host& host, const Path& file) : path_(file) {
    if (host.is_local()) {
        return;
    }
    if (!host.output({.arguments = {"find", "-L", file, "-size", "+1048576k"}}).empty()) {
        throw Error(Status::environment,
                    fmt::format("{} is over 1 GB, too large to fetch from {}", file.string(), host.name()),
                    "run the command on that host");
    }
    path_ = scratch_.emplace().path() / file.filename();
    copy_here(host, file, path_);
}

} // namespace ckit::host
