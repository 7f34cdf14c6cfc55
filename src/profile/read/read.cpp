#include "profile/read/read.hpp"

#include "profile/merge.hpp"
#include "profile/read/formats.hpp"
#include "support/process.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

namespace ckit::profile {
namespace {

/// By content, because users rename files.
Profile read_one(const Path& path) {
    std::string head(256, '\0');
    head.resize(Input(path).read(head));
    if (head.starts_with("SQLite format 3")) {
        return read_rocpd(path);
    }
    return trim(strip_bom(head)).starts_with('{') ? read_json(path) : read_csv(path);
}

// How the files of one process end, from the most trusted to the least.
constexpr std::array<std::string_view, 17> endings{
    "kernel_trace.csv",  "kernel_stats.csv",      "timestamps.csv",        "counter_collection.csv",
    "pmc_perf.csv",      "hip_api_trace.csv",     "hip_api_stats.csv",     "hsa_api_trace.csv",
    "hsa_api_stats.csv", "memory_copy_trace.csv", "memory_copy_stats.csv", "domain_stats.csv",
    "agent_info.csv",    "sysinfo.csv",           "roofline.csv",          "results.db",
    "results.json"};

struct File {
    std::string process; ///< the path without its ending
    std::size_t trust = endings.size();
    Path path;

    auto operator<=>(const File&) const = default;
};

File classify(const Path& path) {
    if (path.filename() == "code.json") { // FOLDER/code.json says the same as stats_FOLDER.csv beside the folder
        const Path folder = path.parent_path();
        return {folder.parent_path() / ("stats_" + folder.filename().string() + ".csv"), endings.size() + 1, path};
    }
    const std::string name = path.extension() == ".gz" ? Path(path).replace_extension() : path;
    const auto* ending = std::ranges::find_if(endings, [&](auto each) { return name.ends_with(each); });
    if (ending == endings.end()) {
        return {name, endings.size(), path};
    }
    return {name.substr(0, name.size() - ending->size()), static_cast<std::size_t>(ending - endings.begin()), path};
}

std::set<File> files_below(const Path& folder) {
    static const RE2 wanted(R"((?i)(.*\.(csv|tsv|db)|.*results\.json|code\.json)(\.gz)?)");
    static const RE2 unwanted(R"(\..*|pmc_kernel_top\.csv|pmc_dispatch_info\.csv)"); // hidden files and summaries
    std::set<File> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
        const std::string name = entry.path().filename();
        if (RE2::FullMatch(name, wanted) && !RE2::FullMatch(name, unwanted) && entry.is_regular_file()) {
            files.insert(classify(entry.path()));
        }
    }
    return files;
}

/// The file, and those beside it that say on which GPU it was recorded.
Profile read_with_device(const Path& path) {
    Profile profile = read_one(path);
    for (const char* ending : {"agent_info.csv", "sysinfo.csv", "roofline.csv"}) {
        const Path sibling = classify(path).process + ending;
        try {
            if (is_file(sibling)) {
                add_pass(profile, read_csv(sibling));
            }
        } catch (const Error& error) {
            notice(profile, "left out: " + error.cause());
        }
    }
    return profile;
}

std::set<std::string> counter_names(const Profile& profile) {
    std::set<std::string> names;
    for (const Kernel& kernel : profile.kernels) {
        for (const auto& [name, value] : kernel.counters) {
            names.insert(name);
        }
    }
    return names;
}

/// A trace without counters comes first, because counting disturbs times. Then the passes with the most counters.
Profile merge_processes(std::vector<Profile> processes) {
    std::map<std::pair<std::size_t, std::set<std::string>>, Profile> passes;
    for (Profile& process : processes) {
        std::set<std::string> counters = counter_names(process);
        const std::size_t order = counters.empty() ? 0 : SIZE_MAX - counters.size();
        add_process(passes[{order, std::move(counters)}], std::move(process));
    }
    Profile sum;
    for (auto& [key, pass] : passes) {
        add_pass(sum, std::move(pass));
    }
    return sum;
}

/// Counters of different GPUs must not meet in one kernel, so there the kernels stay apart and no GPU is named.
Profile merge_gpus(std::map<std::string, Profile> processes) {
    std::set<std::string> targets;
    for (const auto& [name, process] : processes) {
        targets.insert(process.device.target);
    }
    targets.erase("");
    std::map<std::string, std::vector<Profile>> by_target;
    for (auto& [name, process] : processes) {
        by_target[targets.size() > 1 ? process.device.target : ""].push_back(std::move(process));
    }
    if (targets.size() <= 1) {
        return merge_processes(std::move(by_target[""]));
    }
    Profile sum;
    std::set<std::string> names;
    for (auto& [target, group] : by_target) {
        Profile one = merge_processes(std::move(group));
        for (Kernel& kernel : one.kernels) {
            kernel.name += names.insert(kernel.name).second ? "" : " on " + target;
        }
        add_process(sum, std::move(one));
    }
    sum.device = {};
    notice(sum, fmt::format("the files come from several GPUs ({}): read them one by one", fmt::join(targets, ", ")));
    return sum;
}

Profile read_folder(const Path& folder, const std::stop_token& stop) {
    std::map<std::string, Profile> processes;
    Strings unknown;
    for (const File& file : files_below(folder)) {
        throw_if_stopped(stop);
        try {
            Profile profile = read_one(file.path);
            add_pass(processes[file.process], std::move(profile));
        } catch (const UnknownFormat&) {
            unknown.push_back(file.path.filename());
        }
    }
    if (processes.empty()) {
        throw UnknownFormat(folder, "no file in the folder is one that ckit knows");
    }
    Profile sum = merge_gpus(std::move(processes));
    if (!unknown.empty()) {
        notice(sum, "left out, as empty or of an unknown kind: " + cut_middle(join(unknown, ", "), 300));
    }
    return sum;
}

} // namespace

Profile read_output(const Path& path, const std::stop_token& stop) {
    std::error_code ignored;
    Profile profile = fs::is_directory(path, ignored) ? read_folder(path, stop) : read_with_device(path);
    profile.subject = path;
    return profile;
}

} // namespace ckit::profile
