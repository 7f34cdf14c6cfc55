#include "mcp/server.hpp"

#include "mcp/call.hpp"
#include "mcp/channel.hpp"
#include "mcp/result.hpp"
#include "support/paths.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <future>
#include <list>

namespace ckit::mcp {
namespace {

constexpr auto stateless_revision = "2026-07-28";
constexpr std::array handshake_revisions{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};
constexpr auto revision_key = "io.modelcontextprotocol/protocolVersion";
constexpr int deepest_message = 64;
constexpr std::size_t most_calls = 64;

constexpr auto instructions =
    "Builds, runs, checks and profiles Composable Kernel and other HIP kernels, on a GPU or on a simulator. Requests "
    "are plain words, such as 'tile gemm m=256'. Times printed under the simulator mean nothing. A long call goes on "
    "as a job if the client's time runs out: see job_list. read_log pages through any log.";

enum class Code {
    parse = -32700,
    request = -32600,
    method = -32601,
    parameters = -32602,
    internal = -32603,
    revision = -32022
};

struct Refusal {
    Code code;
    std::string message;
    Json data;
};

std::string error_response(const Json& id, const Refusal& refusal) {
    Json error{{"code", refusal.code}, {"message", cut_middle(refusal.message, 2000)}};
    if (!refusal.data.is_null()) {
        error["data"] = refusal.data;
    }
    return json_text(Json{{"jsonrpc", "2.0"}, {"id", id}, {"error", error}});
}

Json id_of(const Json& request) {
    const auto& id = member(request, "id");
    return id.is_string() || id.is_number() ? id : Json();
}

Json parse_message(const std::string& text) {
    if (text.size() > message_limit) {
        throw Refusal{Code::request, fmt::format("a message may have {} MB at most; use upload for a large file",
                                                 message_limit >> 20)};
    }
    const auto within_limit = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
        return depth <= deepest_message ? true : throw Refusal{Code::request, "the message is nested too deeply"};
    };
    auto message = Json::parse(text, within_limit, false);
    if (message.is_discarded()) {
        throw Refusal{Code::parse, "the message is not JSON"};
    }
    return message;
}

std::string members_of(const Json& object) {
    const auto text = json_text(object);
    return text.substr(1, text.size() - 2);
}

class Server {
public:
    Server(const ops::Table& table, const std::string& name)
        : tools_(tools_of(table, name)), identity_{{"name", name.empty() ? "ckit" : name}, {"version", version()}} {}

    void run(const std::stop_token& stop) {
        while (const auto text = channel_.receive(stop)) {
            try {
                if (!trim(*text).empty()) {
                    accept(parse_message(*text));
                }
            } catch (const Refusal& refusal) {
                channel_.send(error_response(nullptr, refusal));
            }
        }
        // A script may close the input right after its last request, so quick calls get a moment to finish.
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(stop.stop_requested() ? 0 : 1);
        for (auto& running : running_) {
            running.done.wait_until(deadline);
            running.call.cancel();
        }
        running_.clear();
    }

private:
    struct Running {
        Json id;
        Call call;
        std::future<void> done; ///< last, so that it is waited for before the call goes
    };

    void accept(const Json& message) {
        const auto& method = member(message, "method");
        if (method == "notifications/cancelled") {
            cancel(member(message, "params"));
        } else if (method == "tools/call" || (message.is_array() && !message.empty())) {
            start(message);
        } else if (Call none; const auto response = respond(message, none)) {
            channel_.send(*response);
        }
    }

    void start(const Json& message) {
        std::erase_if(running_, [](const Running& running) {
            return running.done.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
        });
        if (running_.size() >= most_calls) {
            channel_.send(error_response(id_of(message), {Code::internal, "too many calls are running; wait for one"}));
            return;
        }
        auto& running = running_.emplace_back();
        running.id = id_of(message);
        running.done = std::async(std::launch::async, [this, message, &call = running.call] {
            Strings responses;
            for (const auto& request : message.is_array() ? message : Json::array({message})) {
                if (const auto response = respond(request, call)) {
                    responses.push_back(*response);
                }
            }
            if (!responses.empty() && !call.is_cancelled()) {
                channel_.send(message.is_array() ? "[" + join(responses, ",") + "]" : responses[0]);
            }
        });
    }

    void cancel(const Json& parameters) {
        // The protocol has one notification for a user's cancellation and for a timeout. Only its reason differs.
        static const RE2 timeout("(?i)timed? ?out");
        for (auto& running : running_) {
            if (running.id != member(parameters, "requestId")) {
                continue;
            }
            if (RE2::PartialMatch(json_text(member(parameters, "reason")), timeout)) {
                running.call.abandon();
            } else {
                running.call.cancel();
            }
        }
    }

