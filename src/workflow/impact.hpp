// What a change does to the kernels that it reaches: each is built, profiled and checked before and after.
#pragma once

#include "profile/compare.hpp"
#include "report/finding.hpp"
#include "review/change.hpp"
#include "workflow/pin.hpp"

namespace ckit::workflow {

struct Impact {
    std::string target;
    std::string verdict_before; ///< "absent" where the target is new
    std::string verdict_after;
    std::vector<profile::KernelComparison> kernels;
    std::vector<report::Finding> new_findings;
    std::size_t findings_gone = 0;
};
void to_json(Json& json, const Impact& impact);

/// For `subject`, or where its text is empty, for each test that the files reach. Always on the simulator.
std::vector<Impact> impact_of(const Session& session, const Subject& subject, const review::Ends& ends,
                              const Strings& files);

std::string to_text(const Impact& impact);

} // namespace ckit::workflow
