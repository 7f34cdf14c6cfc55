// Copies between this machine and a host, with rsync over the host's own connection.
#pragma once

#include "host/shell_host.hpp"

namespace ckit::host {

/// Copies those of the files below `root`, given as "./PATH", whose content or permissions differ from their twins in
/// `tree`. They go to the folder `stage`.
void stage_files(ShellHost& host, const Path& root, const Strings& files, const Path& tree, const Path& stage);

/// Copies a file or a folder, as cp does: into the destination where that is a folder. Returns the copy's path.
Path upload(ShellHost& host, const Path& local, const Path& remote, IfPresent if_present);
Path download(ShellHost& host, const Path& remote, const Path& local, IfPresent if_present);

} // namespace ckit::host
