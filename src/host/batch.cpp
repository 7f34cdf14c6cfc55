#include "host/host.hpp"

#include <array>

namespace ckit::host {

std::string_view to_string(JobState state) {
    static constexpr std::array<std::string_view, 7> names = {"queued",      "running",   "finished", "timed-out",
                                                              "out-of-time", "cancelled", "lost"};
    return names.at(static_cast<std::size_t>(state));
}

std::vector<TaskResult> Host::run_all(const std::vector<Command>& commands) {
    std::vector<TaskResult> results;
    for (const Command& command : commands) {
        Completion completion = run(command);
        const JobState state = completion.ending == Ending::timed_out ? JobState::timed_out : JobState::finished;
        results.push_back({state, std::move(completion)});
    }
    return results;
}

} // namespace ckit::host
