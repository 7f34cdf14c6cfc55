#pragma once

#include "support/error.hpp"
#include "support/files.hpp"

#include <memory>
#include <span>

struct gzFile_s;

namespace ckit::profile {

/// A file that is read once from start to end, and unzipped if it is gzipped.
class Input {
public:
    explicit Input(const Path& path);

    /// Fills the buffer, but for the end of the file. Returns how many bytes it gave.
    std::size_t read(std::span<char> buffer);

    /// Whether a gzipped file ended before its data did.
    bool cut_short() const { return cut_short_; }

    const Path& path() const { return path_; }

private:
    Path path_;
    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
    bool cut_short_ = false;
};

/// A file of a kind that no reader knows. A folder may hold such files beside those that count.
class UnknownFormat : public Error {
public:
    UnknownFormat(const Path& path, std::string_view reason);
};

} // namespace ckit::profile
