// Makes a folder on a host equal to a local working tree, in three steps (the host's half is scripts/sync.sh):
//
//  1. Probe. Both sides look at their files at once. If neither has changed, that one round trip is all.
//  2. Stage. rsync copies what differs into a folder beside the tree, so a cut connection leaves the tree as it was.
//  3. Commit. The host refuses if that would overwrite or delete an edit of its own, and otherwise moves it all in.
//
// A file that changed gets the host's own time, so it is newer than anything built there, whatever the clocks say.
#pragma once

#include "host/shell_host.hpp"

namespace ckit::host {

SyncReport mirror_tree(ShellHost& host, const Path& local_root, const Path& tree, Edits edits);

} // namespace ckit::host
