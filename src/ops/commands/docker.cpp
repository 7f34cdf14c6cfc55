// ck-docker: the container of a checkout, and the workspace's own operations run inside it.
#include "host/open.hpp"
#include "ops/define.hpp"
#include "ops/job_report.hpp"
#include "ops/remote_place.hpp"
#include "support/lexical.hpp"
#include "toolchain/gpus.hpp"
#include "toolchain/toolchain.hpp"
#include "workspace/checkout.hpp"
#include "workspace/destination.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::ops {

void add_build(Table& table);
void add_run(Table& table);

namespace {

using host::ContainerHost;

constexpr auto fallback_gpu = "gfx950";

struct NameArguments {
    std::optional<std::string> name;
};

struct ExecArguments {
    Strings command;
    std::optional<std::string> workdir;
    bool interactive = false;
};

struct ContainerAnswer {
    std::string container;
    std::string state; ///< running, stopped or absent
    std::string message;
    std::vector<host::Container> containers;
};
CKIT_DEFINE_TO_JSON(ContainerAnswer, container, state, message, containers)

/// The session with the container as its host. A configured default host does not count: only `--on` does.
Session in_container(Session session, const Json& arguments) {
    const std::string on = arguments.value("on", "docker");
    auto settings = on == "docker" || on == "local" ? host::docker_session(session.directory) : host::find_session(on);
    if (!settings.has_container()) {
        throw Error(Status::usage, fmt::format("session '{}' has no container", on),
                    "add one that has: ckit remote add NAME --ssh HOST --image IMAGE");
    }
    if (const std::string name = arguments.value("name", ""); !name.empty()) {
        settings.container = name;
    }
    const auto container = host::open_container(settings, session.directory, session.local->stop_token());
    container->on_notice = session.host->on_notice;
    session.host = container;
    return session;
}

Operation with_container(Operation operation) {
    if (std::ranges::count(operation.parameters, "name", &Parameter::name) == 0) {
        operation.parameters.push_back({"name", "the container, in place of the checkout's own"});
    }
    operation.run = [run = std::move(operation.run)](const Session& session, const Json& arguments) {
        return run(in_container(session, arguments), arguments);
    };
    return operation;
}

ContainerHost& container_of(const Session& session) {
    return dynamic_cast<ContainerHost&>(*session.host);
}

ContainerAnswer start(const Session& session, const NameArguments& /*arguments*/) {
    static const std::map<host::StartOutcome, std::string_view> wording{
        {host::StartOutcome::was_running, "is already running"},
        {host::StartOutcome::started, "was stopped, and is started again"},
        {host::StartOutcome::created, "is created and started"}};
    ContainerHost& container = container_of(session);
    const host::StartOutcome outcome = container.start();
    const auto [name, found] = container.find();
    return {name, "running", fmt::format("container '{}' {}, with image {}", name, wording.at(outcome), found->image)};
}

ContainerAnswer stop(const Session& session, const NameArguments& /*arguments*/) {
    ContainerHost& container = container_of(session);
    const auto [name, found] = container.find();
    if (found) {
        container.engine().stop_and_remove(name);
    }
    return {name, "absent",
            fmt::format("container '{}' {}", name, found ? "is stopped and removed" : "does not exist")};
}

std::string gpus_in(ContainerHost& container) {
    const toolchain::Gpus gpus = toolchain::find_gpus(container);
    Strings targets;
    for (const toolchain::Agent& agent : gpus.agents) {
        targets.push_back(agent.target);
    }
    return !targets.empty() ? join(targets, ", ") : gpus.problem.empty() ? "none" : gpus.problem;
}

ContainerAnswer status(const Session& session, const NameArguments& arguments) {
    ContainerHost& container = container_of(session);
    const auto [name, found] = container.find();
    ContainerAnswer answer{name, !found ? "absent" : found->running ? "running" : "stopped"};
    if (found && found->running) {
        answer.message =
            fmt::format("container '{}' is RUNNING, with image {}\nGPUs: {}", name, found->image, gpus_in(container));
    } else {
        answer.message = fmt::format("container '{}' {}\n  try: ck-docker start {}", name,
                                     found ? "exists but is STOPPED" : "does NOT exist", arguments.name.value_or(""));
    }
    if (!arguments.name) {
        std::ranges::copy_if(container.engine().list(), std::back_inserter(answer.containers), [&](const auto& other) {
            return other.name.starts_with("ck_") || other.image == container.settings().image;
        });
    }
    return answer;
}

std::string render_answer(const ContainerAnswer& answer) {
    return answer.message + (answer.containers.empty() ? "" : "\n\n" + host::table_of(answer.containers));
}

/// CK's own folder in the container. One that does not mount the tree keeps its own working folder.
Path working_folder(const Session& session) {
    ContainerHost& container = container_of(session);
    const Path root = tree_to_sync(session);
    if (container.locate(container.place_of(root)).first == &container) {
        return {};
    }
    const auto checkout = workspace::find_checkout(session.directory);
    return normal(container.sync(root) / (checkout ? checkout->source.lexically_relative(root) : ""));
}

JobReport exec(const Session& session, const ExecArguments& arguments) {
    Command command{.arguments = arguments.command,
                    .directory = working_folder(session),
                    .environment = {{"PYTHONUNBUFFERED", "1"}},
                    .timeout = session.timeout};
    if (arguments.workdir) {
        command.directory /= *arguments.workdir;
    }
    if (const auto gpu = workspace::named_gpu(session)) {
        command.environment.insert({{"CK_GPU_TARGET", *gpu}, {"GPU_TARGET", *gpu}});
    }
    if (!session.owns_terminal) {
        return watch_job(session, *session.host, host::start_job(*session.host, command), host::attend_job);
    }
    command.streams = Streams::terminal;
    return {.summary = {.exit_status = session.host->run(command).status}, .was_echoed = true};
}

JobReport shell(const Session& session, const NameArguments& /*arguments*/) {
    if (!session.owns_terminal) {
        throw Error(Status::usage, "a shell has no JSON form", "leave out --json, or use `ck-docker exec`");
    }
    return exec(session, {{"sh", "-c", "command -v bash >/dev/null && exec bash; exec sh"}});
}

Define<NameArguments> define_named(const std::string& verb, std::string summary) {
    Define<NameArguments> define("docker " + verb, std::move(summary));
    define.positional(&NameArguments::name, "name", "the container (default: CK_CONTAINER_NAME, or ck_USER_BRANCH)")
        .example("ckit docker " + verb);
    return define;
}

bool has_simulator(host::Host& host) {
    try {
        toolchain::find_simulator(host);
        return true;
    } catch (const Error&) {
        return false;
    }
}

/// A workspace operation under ck-docker's name, with its fall-back GPU and a test's own exit status.
Operation borrowed(const std::string& verb, const std::string& example) {
    Table workspace;
    add_build(workspace);
    add_run(workspace);
    Operation operation = *std::ranges::find(workspace, verb, &Operation::name);
    operation.name = "docker " + verb;
    operation.tool = "docker_" + verb;
    operation.summary += ", in the container";
    operation.examples = {example};
    operation.run = [verb, run = std::move(operation.run)](Session session, const Json& arguments) {
        session.fallback_gpu = fallback_gpu;
        session.simulates_without_gpu = verb != "test" || has_simulator(*session.host);
        Outcome outcome = run(session, arguments);
        if (const int status = outcome.json.value("exit_status", 0); status != 0) {
            outcome.status = status;
        }
        return outcome;
    };
    return operation;
}

/// Configures the one build folder for the GPU, where `ckit configure` would keep a folder for each.
Operation retargeting(Operation operation) {
    operation.run = [run = std::move(operation.run)](const Session& session, Json arguments) {
        if (const auto gpu = workspace::named_gpu(session)) {
            Strings defines{"GPU_TARGETS=" + *gpu, "CMAKE_HIP_ARCHITECTURES=" + *gpu};
            append(defines, arguments.value("define", Strings()));
            arguments["define"] = defines;
        }
        return run(session, arguments);
    };
    return operation;
}

Operation rebuild_cmake(const Operation& configure) {
    Operation operation = configure;
    operation.name = "docker rebuild-cmake";
    operation.tool = "docker_rebuild_cmake";
    operation.summary = "Configure from an empty build folder, if ckit made it";
    operation.examples = {"ckit docker rebuild-cmake"};
    operation.parameters = {{"name", "the container", ValueType::text, Placement::positional}};
    operation.effect = Effect::destroys;
    operation.run = [run = configure.run](const Session& session, Json arguments) {
        arguments["clean"] = true;
        return run(session, arguments);
    };
    return operation;
}

} // namespace

