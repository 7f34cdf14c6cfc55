// What a reviewer of CK would ask about. The rules read text, so each remark is a question and no proof.
#pragma once

#include "review/change.hpp"
#include "support/json.hpp"

namespace ckit::review {

struct Remark {
    std::string kind; ///< sync-removed, offset-32bit, wave-size, unguarded-instruction, layering or no-test
    std::string file;
    int line = 0;
    std::string code;
    std::string message;
    std::string advice;
};
CKIT_DECLARE_JSON(Remark);

std::vector<Remark> apply_rules(const std::vector<FileChange>& files);

std::string to_text(const Remark& remark);

} // namespace ckit::review
