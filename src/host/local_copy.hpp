// A host's files where this machine can read them.
#pragma once

#include "host/host.hpp"

namespace ckit::host {

/// Streams, because a file such as a trace may be larger than memory.
void copy_here(Host& host, const Path& from, const Path& to);

/// The file itself on the local host, and otherwise a copy of the same name that lasts until destruction.
class LocalCopy {
public:
    /// Throws Error for a remote file of more than 1 GB.
    LocalCopy(Host& host, const Path& file);

    const Path& path() const { return path_; }

private:
    std::optional<TemporaryFolder> scratch_;
    Path path_;
};

} // namespace ckit::host
