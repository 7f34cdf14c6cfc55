#include "host/sessions.hpp"
#include "ops/define.hpp"
#include "workspace/checkout.hpp"
#include "workspace/destination.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

namespace ckit::ops {
namespace {

constexpr std::size_t longest_line = 250;

struct Arguments {
    std::optional<std::string> hook;
};

struct Context {
    Strings lines;
    std::optional<std::string> hook; ///< the JSON that a SessionStart hook prints
};
CKIT_DEFINE_TO_JSON(Context, lines, hook)

bool has_kernels(const workspace::Checkout& checkout) {
    static const RE2 hip(R"((?i)\bhip\b)", RE2::Latin1);
    return checkout.layout != workspace::Layout::cmake ||
           RE2::PartialMatch(read_file_if_present(checkout.source / "CMakeLists.txt").value_or(""), hip);
}

/// Of this machine only: a session's start must not wait for a network.
std::string device_line(Session session) {
    session.host = session.local;
    try {
        const auto destination = workspace::choose_destination(session);
        return fmt::format("Kernels run here on {} {}.",
                           destination.simulated ? "the simulator, as" : "a GPU:", destination.gpu.target);
    } catch (const Error& error) {
        return fmt::format("Kernels cannot run on this machine: {}.", error.cause());
    }
}

std::string hosts_line(const Session& session) {
    Strings hosts;
    for (const auto& each : host::load_sessions()) {
        hosts.push_back(
            fmt::format("{} ({}{})", each.name, each.kind(), each.name == session.config.host ? ", the default" : ""));
    }
    return hosts.empty() ? "No other hosts are set up." : "Hosts: " + join(hosts, ", ") + ".";
}

Context describe(const Session& session, const Arguments& arguments) {
    const auto checkout = workspace::find_checkout(session.directory);
    if (!checkout || !has_kernels(*checkout)) {
        return {};
    }
    Context context{{fmt::format("Checkout: {} ({} layout).", checkout->root.string(), to_string(checkout->layout)),
                     device_line(session), hosts_line(session)}};
    for (auto& line : context.lines) {
        line = cut_middle(line, longest_line);
    }
    if (arguments.hook) {
        static const RE2 frontmatter(R"((?s)^---.*?\n---\s*)");
        auto skill = read_file(session.path(*arguments.hook));
        RE2::Replace(&skill, frontmatter, "");
        context.hook = json_text(Json{
            {"hookSpecificOutput",
             {{"hookEventName", "SessionStart"}, {"additionalContext", skill + "\n" + join(context.lines, "\n")}}}});
    }
    return context;
}

std::string render(const Context& context) {
    return context.hook.value_or(join(context.lines, "\n"));
}

} // namespace

void add_context(Table& table) {
    table.push_back(Define<Arguments>("context", "Say in three lines which checkout, device and hosts there are")
                        .option(&Arguments::hook, "hook", "print them after this skill, as a SessionStart hook does")
                        .example("ckit context")
                        .run(describe, render));
}

} // namespace ckit::ops
