// The source files that a kernel's line tables name, as far as they are on this machine.
#pragma once

#include "report/records.hpp"

#include <functional>

namespace ckit::explore {

class Sources {
public:
    /// `localize` turns a path of the machine that compiled the kernel into a local one.
    explicit Sources(std::function<std::string(std::string_view)> localize) : localize_(std::move(localize)) {}

    std::string path_of(const report::Frame& frame) const;

    /// The line without its indentation, or empty.
    std::string text_of(const report::Frame& frame);

    /// The class that the frame's line is in, or else its function. Line tables give only names such as `operator()`,
    /// so the class is read from the source.
    std::string owner_of(const report::Frame& frame);

private:
    const Strings& lines_of(const report::Frame& frame);

    std::function<std::string(std::string_view)> localize_;
    std::map<std::string, Strings> files_;
};

/// Loop helpers, containers and the compiler's own headers, which say nothing of what a kernel does.
bool is_plumbing(const report::Frame& frame);

/// The path from CK's include/ folder on, or the file's name.
std::string short_path(const std::string& path);

} // namespace ckit::explore
