#include "mcp/tools.hpp"

#include <algorithm>

namespace ckit::mcp {
namespace {

using ops::Effect;
using ops::ValueType;

struct Subset {
    std::string_view server;
    std::string_view tools;
    bool syncs = true;
};

// Where a subset has remote_run, it calls it "run".
constexpr std::array subsets{
    Subset{"remote-dev", "remote_run sync read_remote write_remote download upload sessions add_session remove_session "
                         "list_containers ck_port_gather ck_port_apply job_list job_follow job_cancel read_log"},
    Subset{"rocm-profiler", "profile profile_counters job_follow job_cancel read_log"},
    Subset{"remote-executor", "remote_run job_list job_follow job_cancel read_log", false},
};

Json schema_of(const ops::Parameter& parameter) {
    static const std::map<ValueType, const char*> names{{ValueType::flag, "boolean"},
                                                        {ValueType::text, "string"},
                                                        {ValueType::integer, "integer"},
                                                        {ValueType::number, "number"},
                                                        {ValueType::texts, "string"}};
    Json schema{{"type", names.at(parameter.type)}};
    if (!parameter.choices.empty()) {
        schema["enum"] = parameter.choices;
    }
    if (parameter.type == ValueType::texts) {
        schema = {{"type", "array"}, {"items", schema}};
        // Words that the command line joins may come as one string.
        if (parameter.placement != ops::Placement::option && parameter.placement != ops::Placement::trailing) {
            schema["type"] = Json::array({"string", "array"});
        }
    }
    schema["description"] = parameter.help;
    return schema;
}

Json input_schema(const Tool& tool) {
    Json schema{{"type", "object"}, {"properties", Json::object()}, {"additionalProperties", false}};
    for (const auto& parameter : ops::all_parameters(*tool.operation)) {
        if (!tool.fixed.contains(parameter.name)) {
            schema["properties"][parameter.name] = schema_of(parameter);
        }
        if (parameter.required) {
            schema["required"].push_back(parameter.name);
        }
    }
    return schema;
}

/// No key is required, since an error or a started job has other keys than a result.
Json output_schema(const ops::Operation& operation) {
    Json properties = Json::object();
    const auto blank = operation.blank_result();
    for (const auto& [key, value] : blank.items()) {
        properties[key] = value.is_null() ? Json::object() : Json{{"type", Json::array({value.type_name(), "null"})}};
    }
    return {{"type", "object"}, {"properties", properties}};
}

} // namespace

std::vector<Tool> tools_of(const ops::Table& table, const std::string& server) {
    const auto* subset = std::ranges::find(subsets, server, &Subset::server);
    const auto names = subset == subsets.end() ? Strings() : split(subset->tools);
    std::vector<Tool> tools;
    for (const auto& operation : table) {
        if (operation.tool.empty() || (!server.empty() && !contains(names, operation.tool))) {
            continue;
        }
        auto& tool = tools.emplace_back(Tool{operation.tool, &operation});
        // The client asks its user before such a call, which is what --yes stands for.
        if (std::ranges::count(operation.parameters, "yes", &ops::Parameter::name) > 0) {
            tool.fixed["yes"] = true;
        }
        if (!server.empty() && tool.name == "remote_run") {
            tool.name = "run";
            tool.fixed = subset->syncs ? Json::object() : Json{{"no_sync", true}};
        }
    }
    return tools;
}

Json describe(const Tool& tool) {
    const auto& operation = *tool.operation;
    const bool may_destroy = operation.effect == Effect::destroys || operation.effect == Effect::needs_approval;
    auto description = operation.summary + ".";
    if (!operation.examples.empty()) {
        description += " On the command line: " + operation.examples.front();
    }
    Json entry{
        {"name", tool.name},
        {"title", "ckit " + operation.name},
        {"description", description},
        {"inputSchema", input_schema(tool)},
        {"outputSchema", output_schema(operation)},
        {"annotations", {{"readOnlyHint", operation.effect == Effect::reads}, {"destructiveHint", may_destroy}}}};
    if (operation.effect == Effect::needs_approval) {
        entry["_meta"]["anthropic/requiresUserInteraction"] = true;
    }
    return entry;
}

} // namespace ckit::mcp
