#include "ops/operation.hpp"

namespace ckit::ops {

// The command line runs this one itself, since the server is a front. It is here so that help, completion and the
// linter know it.
void add_mcp(Table& table) {
    table.push_back({.name = "mcp",
                     .summary = "Serve the operations to an MCP client, over standard input and output",
                     .examples = {"ckit mcp", "ckit mcp remote-dev"},
                     .parameters = {{.name = "server",
                                     .help = "a subset of the tools (default: all)",
                                     .placement = Placement::positional,
                                     .choices = {"remote-dev", "rocm-profiler", "remote-executor"}}}});
}

} // namespace ckit::ops
