#include "hip/output.hpp"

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
    const auto line = fmt::format("{{\"{}\":{}}}\n", key, json_text(value));
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644));
    if (!file || write(file.get(), line.data(), line.size()) != std::ssize(line)) {
        // To go on would let a run with lost findings pass as clean.
        warn(fmt::format("cannot write {}: {}\n  try: make room there, or unset {}", path, std::strerror(errno),
                         report::records_variable));
        std::_Exit(128 + SIGABRT);
    }
}

std::string short_name(std::string_view name) {
    return name.size() <= max_name_bytes ? std::string(name) : fmt::format("{}...", name.substr(0, max_name_bytes));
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
