#include "builder/split_compile.hpp"

#include "builder/ninja.hpp"
#include "builder/skipped_kernels.hpp"
#include "report/on_demand.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::builder {
namespace {

constexpr auto embed_flag = "-fcuda-include-gpubinary";

/// Empty where the job lacks the flag.
std::string value_of(const Strings& job, std::string_view flag) {
    const auto found = std::ranges::find(job, flag);
    return found == job.end() || found + 1 == job.end() ? "" : found[1];
}

/// Without each use of a flag that takes one value.
Strings without(Strings job, std::string_view flag) {
    for (auto found = std::ranges::find(job, flag); job.end() - found > 1; found = std::ranges::find(job, flag)) {
        job.erase(found, found + 2);
    }
    return job;
}

Strings with_path(Strings job, const std::string& from, const Path& to) {
    std::ranges::transform(job, job.begin(),
                           [&](const std::string& word) { return replace_all(word, from, to.string()); });
    return job;
}

/// Without the flags that ask for more warnings, unless those would be errors. CK's -Weverything takes a quarter of
/// the front end's time.
Strings without_further_warnings(Strings job) {
    if (std::find(job.rbegin(), job.rend(), "-Werror") >= std::find(job.rbegin(), job.rend(), "-Wno-error")) {
        std::erase_if(job, [](const std::string& word) {
            return word.starts_with("-W") && !word.starts_with("-Wno-") && !word.starts_with("-Werror");
        });
    }
    return job;
}

/// The driver has only the host pass list its headers, and the GPU pass may read others.
Strings writing(Strings job, const Path& output) {
    job = without_further_warnings(without(std::move(job), "-o"));
    append(job, {"-o", output, "-dependency-file", output.string() + ".d", "-MT", "object", "-sys-header-deps"});
    return job;
}

std::vector<Strings> jobs_of(const BuildTree& tree, const CompileStep& step) {
    Command command{.arguments = step.command, .directory = tree.folder()};
    append(command.arguments, {"-###", "-o", step.object, "-c", step.source});
    const auto answer = tree.host().run(command);
    std::vector<Strings> jobs;
    for (const auto line : split_lines(answer.ok() ? std::string_view(answer.err) : "")) {
        if (line.starts_with(" \"")) {
            jobs.push_back(shell_words(line));
        }
    }
    return jobs;
}

} // namespace

std::optional<SplitCompile> SplitCompile::plan(const BuildTree& tree, const CompileStep& step, const Path& folder) {
    const auto jobs = jobs_of(tree, step);
    if (jobs.size() != 4) {
        return std::nullopt;
    }
    const auto object = value_of(jobs[0], "-o");
    const auto linked = value_of(jobs[1], "-o");
    const auto bundled = value_of(jobs[3], embed_flag);
    const auto tools = Path(jobs[0][0]).parent_path();
    const bool is_usual = contains(jobs[0], "-fcuda-is-device") && contains(jobs[0], "-emit-obj") &&
                          value_of(jobs[0], "-x") == "hip" && jobs[0].back() == step.source &&
                          contains(jobs[1], object) && contains(jobs[2], "-input=" + linked) &&
                          contains(jobs[2], "-output=" + bundled);
    if (!is_usual || !tree.host().exists(tools / "opt") || !tree.host().exists(tools / "llvm-objcopy")) {
        return std::nullopt;
    }
    SplitCompile split;
    split.step_ = step;
    split.folder_ = folder;
    split.tools_ = tools;
    split.device_ = jobs[0];
    split.link_ = with_path(with_path(jobs[1], object, folder / "some.o"), linked, folder / "some.hsaco");
    split.link_.push_back(fmt::format("--defsym={}=0", report::kernels_on_demand_symbol));
    split.bundle_ = with_path(with_path(jobs[2], linked, folder / "some.hsaco"), bundled, folder / "some.hipfb");
    split.host_ = with_path(jobs[3], bundled, folder / "placeholder");
    write_if_changed(tree.host(), folder / "placeholder", "placeholder\n");
    return split;
}

