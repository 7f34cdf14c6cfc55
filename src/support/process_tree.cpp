#include "support/process_tree.hpp"

#include "support/files.hpp"
#include "support/text.hpp"

#include <csignal>
#include <fstream>
#include <set>
#include <thread>

namespace ckit {
namespace {

struct Process {
    pid_t id;
    pid_t parent;
    pid_t session;
};

std::vector<Process> living_processes() {
    std::vector<Process> processes;
    for (const auto& entry : fs::directory_iterator("/proc")) {
        const auto id = parse_integer(entry.path().filename().string());
        std::string status;
        if (!id || !std::getline(std::ifstream(entry.path() / "stat"), status, '\0')) {
            continue;
        }
        // After the name in brackets: state, parent, group, session. See proc(5).
        const auto fields = split(std::string_view(status).substr(status.rfind(')') + 1));
        if (fields.size() > 3 && fields[0] != "Z") {
            processes.push_back({static_cast<pid_t>(*id), std::stoi(fields[1]), std::stoi(fields[3])});
        }
    }
    return processes;
}

/// Adds the descendants of `family` to it, and returns the members that are alive.
std::set<pid_t> survivors(std::set<pid_t>& family) {
    const auto processes = living_processes();
    std::set<pid_t> alive;
    for (bool grew = true; grew;) {
        grew = false;
        for (const auto& process : processes) {
            if (family.contains(process.id) || family.contains(process.parent) || family.contains(process.session)) {
                grew |= family.insert(process.id).second;
                alive.insert(process.id);
            }
        }
    }
    return alive;
}

} // namespace

void end_process_tree(pid_t root) {
    using namespace std::chrono_literals;
    std::set<pid_t> family{root};
    for (const int signal : {SIGTERM, SIGKILL}) {
        const auto deadline = std::chrono::steady_clock::now() + 2s;
        std::set<pid_t> signalled;
        while (std::chrono::steady_clock::now() < deadline) {
            const auto alive = survivors(family);
            if (alive.empty()) {
                return;
            }
            for (const pid_t id : alive) {
                if (signalled.insert(id).second) {
                    kill(id, signal);
                }
            }
            std::this_thread::sleep_for(10ms);
        }
    }
}

} // namespace ckit
