// Requests in an aiter checkout: they name one of its op_tests, which builds the JIT modules that it calls.
//
// ckit gives aiter a JIT folder of its own for each checkout, CK and GPU, so the user's aiter/jit is never touched.
// aiter rebuilds a module only when its library is missing, or else all of them. So ckit removes, from its own folder,
// just the libraries whose inputs have changed. fingerprints.json there is {"version": 1, "modules": {name: hash}}.
#pragma once

#include "host/host.hpp"
#include "workspace/request/resolve.hpp"

namespace ckit::workspace::aiter {

/// `workspace::resolve_each` for this layout. The target is the script's path from the root.
std::vector<Resolution> resolve_scripts(const Checkout& checkout, const Request& request, const Strings& texts);

struct ScriptRun {
    Command command;
    Strings stale;                      ///< the modules that were removed, and that the script will build again
    std::unique_ptr<host::Lease> lease; ///< keeps other runs out of the JIT folder; hold it until the command ends
};

/// Syncs aiter and CK to the host and removes the stale modules there. Throws Error with Status::environment where a
/// module needs CK and there is none.
ScriptRun prepare_script(host::Host& host, const Checkout& checkout, const Resolution& resolution,
                         const std::string& gpu);

} // namespace ckit::workspace::aiter
