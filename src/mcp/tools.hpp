// The tools of an MCP server, made from the table of operations.
#pragma once

#include "ops/operation.hpp"

namespace ckit::mcp {

struct Tool {
    std::string name;
    const ops::Operation* operation;
    Json fixed = Json::object(); ///< arguments that this server always gives, and does not offer
};

/// The tools of the named server, or of the whole table for an empty name.
std::vector<Tool> tools_of(const ops::Table& table, const std::string& server);

/// The tool's entry in the answer to tools/list.
Json describe(const Tool& tool);

} // namespace ckit::mcp
