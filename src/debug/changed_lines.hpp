// How the sources of two builds differ. A constant that the compiler folds leaves its line with no instruction, so no
// run can name that line, but the edits nearest to the lines that a run did name often do.
#pragma once

#include "debug/source_code.hpp"
#include "report/debug.hpp"

namespace ckit::debug {

using report::debug::Site;
using report::debug::SourceLine;

struct ChangedLine : SourceLine {
    std::string text;
};

class Edits {
public:
    Edits(ReadSource good, ReadSource bad) : read_good_(std::move(good)), read_bad_(std::move(bad)) {}

    /// Pairs the files of these sites by name. If one main file of each build is left, those are a pair too.
    void add(const std::vector<Site>& good, const std::vector<Site>& bad);

    /// The bad build's line that is this one, or that took its place.
    SourceLine in_bad(const SourceLine& good) const;

    /// In the paired files and all that they include. `named` are the bad build's lines that matter.
    std::vector<ChangedLine> nearest_to(const std::vector<SourceLine>& named);

private:
    struct File {
        std::string bad_path;
        std::map<int, int> bad_lines; ///< by good line; empty if the text is the same
        std::vector<ChangedLine> changed;
        Strings includes;
    };

    void pair(const std::string& good_path, const std::string& bad_path);

    ReadSource read_good_;
    ReadSource read_bad_;
    std::map<std::string, File> files_; ///< by the good build's path
};

} // namespace ckit::debug
