#include "host/ssh.hpp"

#include <fmt/format.h>

#include <sys/stat.h>
#include <unistd.h>

namespace ckit::host {
namespace {

/// An option that ckit sets where `ssh -G` shows that the user has not.
struct Default {
    std::string_view unset;
    std::string_view option;
};

constexpr Default defaults[] = {{"\ncontrolmaster false\n", "-oControlMaster=auto"},
                                {"\ncontrolpersist no\n", "-oControlPersist=10m"},
                                {"\nserveraliveinterval 0\n", "-oServerAliveInterval=10"},
                                {"\nconnecttimeout none\n", "-oConnectTimeout=15"}};

/// A socket's path has about 100 bytes at most, and the home folder may be on NFS.
Path socket_folder() {
    Path folder = fmt::format("/tmp/ckit-ssh-{}", getuid());
    mkdir(folder.c_str(), S_IRWXU);
    struct stat facts{};
    if (lstat(folder.c_str(), &facts) != 0 || facts.st_uid != getuid() || (facts.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
        throw Error(Status::environment, fmt::format("{} is not a private folder of yours", folder.string()),
                    "remove it, or set ControlPath in your ssh config");
    }
    return folder;
}

class SshHost : public ShellHost {
public:
    using ShellHost::ShellHost;

    Strings reach(const Strings& words, Terminal terminal) override {
        // A jump host's ssh does not inherit BatchMode, so the other way to prompt is shut too. The shared connection
        // outlives any job that opened it, and so drops that job's mark.
        Strings line{"env", "SSH_ASKPASS_REQUIRE=never", "CKIT_JOB="};
        append(line, ssh_with({"-oBatchMode=yes", terminal == Terminal::allocate ? "-tq" : "-T"}));
        if (!words.empty()) {
            line.push_back(shell_join(words));
        }
        return line;
    }

private:
    /// Lets a user at a terminal answer ssh's questions. The connection that this opens is then the shared one.
    bool recover(const Completion& carrier) override {
        constexpr int ssh_failed = 255;
        if (carrier.status != ssh_failed || isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0 || has_asked_) {
            return false;
        }
        has_asked_ = true;
        Strings line = ssh_with({"-T", "-n"});
        line.emplace_back("true");
        return local_host(stop_token())->run({.arguments = line, .streams = Streams::terminal}).ok();
    }

    std::string advice_for(std::string_view message) const override {
        const std::string& destination = *settings().ssh;
        if (contains(message, "Host key verification failed")) {
            return fmt::format("run `ssh {}` in a terminal, and check the host's key before you accept it",
                               destination);
        }
        // ssh hides a jump host's own messages when the connection is to be kept.
        if (contains(message, "UNKNOWN port 65535")) {
            return fmt::format("the jump host failed: run `ssh {}` in a terminal to see why, and check the host's key "
                               "if it asks",
                               destination);
        }
        if (contains(message, "Permission denied")) {
            return fmt::format("load your key with ssh-add, or log in once from a terminal: ckit remote run --on {} "
                               "--no-sync true",
                               name());
        }
        return fmt::format("check that `ssh {} true` works{}", destination,
                           settings().setup ? ", and the session's setup lines" : "");
    }

    Strings ssh_with(const Strings& more) {
        std::call_once(has_options_, [this] { options_ = find_options(); });
        Strings line = options_;
        append(line, more);
        append(line, {"--", *settings().ssh});
        return line;
    }

    Strings find_options() const {
        Strings options{"ssh", "-oRemoteCommand=none", "-oClearAllForwardings=yes"};
        if (settings().ssh_config) {
            append(options, {"-F", *settings().ssh_config});
        }
        Strings query = options;
        append(query, {"-G", "--", *settings().ssh});
        const std::string resolved = local_host()->output({query});
        for (const auto& [unset, option] : defaults) {
            if (contains(resolved, unset)) {
                options.emplace_back(option);
            }
        }
        // Named by the whole configuration, so that a change to it never meets the old connection.
        if (!contains(resolved, "\ncontrolpath ")) {
            options.push_back("-oControlPath=" + (socket_folder() / short_hash(resolved)).string());
        }
        return options;
    }

    std::once_flag has_options_;
    Strings options_;
    bool has_asked_ = false;
};

} // namespace

std::shared_ptr<ShellHost> ssh_host(SessionSettings settings, std::stop_token stop) {
    return std::make_shared<SshHost>(std::move(settings), std::move(stop));
}

} // namespace ckit::host