Strings SplitCompile::host_pass() const {
    return writing(host_, host_object());
}

void SplitCompile::choose_skipped(const BuildTree& tree, const Strings& wanted, bool was_edited) const {
    auto text = tree.host().read_file(skipped()).value_or("");
    if (was_edited) {
        const Path earlier = tree.host().exists(host_object()) ? host_object() : tree.folder() / step_.object;
        auto others = kernel_templates(tree, tools_ / "llvm-nm", earlier);
        std::erase_if(others, [&](const auto& kernel) { return contains(wanted, kernel.first); });
        text = skipping(others);
    }
    const auto is_needed = [&](const std::string& kernel) {
        return kernel == report::all_kernels || skips(text, kernel);
    };
    write_if_changed(tree.host(), skipped(), wanted.empty() || std::ranges::any_of(wanted, is_needed) ? "" : text);
}

/// The order of each value's uses is kept in the bitcode, since optimisation depends on it.
std::string SplitCompile::device_front_end() const {
    auto job = writing(device_, bitcode());
    std::ranges::replace(job, "-emit-obj", "-emit-llvm-bc");
    append(job, {"-disable-llvm-passes", "-emit-llvm-uselists"});
    const Path extended = folder_ / "source";
    const auto messages = shell_join({folder_ / "device.log"});
    return fmt::format("{} >{} && if {} {} 2>{messages}; then cat {messages}; elif {} {messages}; then {}; "
                       "else cat {messages}; false; fi",
                       shell_join({"cat", step_.source, skipped()}), shell_join({extended}), shell_join(job),
                       shell_join({"-remap-file", step_.source.string() + ";" + extended.string()}),
                       shell_join({"grep", "-qF", skipping_file_name}), shell_join(job),
                       fmt::arg("messages", messages));
}

Strings SplitCompile::device_back_end() const {
    auto job = without(without(without({device_.begin(), device_.end() - 1}, "-x"), "-o"), "-mlink-builtin-bitcode");
    append(job, {"-o", folder_ / "some.o", "-x", "ir", folder_ / "some.bc"});
    return job;
}

std::string SplitCompile::statements(const Path& kernel_list) const {
    const Path bundle = folder_ / "some.hipfb";
    const Strings prune{tools_ / "opt",
                        "-passes=internalize,globaldce",
                        "-internalize-public-api-file=" + kernel_list.string(),
                        "-disable-verify",
                        "-preserve-bc-uselistorder",
                        bitcode(),
                        "-o",
                        folder_ / "some.bc"};
    const Strings embed{tools_ / "llvm-objcopy", "--update-section", ".hip_fatbin=" + bundle.string(), host_object(),
                        object()};
    const std::string name = step_.source.filename();
    // A source without kernels or device variables embeds nothing.
    const auto finish =
        fmt::format("if {}; then {}; else {}; fi", shell_join({"grep", "-qF", ".hip_fatbin", host_object()}),
                    shell_join(embed), shell_join({"cp", host_object(), object()}));
    return ninja_step({.command = device_front_end(),
                       .inputs = {step_.source, skipped()},
                       .output = bitcode(),
                       .description = "Reading " + name + " for the GPU",
                       .has_depfile = true}) +
           ninja_step({.command = shell_join(host_pass()) + " 2>" + shell_join({host_messages()}),
                       .inputs = {step_.source},
                       .output = host_object(),
                       .description = "Building " + name + " for the host",
                       .has_depfile = true}) +
           ninja_step(
               {.command = join(
                    {shell_join(prune), shell_join(device_back_end()), shell_join(link_), shell_join(bundle_)}, " && "),
                .inputs = {bitcode(), kernel_list},
                .output = bundle,
                .description = "Generating the launched kernels of " + name}) +
           ninja_step({.command = finish,
                       .inputs = {host_object(), bundle},
                       .output = object(),
                       .description = "Embedding the kernels of " + name});
}

} // namespace ckit::builder
