#include "toolchain/toolchain.hpp"

#include "support/error.hpp"
#include "support/json.hpp"
#include "support/paths.hpp"

#include <fmt/format.h>

namespace ckit::toolchain {
namespace {

// Prints KEY=PATH lines. Of several lines with one key, the last holds.
constexpr auto inventory_script = R"sh(
for d in /opt/rocm-* /opt/rocm ${ROCM_PATH:+"$ROCM_PATH"}; do
    [ -x "$d/llvm/bin/clang++" ] && echo "rocm=$d"
done
for d in /usr/lib/llvm-[2-9][0-9]/bin; do
    [ -x "$d/clang++" ] && [ -x "$d/ld.lld" ] && [ -x "$d/llvm-as" ] && [ -x "$d/clang-offload-bundler" ] &&
        echo "llvm=$d"
done
for d in /usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode /usr/lib/*/amdgcn/bitcode; do
    [ -f "$d/ocml.bc" ] && echo "device_libraries=$d"
done
[ -f /usr/include/hip/hip_runtime.h ] && echo hip_headers=/usr/include/hip
[ -f /usr/src/googletest/CMakeLists.txt ] && echo googletest=/usr/src/googletest
d=$(command -v ccache) && echo "ccache=$d"
exit 0
)sh";

std::string place(const host::Host& host) {
    return host.is_local() ? "here" : "on " + host.name();
}

/// Copies a folder of share/ckit/toolchain to the host's cache, under a name that changes with its content, and
/// runs `finish` there once.
Path install(host::Host& host, const Path& cache, const std::string& name, const Strings& finish) {
    const auto source = data_directory() / "toolchain" / name;
    std::map<Path, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(source)) {
        if (entry.is_regular_file()) {
            files[entry.path().lexically_relative(source)] = read_file(entry.path());
        }
    }
    auto identity = join(finish, " ");
    for (const auto& [path, bytes] : files) {
        identity += path.string() + bytes;
    }
    auto folder = cache / "toolchain" / fmt::format("{}-{}", name, short_hash(identity));
    if (host.exists(folder / "ready")) {
        return folder;
    }
    const auto lock = host.lock(cache / "toolchain/lock", {});
    if (!host.exists(folder / "ready")) {
        for (const auto& [path, bytes] : files) {
            host.write_file(folder / path, bytes);
        }
        if (!finish.empty()) {
            host.output({.arguments = finish, .directory = folder});
        }
        host.write_file(folder / "ready", "");
    }
    return folder;
}

} // namespace

Strings Inventory::missing_packages() const {
    Strings packages;
    if (rocm) {
        return packages;
    }
    if (!llvm) {
        append(packages, {"clang-22", "clang-tools-22", "lld-22", "llvm-22"});
    }
    if (!hip_headers) {
        append(packages, {"libamdhip64-dev", "rocm-cmake"});
    }
    if (!device_libraries) {
        packages.emplace_back("rocm-device-libs");
    }
    return packages;
}

Inventory take_inventory(host::Host& host) {
    static const std::map<std::string_view, std::optional<Path> Inventory::*> members{
        {"rocm", &Inventory::rocm},
        {"llvm", &Inventory::llvm},
        {"device_libraries", &Inventory::device_libraries},
        {"hip_headers", &Inventory::hip_headers},
        {"ccache", &Inventory::ccache},
        {"googletest", &Inventory::googletest},
    };
    Inventory inventory{.cache = host.cache_directory()};
    const auto output = host.output({{"sh", "-c", inventory_script}});
    for (const auto line : split_lines(output)) {
        const auto equals = line.find('=');
        if (const auto member = members.find(line.substr(0, equals)); member != members.end()) {
            inventory.*member->second = line.substr(equals + 1);
        }
    }
    return inventory;
}

Toolchain find_toolchain(host::Host& host) {
    const auto inventory = take_inventory(host);
    if (const auto missing = inventory.missing_packages(); !missing.empty()) {
        throw Error(Status::environment, fmt::format("there is no HIP toolchain {}", place(host)),
                    "install ROCm, or on Debian: sudo apt-get install " + join(missing, " "));
    }
    Toolchain toolchain{.modules = install(host, inventory.cache, "modules", {}),
                        .ccache = inventory.ccache,
                        .googletest = inventory.googletest};
    if (inventory.rocm) {
        toolchain.kind = Kind::rocm;
        toolchain.prefix = *inventory.rocm;
        toolchain.compiler = toolchain.prefix / "llvm/bin/clang++";
    } else {
        toolchain.prefix = install(host, inventory.cache, "prefix",
                                   {"sh", "prepare.sh", *inventory.llvm, *inventory.device_libraries});
        toolchain.compiler = toolchain.prefix / "bin/clang++";
    }
    return toolchain;
}

Path find_simulator(host::Host& host) {
    if (host.is_local()) {
        if (!fs::exists(library_directory() / "libamdhip64.so.5")) {
            throw Error(Status::environment, "this ckit was built without the simulator",
                        "install LLVM's development files (Debian: llvm-22-dev), and build ckit again");
        }
        return library_directory();
    }
    // A login shell is not involved, so the usual place of an installation without root is tried too.
    const auto doctor = host.run({{"sh", "-c", R"(PATH=$PATH:$HOME/.local/bin; exec ckit doctor --on local --json)"}});
    const auto answer = Json::parse(doctor.out, nullptr, false);
    if (!answer.contains("simulator") || !answer["simulator"].is_string()) {
        throw Error(Status::environment,
                    fmt::format("the simulator needs ckit installed on {}, and it is not", host.name()),
                    "install ckit there, on the PATH or in ~/.local/bin; or use a host with a GPU, or --on local");
    }
    return answer["simulator"].get<std::string>();
}

} // namespace ckit::toolchain
