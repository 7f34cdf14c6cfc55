// The compile of one HIP source, taken apart so that its passes run side by side and only some kernels get code.
//
// Clang compiles a source for the GPU, and then for the host with the GPU's code embedded. Here the host pass embeds a
// placeholder, which is replaced at the end. The GPU pass skips the templates that it can, and stops after the front
// end. `opt` drops the other kernels that are not wanted, and the same job goes on from there. Each command is the
// driver's own (`clang -###`), so the flags are those of a plain build.
#pragma once

#include "builder/graph.hpp"

namespace ckit::builder {

class SplitCompile {
public:
    /// Its files go into `folder`. Nothing where the driver would do anything but the four jobs of one GPU target, as
    /// with -fgpu-rdc, or where the compiler comes without `opt` and `llvm-objcopy`.
    static std::optional<SplitCompile> plan(const BuildTree& tree, const CompileStep& step, const Path& folder);

    /// Chooses what the GPU pass skips: after an edit, all that it can but `wanted`. Once a skipped kernel is wanted,
    /// it skips none, so that the source is read again at most once.
    void choose_skipped(const BuildTree& tree, const Strings& wanted, bool was_edited) const;

    /// The ninja statements that make object(). `kernel_list` is a file with a symbol on each line, or "*" for all.
    std::string statements(const Path& kernel_list) const;

    Path object() const { return folder_ / "whole.o"; }

    /// The outputs of the two passes that read the source.
    Path bitcode() const { return folder_ / "all.bc"; }
    Path host_object() const { return folder_ / "host.o"; }

    /// What the host pass printed. A plain compile gets that far only if the GPU pass has no error.
    Path host_messages() const { return folder_ / "host.log"; }

private:
    Path skipped() const { return folder_ / "skipped.inc"; }
    std::string device_front_end() const;
    Strings device_back_end() const;
    Strings host_pass() const;

    CompileStep step_;
    Path folder_;
    Path tools_; ///< the compiler's own folder
    Strings device_;
    Strings link_;
    Strings bundle_;
    Strings host_;
};

} // namespace ckit::builder