void add_docker(Table& table) {
    const Operation configure = retargeting(borrowed("configure", "ckit docker configure --preset dev --gpu gfx942"));
    Table operations{
        define_named("start", "Start the checkout's container, creating it if need be")
            .effect(Effect::writes)
            .run(start, render_answer),
        define_named("stop", "Stop and remove the container").effect(Effect::destroys).run(stop, render_answer),
        define_named("status", "Show the container's state").run(status, render_answer),
        define_named("shell", "Open a shell in the container")
            .tool("")
            .effect(Effect::destroys)
            .run(shell, render_job_report, exit_status_of),
        Define<ExecArguments>("docker exec", "Run a command in the container")
            .command(&ExecArguments::command, "command", "a program and its arguments, verbatim")
            .required()
            .option(&ExecArguments::workdir, "workdir", "the folder to run in (default: CK's root)")
            .letter('w')
            .option(&ExecArguments::interactive, "interactive", "has no effect: a terminal is always passed on")
            .letter('i')
            .effect(Effect::destroys)
            .example("ckit docker exec rocminfo")
            .example("ckit docker exec -w build grep -i gpu_targets CMakeCache.txt")
            .run(exec, render_job_report, exit_status_of),
        configure,
        rebuild_cmake(configure),
        borrowed("build", "ckit docker build -j 8 test_amdgcn_mma"),
        borrowed("test", "ckit docker test test_amdgcn_mma --gtest_filter='*Fp16*'")};
    std::ranges::transform(operations, std::back_inserter(table), with_container);
}

} // namespace ckit::ops
