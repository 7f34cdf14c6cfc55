#include "ops/define.hpp"
#include "review/rules.hpp"
#include "workflow/impact.hpp"

#include <fmt/format.h>

namespace ckit::ops {
namespace {

struct ReviewArguments {
    std::string range;
    bool build = false;
    std::string target;
};

struct Review {
    Strings files;
    std::vector<review::Remark> findings;
    std::vector<workflow::Impact> builds;
};
CKIT_DEFINE_TO_JSON(Review, files, findings, builds)

Review review_change(const Session& session, const ReviewArguments& arguments) {
    const auto git = workflow::repository_of(session);
    const auto ends = review::ends_of(git, arguments.range);
    const auto change = review::read_change(git, ends);
    Review result{.findings = review::apply_rules(change)};
    for (const auto& file : change) {
        result.files.push_back(file.path);
    }
    if (arguments.build || !arguments.target.empty()) {
        result.builds = workflow::impact_of(session, {arguments.target}, ends, result.files);
    }
    return result;
}

std::string render_review(const Review& result) {
    Strings blocks;
    for (const auto& remark : result.findings) {
        blocks.push_back(review::to_text(remark));
    }
    for (const auto& impact : result.builds) {
        blocks.push_back(workflow::to_text(impact));
    }
    blocks.push_back(fmt::format("{} on {}\n", count_of(result.findings.size(), "remark"),
                                 count_of(result.files.size(), "changed file")));
    return join(blocks, "\n");
}

} // namespace

void add_review(Table& table) {
    table.push_back(
        Define<ReviewArguments>("review", "Flag what a CK reviewer would ask about a change; advisory")
            .positional(&ReviewArguments::range, "range", "a commit or A..B (default: the working tree against HEAD)")
            .option(&ReviewArguments::build, "build",
                    "also compare the affected kernels before and after, on the simulator")
            .option(&ReviewArguments::target, "target", "the same for this request alone")
            .effect(Effect::writes)
            .long_running()
            .example("ckit review")
            .example("ckit review origin/develop..HEAD --build")
            .run(review_change, render_review));
}

} // namespace ckit::ops
