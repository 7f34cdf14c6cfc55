#include "doctor/doctor.hpp"

#include "gpu/names.hpp"
#include "host/shell_host.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"
#include "toolchain/gpus.hpp"
#include "toolchain/toolchain.hpp"
#include "workspace/checkout.hpp"
#include "workspace/installed_aiter.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::doctor {
namespace {

struct Tool {
    const char* program;
    bool required;
    const char* purpose;
    const char* debian_package;
    const char* fedora_package;
    const char* without_root = "";
};

constexpr std::array tools{
    Tool{"cmake", true, "configures projects", "cmake", "cmake", ", or pip install cmake"},
    Tool{"ninja", true, "builds them", "ninja-build", "ninja-build", ", or pip install ninja"},
    Tool{"git", true, "CK's build and the git workflows need it", "git", "git"},
    Tool{"python3", true, "runs CK's generators", "python3", "python3"},
    Tool{"ccache", false, "makes a rebuild after a branch switch quick", "ccache", "ccache"},
    Tool{"ssh", false, "reaches remote hosts", "openssh-client", "openssh-clients"},
    Tool{"rsync", false, "copies the tree to them", "rsync", "rsync"},
    Tool{"docker", false, "runs containers, as podman does", "docker.io (or podman)", "podman"},
};

struct RocmTool {
    const char* program;
    const char* purpose;
    const char* remedy;
};

/// These are looked for in the ROCm that has the compiler, and then on the PATH.
constexpr std::array rocm_tools{
    RocmTool{"rocminfo", "finds the GPU", "install ROCm"},
    RocmTool{"amd-smi", "picks an idle GPU, as rocm-smi does", "install ROCm's amd-smi-lib"},
    RocmTool{"rocprofv3", "measures on a GPU", "install ROCm's rocprofiler-sdk"},
};

/// In the words of the host's own package manager.
std::string remedy_for(const Tool& tool, const toolchain::Inventory& inventory) {
    const std::string install = inventory.path("dnf") ? fmt::format("sudo dnf install {}", tool.fedora_package)
                                : inventory.path("apt-get")
                                    ? fmt::format("sudo apt-get install {}", tool.debian_package)
                                    : fmt::format("install {}", tool.program);
    return install + tool.without_root;
}

CheckupItem tool_item(CheckupItem if_absent, const std::optional<Path>& path) {
    return path ? CheckupItem{if_absent.name, true, if_absent.required, path->string()} : std::move(if_absent);
}

CheckupItem toolchain_item(const toolchain::Inventory& inventory) {
    if (!inventory.is_complete() && inventory.is_of_login_node) {
        return {"HIP toolchain", false, false, "none on the login node; the first build asks the partition's nodes"};
    }
    if (!inventory.is_complete()) {
        return {"HIP toolchain", false, true, "compiles kernels", inventory.remedy()};
    }
    const auto compiler = inventory.path("compiler").value_or(Path(inventory.text("llvm")) / "clang++");
    return {"HIP toolchain", true, true,
            fmt::format("ROCm in {} ({}): HIP {}, {}", inventory.text("hip"), inventory.text("reason"),
                        inventory.path("version").value_or("of unknown version").string(), compiler.string())};
}

CheckupItem gpu_item(host::Host& host) {
    if (host.schedules_gpus()) {
        return {"GPU", true, false, "handed out by the batch system"};
    }
    const auto gpus = toolchain::find_gpus(host);
    if (!gpus.problem.empty()) {
        return {"GPU", false, true, gpus.problem, gpus.remedy + "; or use --sim"};
    }
    if (gpus.agents.empty()) {
        return {"GPU", false, false, "none: programs run on the simulator"};
    }
    Strings names;
    for (const auto& agent : gpus.agents) {
        names.push_back(fmt::format("{} ({})", agent.target, agent.product));
    }
    return {"GPU", true, false, join(names, ", ")};
}

CheckupItem checkout_item(const Path& directory) {
    if (const auto checkout = workspace::find_checkout(directory)) {
        return {"checkout", true, false,
                fmt::format("{} ({})", checkout->source.string(), to_string(checkout->layout))};
    }
    if (const auto ck = workspace::ck_of_installed_aiter(directory)) {
        return {"checkout", false, false, "an installed amd-aiter, which has no op_tests",
                "name its CK with -C " + shell_join({ck->string()})};
    }
    return {"checkout", false, false, "no CK, aiter or CMake project here", "change to one, or name it with -C"};
}

} // namespace

CKIT_DEFINE_TO_JSON(CheckupItem, name, found, required, detail, remedy)
CKIT_DEFINE_TO_JSON(Checkup, version, host, ready, simulator, compiler, items, self_test)

Checkup check_up(const workspace::Session& session) {
    auto& host = *session.host;
    Checkup checkup{.version = std::string(version()), .host = host.name()};
    if (host::shell_of(host)->only_looks && !host::shell_of(host)->is_up()) {
        checkup.items = {{"container", false, true, "it is not running, and doctor starts none",
                          "ckit docker start --on " + host.name() + "; or see this machine with --on local"},
                         checkout_item(session.directory)};
        return checkup;
    }
    const auto inventory = toolchain::take_inventory(host);
    checkup.items = {toolchain_item(inventory), gpu_item(host)};
    if (inventory.is_complete()) {
        // Preparing the prefix around a plain clang would be a job on a batch system.
        checkup.compiler =
            host::shell_of(host)->queues_work() ? inventory.path("compiler") : toolchain::find_toolchain(host).compiler;
    }
    CheckupItem simulator{.name = "simulator", .required = !checkup.items.back().found};
    try {
        checkup.simulator = toolchain::find_simulator(host);
        simulator.found = true;
        simulator.detail = gpu::list_of_targets("and");
    } catch (const Error& error) {
        simulator.detail = error.cause();
        simulator.remedy = error.next_step();
    }
    checkup.items.push_back(simulator);
    for (const auto& tool : tools) {
        checkup.items.push_back(
            tool_item({tool.program, false, tool.required, tool.purpose, remedy_for(tool, inventory)},
                      host.find_program(tool.program)));
    }
    for (const auto& tool : rocm_tools) {
        checkup.items.push_back(
            tool_item({tool.program, false, false, tool.purpose, tool.remedy}, inventory.path(tool.program)));
    }
    checkup.items.push_back(checkout_item(session.directory));
    checkup.ready =
        std::ranges::all_of(checkup.items, [](const CheckupItem& item) { return item.found || !item.required; });
    return checkup;
}

std::string to_text(const Checkup& checkup) {
    auto text = fmt::format("ckit {}, host {}\n", checkup.version, checkup.host);
    for (const auto& item : checkup.items) {
        const auto* absent = item.required ? "MISSING" : "absent";
        text += fmt::format("  {:<8} {:<14} {}\n", item.found ? "ok" : absent, item.name, item.detail);
        if (!item.remedy.empty()) {
            text += fmt::format("  {:<8} {:<14} try: {}\n", "", "", item.remedy);
        }
    }
    text += checkup.ready ? "ready to build and run kernels\n" : "not ready: see what is MISSING\n";
    return checkup.self_test ? text + "\n" + to_text(*checkup.self_test) : text;
}

} // namespace ckit::doctor
