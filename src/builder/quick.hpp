// After an edit: a program for the simulator that has code only for the kernels that runs launch.
//
// Its changed sources are compiled as split_compile.hpp says, into .ckit/quick/TARGET/, and the tree's own objects and
// program are left for ninja. The simulator stops at a kernel that is missing, and names it in a record.
#pragma once

#include "builder/ninja.hpp"
#include "builder/split_compile.hpp"

namespace ckit::builder {

class QuickProgram {
public:
    /// Nothing where the target was never built, is up to date, or has no changed source that can be split.
    static std::optional<QuickProgram> plan(const BuildTree& tree, const std::string& target, const TargetGraph& graph);

    static constexpr const char* extension = ".quick";
    static Path program_of(const BuildTree& tree, const std::string& target);
    Path program() const { return program_of(*tree_, target_); }
    Path deps_log() const { return program().parent_path() / ".ninja_deps"; }

    enum class Outcome {
        built,
        failed,  ///< a source has an error
        gave_up, ///< a later step failed, and only a plain build can tell whether the source is to blame
    };
    /// With these kernels, and with those of its last build unless the sources were edited since.
    Outcome build(Builder& builder, Strings kernels, bool was_edited) const;

private:
    Path kernel_list() const { return program().parent_path() / "kernels"; }

    const BuildTree* tree_ = nullptr;
    std::string target_;
    Strings link_;
    std::map<std::string, SplitCompile> splits_; ///< by the tree's object that each replaces
};

} // namespace ckit::builder
