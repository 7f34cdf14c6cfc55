#include "profile/fetch.hpp"

#include "support/error.hpp"
#include "toolchain/code_objects.hpp"

#include <fmt/format.h>

#include <fstream>

namespace ckit::profile {
namespace {

/// Streams, because a trace may be larger than memory.
void copy_here(host::Host& host, const Path& from, const Path& to) {
    fs::create_directories(to.parent_path());
    std::ofstream file(to, std::ios::binary);
    host.output({.arguments = {"cat", "--", from}, .on_output = [&](std::string_view bytes) { file << bytes; }});
    if (!file.flush()) {
        throw Error(Status::environment, fmt::format("cannot write {}", to.string()), "free some disk space there");
    }
}

} // namespace

Path local_tables(host::Host& host, const Path& folder, const Path& scratch) {
    if (!host.exists(folder)) {
        return scratch;
    }
    if (host.is_local()) {
        return folder;
    }
    const std::string listing = host.output({.arguments = {"find", folder, "-type", "f", "-name", "*.csv"}});
    std::map<Path, std::size_t> numbers; // the host's folder names are not used as paths here
    for (const Path file : split_lines(listing)) {
        const std::size_t number = numbers.try_emplace(file.parent_path(), numbers.size()).first->second;
        copy_here(host, file, scratch / std::to_string(number) / file.filename());
    }
    return scratch;
}

std::vector<report::Kernel> read_program_kernels(const workspace::Session& session, const Path& program) {
    host::Host& host = *session.host;
    if (host.is_local()) {
        return toolchain::read_kernels(host, program);
    }
    if (!host.output({.arguments = {"find", "-L", program, "-size", "+1048576k"}}).empty()) {
        throw Error(Status::environment,
                    fmt::format("{} is over 1 GB, too large to fetch from {}", program.string(), host.name()),
                    "run `ckit profile --static` on that host");
    }
    const TemporaryFolder scratch;
    const Path copy = scratch.path() / program.filename();
    copy_here(host, program, copy);
    return toolchain::read_kernels(*session.local, copy);
}

} // namespace ckit::profile
