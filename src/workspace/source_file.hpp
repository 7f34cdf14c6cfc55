// Compiles one .hip or .cpp file into a program in ckit's cache, with CK's headers where there is a checkout.
#pragma once

#include "workspace/build/build.hpp"
#include "workspace/subject.hpp"

namespace ckit::workspace {

/// `file` is local and absolute. The result has one target, whose program is on the host.
BuildResult compile_file(const Session& session, const Path& file, const Subject& subject, const GpuChoice& gpu);

/// Makes a local file present on the host, with the tree around it, and returns its path there.
Path place_on_host(const Session& session, const Path& file);

} // namespace ckit::workspace
