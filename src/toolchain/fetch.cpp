#include "toolchain/fetch.hpp"

#include "host/consent.hpp"
#include "host/rocm.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"

#include <fmt/format.h>

namespace ckit::toolchain {
namespace {

Path folder_on(host::Host& host) {
    return host.output({{"sh", "-c", fmt::format("printf %s {}", host::fetched_folder_word)}});
}

/// Returns the script's notes. It runs where queries do, since a cluster's other nodes often have no network.
Strings run_script(host::Host& host, const Path& folder, const std::string& verb) {
    Strings notes;
    LineSplitter lines([&](std::string_view line) {
        if (line.starts_with("note: ")) {
            notes.emplace_back(line);
        } else {
            host.on_notice(std::string(line));
        }
    });
    const auto lock = host.lock(host.cache_directory() / "toolchain/fetch.lock", {});
    host.output({.arguments = {"sh", "-c", read_file(data_directory() / "toolchain/scripts/fetch.sh"), "sh", verb},
                 .environment = {{"fetched", folder}},
                 .on_output = [&](std::string_view chunk) { lines.feed(chunk); }});
    return notes;
}

} // namespace

std::string fetch_toolchain(host::Host& host, Consent consent) {
    const Path folder = folder_on(host);
    if (host.exists(folder / "ready")) {
        run_script(host, folder, "link"); // the PATH may have had more when it was fetched
        return fmt::format("the HIP toolchain is in {} already", folder.string());
    }
    const auto plan = fmt::format("about 600 MB from conda-forge and PyPI into {}", folder.string());
    if (consent == Consent::ask && !host::user_agrees(fmt::format("Download {}?", plan), host.stop_token())) {
        throw Error(Status::usage, fmt::format("this would download {}, and nobody agreed", plan),
                    "run it at a terminal, or add --yes");
    }
    if (!host.find_program("micromamba")) {
        throw Error(Status::environment, "the toolchain comes from conda-forge, and micromamba is not on the PATH",
                    "it is one file and needs no root: "
                    "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html");
    }
    Strings report = run_script(host, folder, "fetch");
    report.push_back(fmt::format("the HIP toolchain is in {}; ckit uses it where it finds no other", folder.string()));
    return join(report, "\n");
}

std::string remove_fetched_toolchain(host::Host& host) {
    const Path folder = folder_on(host);
    if (!host.exists(folder)) {
        return "there is no fetched toolchain in " + folder.string();
    }
    run_script(host, folder, "remove");
    return "removed " + folder.string();
}

} // namespace ckit::toolchain
