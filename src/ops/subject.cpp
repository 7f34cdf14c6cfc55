#include "ops/subject.hpp"

namespace ckit::ops {

workspace::Subject SubjectArguments::subject() const {
    workspace::Subject subject{.text = join(request, " "),
                               .args = args,
                               .compile_flags = cxx_flag,
                               .build_dir = build_dir,
                               .preset = preset,
                               .full = full,
                               .jobs = static_cast<unsigned>(std::max(jobs, 0))};
    for (const auto& definition : define) {
        subject.cmake_options.push_back("-D" + definition);
    }
    return subject;
}

} // namespace ckit::ops
