#include "hip/output.hpp"

#include "support/excerpt.hpp"
#include "support/paths.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <iostream>
#include <mutex>

namespace ckit::hip {
namespace {

constexpr std::size_t max_name_bytes = 300;
constexpr std::size_t max_ancestors = 8;

/// Never destroyed: programs call HIP from their static destructors.
const std::optional<std::string>& records_folder() {
    static const auto* folder = new auto(environment_variable(report::records_variable));
    return *folder;
}

std::string headline(const report::Fault& fault) {
    const auto place = fault.file.empty() ? "" : fmt::format("{}:{}: ", fault.file, fault.line);
    const auto kernel = fault.kernel.empty() ? "" : " in " + short_name(fault.kernel);
    return fmt::format("{}{} fault{}", place, fault.kind, kernel);
}

/// The words of a process's command, and its parent. Nothing once it has ended.
std::pair<Strings, pid_t> command_and_parent(pid_t process) {
    const auto read = [&](const char* name) {
        std::ostringstream text;
        text << std::ifstream(fmt::format("/proc/{}/{}", process, name)).rdbuf();
        return text.str();
    };
    Strings words;
    std::istringstream command(read("cmdline"));
    for (std::string word; std::getline(command, word, '\0');) {
        words.push_back(word);
    }
    pid_t parent = 0;
    RE2::PartialMatch(read("status"), RE2(R"(\nPPid:\s*(\d+))", RE2::Latin1), &parent);
    return {words, parent};
}

/// By which ckit tells which test of a suite the process belongs to. A run is a session of its own, and the commands of
/// what started it are none of its business.
Json describe_process() {
    std::vector<Strings> commands;
    for (pid_t process = getpid(); process > 0 && getsid(process) == getsid(0) && commands.size() <= max_ancestors;) {
        std::tie(commands.emplace_back(), process) = command_and_parent(process);
    }
    std::error_code unused;
    return {{"directory", fs::current_path(unused).string()}, {"commands", commands}};
}

std::string line_of(const char* key, const Json& value) {
    return fmt::format("{{\"{}\":{}}}\n", key, json_text(value));
}

/// The records that say whose the next ones are, where that has changed.
std::string new_context() {
    static pid_t process = 0;
    static auto* const test = new std::string;
    std::string lines;
    if (std::exchange(process, getpid()) != getpid()) {
        lines = line_of("process", describe_process());
        test->clear();
    }
    if (const auto now = environment_variable("PYTEST_CURRENT_TEST").value_or(""); std::exchange(*test, now) != now) {
        lines += line_of("test", now);
    }
    return lines;
}

} // namespace

bool recording() {
    return records_folder().has_value();
}

void record(const char* key, const Json& value) {
    if (!recording()) {
        return;
    }
    // Opened each time, because the program may fork, or close descriptors that it does not know.
    const auto path = fmt::format("{}/{}.jsonl", *records_folder(), getpid());
    static std::mutex writing;
    const std::scoped_lock lock(writing);
    const auto line = new_context() + line_of(key, value);
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644));
    if (!file || write(file.get(), line.data(), line.size()) != std::ssize(line)) {
        // To go on would let a run with lost findings pass as clean.
        warn(fmt::format("cannot write {}: {}\n  try: make room there, or unset {}", path, std::strerror(errno),
                         report::records_variable));
        std::_Exit(128 + SIGABRT);
    }
}

std::string short_name(std::string_view name) {
    return cut_end(name, max_name_bytes);
}

void warn(std::string_view message) {
    std::fflush(stdout);
    std::fputs(fmt::format("ckit simulator: {}\n", message).c_str(), stderr);
}

void stop(const report::Fault& fault) {
    static std::mutex first_fault;
    first_fault.lock();
    std::cout.flush();
    warn(fmt::format("{}\n  {}\n  try: {}", headline(fault), fault.message, fault.advice));
    record("fault", fault);
    std::fflush(nullptr);
    std::_Exit(128 + SIGABRT);
}

} // namespace ckit::hip
