#include "profile/read/input.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <system_error>

namespace ckit::profile {

Input::Input(const Path& path) : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) {
        throw Error(Status::usage,
                    fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)),
                    "check the path and its permissions");
    }
}

std::size_t Input::read(std::span<char> buffer) {
    const int count = gzread(file_.get(), buffer.data(), buffer.size());
    int status = Z_OK;
    const char* message = gzerror(file_.get(), &status);
    if (count < 0) {
        throw Error(Status::usage, fmt::format("cannot read {}", message), "copy the file again");
    }
    cut_short_ = status == Z_BUF_ERROR;
    return count;
}

UnknownFormat::UnknownFormat(const Path& path, std::string_view reason)
    : Error(Status::usage, fmt::format("{} is not a profiler's output: {}", path.string(), reason),
            "give rocprofv3's CSV, JSON or .db file, rocprof-compute's pmc_perf.csv, or the folder that holds them; "
            "from a spreadsheet, save as CSV in UTF-8") {}

} // namespace ckit::profile
