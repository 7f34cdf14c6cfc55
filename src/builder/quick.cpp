#include "builder/quick.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::builder {
namespace {

/// What ninja prints of the steps that it would take.
std::string dry_run(const BuildTree& tree, const Strings& arguments) {
    Command command{.arguments = {"ninja", "-n"}, .directory = tree.folder(), .environment = {{"NINJA_STATUS", "> "}}};
    append(command.arguments, arguments);
    return tree.host().run(command).out;
}

} // namespace

Path QuickProgram::program_of(const BuildTree& tree, const std::string& target) {
    return tree.state_folder() / "quick" / target / (target + extension);
}

std::optional<QuickProgram> QuickProgram::plan(const BuildTree& tree, const std::string& target,
                                               const TargetGraph& graph) {
    if (!graph.program || !tree.host().exists(tree.folder() / *graph.program)) {
        return std::nullopt;
    }
    QuickProgram quick;
    quick.tree_ = &tree;
    quick.target_ = target;
    quick.link_ = graph.link;
    const auto steps = dry_run(tree, {target});
    for (const auto& step : graph.compiles) {
        if (contains(graph.link, step.object) && contains(steps, " object " + step.object + "\n")) {
            if (auto split = SplitCompile::plan(tree, step, quick.program().parent_path() / short_hash(step.object))) {
                quick.splits_.emplace(step.object, std::move(*split));
            }
        }
    }
    return quick.splits_.empty() ? std::nullopt : std::optional(std::move(quick));
}

QuickProgram::Outcome QuickProgram::build(Builder& builder, Strings kernels, bool was_edited) const {
    Strings trees_own;
    std::ranges::copy_if(link_, std::back_inserter(trees_own), [&](const std::string& word) {
        return (word.ends_with(".o") && !splits_.contains(word)) || is_built_library(word);
    });
    Strings inputs = trees_own;
    trees_own.push_back("cmake_object_order_depends_target_" + target_); // its generated headers
    if (!builder.ninja(tree_->folder(), trees_own)) {
        return Outcome::failed;
    }

    auto& host = tree_->host();
    append(kernels, was_edited ? Strings() : split(host.read_file(kernel_list()).value_or(""), "\n"));
    std::ranges::sort(kernels);
    kernels.erase(std::ranges::unique(kernels).begin(), kernels.end());
    write_if_changed(host, kernel_list(), each_line(kernels, ""));

    const Path manifest = program().parent_path() / "build.ninja";
    auto text = fmt::format("builddir = {}\n", ninja_command(manifest.parent_path().string()));
    auto link = linking_to(link_, program());
    for (const auto& [object, split] : splits_) {
        split.choose_skipped(*tree_, kernels, was_edited);
        text += split.statements(kernel_list());
        std::ranges::replace(link, object, split.object().string());
        inputs.push_back(split.object());
    }
    write_if_changed(host, manifest, text + ninja_link(link, inputs, program()));
    if (builder.ninja(tree_->folder(), {"-k", "0", "-f", manifest})) {
        return Outcome::built;
    }
    host.run({{"rm", "-f", "--", program()}});
    const auto has_failed = [&](const Path& output) {
        return contains(dry_run(*tree_, {"-f", manifest, output}), "> ");
    };
    for (const auto& [object, split] : splits_) {
        if (has_failed(split.bitcode())) {
            return Outcome::failed;
        }
        if (has_failed(split.host_object())) {
            builder.log().write(host.read_file(split.host_messages()).value_or(""));
            return Outcome::failed;
        }
    }
    return Outcome::gave_up;
}

} // namespace ckit::builder