    /// Nothing for a notification or a response.
    std::optional<std::string> respond(const Json& request, Call& call) {
        const auto id = id_of(request);
        const auto& method = member(request, "method");
        if (method.is_string() ? !request.contains("id") : request.contains("result") || request.contains("error")) {
            return std::nullopt;
        }
        try {
            if (!method.is_string() || id.is_null() || member(request, "jsonrpc") != "2.0") {
                throw Refusal{Code::request, "a request is an object with jsonrpc \"2.0\", an id and a method"};
            }
            const auto& parameters = member(request, "params");
            const auto envelope = stateless_members(method, parameters);
            const auto members = answer(method, parameters, call);
            return fmt::format(R"({{"jsonrpc":"2.0","id":{},"result":{{{}{}{}}}}})", json_text(id), members,
                               members.empty() || envelope.empty() ? "" : ",", envelope);
        } catch (const Refusal& refusal) {
            return error_response(id, refusal);
        } catch (const std::exception& error) {
            return error_response(id, {Code::internal, error.what()});
        }
    }

    /// What the stateless revision adds to a result. Empty for the others.
    std::string stateless_members(const std::string& method, const Json& parameters) const {
        const auto& revision = member(member(parameters, "_meta"), revision_key);
        if (revision.is_null() && method != "server/discover") {
            return "";
        }
        if (!revision.is_null() && revision != stateless_revision) {
            throw Refusal{Code::revision,
                          "this protocol revision is not supported",
                          {{"supported", Strings{stateless_revision}}, {"requested", revision}}};
        }
        Json members{{"resultType", "complete"}, {"_meta", {{"io.modelcontextprotocol/serverInfo", identity_}}}};
        if (method == "server/discover" || method == "tools/list") {
            members.update({{"ttlMs", 0}, {"cacheScope", "private"}});
        }
        return members_of(members);
    }

    std::string answer(const std::string& method, const Json& parameters, Call& call) {
        Json result{{"capabilities", {{"tools", Json::object()}}}, {"instructions", instructions}};
        if (method == "initialize") {
            const auto& asked = member(parameters, "protocolVersion");
            const bool is_known =
                std::ranges::any_of(handshake_revisions, [&](const char* known) { return asked == known; });
            result["protocolVersion"] = is_known ? asked : Json(handshake_revisions[0]);
            result["serverInfo"] = identity_;
        } else if (method == "server/discover") {
            result["supportedVersions"] = Strings{stateless_revision};
        } else if (method == "tools/list") {
            result = {{"tools", Json::array()}};
            std::ranges::transform(tools_, std::back_inserter(result["tools"]), describe);
        } else if (method == "tools/call") {
            return call_tool(parameters, call);
        } else if (method == "ping") {
            return "";
        } else {
            throw Refusal{Code::method, "there is no method " + method};
        }
        return members_of(result);
    }

    std::string call_tool(const Json& parameters, Call& call) {
        const auto& name = member(parameters, "name");
        const auto tool = std::ranges::find_if(tools_, [&](const Tool& each) { return name == each.name; });
        if (tool == tools_.end()) {
            throw Refusal{Code::parameters,
                          fmt::format("there is no tool {}; tools/list has their names", json_text(name))};
        }
        const auto& arguments = member(parameters, "arguments");
        if (!arguments.is_null() && !arguments.is_object()) {
            throw Refusal{Code::parameters, "the arguments must be an object"};
        }
        const auto& token = member(member(parameters, "_meta"), "progressToken");
        std::atomic<unsigned> reports = 0;
        const auto report = [&](const std::string& message) {
            if (!token.is_null() && !call.is_cancelled()) {
                channel_.send(json_text(Json{
                    {"jsonrpc", "2.0"},
                    {"method", "notifications/progress"},
                    {"params",
                     {{"progressToken", token}, {"progress", ++reports}, {"message", cut_middle(message, 300)}}}}));
            }
        };
        return result_members(call.run(*tool, arguments.is_null() ? Json::object() : arguments, report));
    }

    Channel channel_;
    std::vector<Tool> tools_;
    Json identity_;
    std::list<Running> running_;
};

} // namespace

void serve(const ops::Table& table, const std::string& name, const std::stop_token& stop) {
    Server(table, name).run(stop);
}

} // namespace ckit::mcp
