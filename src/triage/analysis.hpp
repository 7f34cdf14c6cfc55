#pragma once

#include "triage/case_matcher.hpp"
#include "triage/compiler_errors.hpp"
#include "triage/wrong_values.hpp"

namespace ckit::triage {

/// One reading of one log, against any knowledge base.
class Analysis {
public:
    explicit Analysis(KnowledgeBase base);

    void feed(std::string_view chunk) { scanner_.feed(chunk); }

    /// Streams a file or a pipe. Throws Error if it cannot be read, or is not plain text.
    void feed_file(const Path& log, const std::stop_token& stop);

    Report finish();

private:
    KnowledgeBase base_;
    Scanner scanner_;
    CaseMatcher matcher_;
    CompilerErrors errors_;
    WrongValues wrong_values_;
};

} // namespace ckit::triage
