#include "explore/code/sources.hpp"

#include "explore/names/kernel_name.hpp"
#include "support/files.hpp"

#include <re2/re2.h>

namespace ckit::explore {

std::string Sources::path_of(const report::Frame& frame) const {
    return Path(localize_(frame.file)).lexically_normal();
}

const Strings& Sources::lines_of(const report::Frame& frame) {
    const auto [found, added] = files_.try_emplace(frame.file);
    if (added && is_file(path_of(frame))) {
        const std::string text = read_file(path_of(frame));
        const auto lines = split_lines(text);
        found->second.assign(lines.begin(), lines.end());
    }
    return found->second;
}

std::string Sources::text_of(const report::Frame& frame) {
    const Strings& lines = lines_of(frame);
    return frame.line > 0 && frame.line <= std::ssize(lines) ? std::string(trim(lines[frame.line - 1])) : "";
}

std::string Sources::owner_of(const report::Frame& frame) {
    static const RE2 class_head(R"(^(?:struct|class) (\w+)[^;]*$)");
    static const RE2 function_name(R"(([\w~]+|operator\(\))(?:[<(]|$))");
    const Strings& lines = lines_of(frame);
    // Outermost declarations start and end in the first column.
    for (int index = frame.line <= std::ssize(lines) ? frame.line - 1 : -1;
         index >= 0 && !lines[index].starts_with('}'); --index) {
        if (std::string name; RE2::PartialMatch(lines[index], class_head, &name)) {
            return name;
        }
    }
    std::string name;
    RE2::PartialMatch(frame.function.starts_with("_Z") ? short_name(frame.function) : frame.function, function_name,
                      &name);
    return name == "operator" || name == "operator()" ? "" : name;
}

bool is_plumbing(const report::Frame& frame) {
    static const RE2 plumbing(R"(/(?:functional\d?|tuple\w*|sequence\w*|array|static_buffer|thread_buffer)\.hpp$|)"
                              R"(/include/(?:hip|c\+\+)/|/lib/clang/)");
    return frame.file.empty() || RE2::PartialMatch(frame.file, plumbing);
}

std::string short_path(const std::string& path) {
    const std::size_t include = path.rfind("/include/");
    return include == std::string::npos ? Path(path).filename().string() : path.substr(include + 9);
}

} // namespace ckit::explore
