#include "host/container/naming.hpp"

#include "host/git.hpp"
#include "support/paths.hpp"

#include <re2/re2.h>

#include <array>
#include <pwd.h>
#include <unistd.h>

namespace ckit::host {
namespace {

std::string without(const char* unwanted, const std::string& text, const char* fallback) {
    std::string kept = replace_all(text, "/", "_");
    RE2::GlobalReplace(&kept, RE2(unwanted, RE2::Latin1), "");
    return kept.empty() ? fallback : kept;
}

} // namespace

std::string user_name() {
    if (auto user = environment_variable("USER")) {
        return *user;
    }
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 4096> buffer{};
    getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
    return found ? found->pw_name : "user";
}

std::string branch_name(Host& local, const Path& root) {
    const Completion head = Git(local, root).run({"symbolic-ref", "--quiet", "HEAD"});
    if (head.ok()) {
        return replace_all(trim(head.out), "refs/heads/", "");
    }
    return head.status == 1 ? "detached" : "";
}

std::string container_name(const std::string& user, const std::string& branch) {
    return "ck_" + without("[^A-Za-z0-9_.-]", user, "user") + "_" + without("[^A-Za-z0-9_-]", branch, "unknown");
}

} // namespace ckit::host
