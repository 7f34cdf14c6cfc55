#include "workspace/listing.hpp"

#include "support/error.hpp"
#include "workspace/build/refresh.hpp"
#include "workspace/cmake/project.hpp"
#include "workspace/plan.hpp"
#include "workspace/request/catalog.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace ckit::workspace {

Strings list_targets(const Session& session, const Subject& subject) {
    const auto checkout = require_checkout(session.directory);
    const auto request = request_for(session, checkout, subject, choose_gpu(session));
    auto names = request.configured;
    if (names.empty()) {
        const auto variables = request::build_variables(checkout, request);
        for (const auto& [name, target] : cmake::Reader(checkout.source).read({variables}).targets) {
            names.push_back(name);
        }
    }
    const std::set sorted(names.begin(), names.end());
    return {sorted.begin(), sorted.end()};
}

Strings list_tests(const Session& session, const Subject& subject, const std::string& label) {
    const auto checkout = require_checkout(session.directory);
    BuildTree tree(session, checkout, tree_settings(subject, choose_gpu(session)));
    Log log("configure");
    Builder builder(session, log);
    const Snapshot sources(checkout.source);
    if (!Refresher(tree, sources, builder).refresh_build_files(false)) {
        throw Error(Status::failed, "the tree could not be configured", "see " + log.path().string());
    }
    Command ctest{.arguments = {"ctest", "-N"}, .directory = tree.folder()};
    append(ctest.arguments, label.empty() ? Strings() : Strings{"-L", label});
    const auto listing = tree.host().output(ctest);
    const auto targets = target_names(tree.host().read_file(tree.folder() / target_list).value_or(""));

    static const RE2 entry(R"(Test +#\d+: (\S+))");
    Strings tests;
    re2::StringPiece rest(listing);
    for (std::string name; RE2::FindAndConsume(&rest, entry, &name);) {
        if (contains(targets, name)) {
            tests.push_back(name);
        }
    }
    return tests;
}

} // namespace ckit::workspace
