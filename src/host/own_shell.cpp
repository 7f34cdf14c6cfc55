#include "host/shell_host.hpp"
#include "support/lexical.hpp"
#include "support/paths.hpp"

namespace ckit::host {
namespace {

class OwnShell : public ShellHost {
public:
    using ShellHost::ShellHost;

    Strings reach(const Strings& words, Terminal /*terminal*/) override { return words; }
    Path cache_directory() override { return settings().directory ? home() / "cache" : ckit::cache_directory(); }
    Path place_of(const Path& local_root) override { return normal(local_root); }
    SyncReport sync_tree(const Path& local_root, Edits /*edits*/) override { return {place_of(local_root)}; }

private:
    Path find_home() override { return settings().directory ? ShellHost::find_home() : state_directory(); }
    std::string advice_for(std::string_view /*message*/) const override { return "check the session's setup lines"; }
};

} // namespace

std::shared_ptr<ShellHost> own_shell(SessionSettings settings, std::stop_token stop) {
    return std::make_shared<OwnShell>(std::move(settings), std::move(stop));
}

std::shared_ptr<ShellHost> shell_of(Host& host) {
    if (auto* shell = dynamic_cast<ShellHost*>(&host)) {
        return {std::shared_ptr<ShellHost>(), shell};
    }
    auto shell = own_shell({.name = host.name()}, host.stop_token());
    shell->on_notice = host.on_notice;
    return shell;
}

} // namespace ckit::host
