#include "toolchain/code_objects.hpp"

#include "support/error.hpp"
#include "support/paths.hpp"

#include <fmt/format.h>

namespace ckit::toolchain {
namespace {

Path helper_path() {
    return library_directory() / "ckit-codeobj";
}

Json ask(host::Host& host, const Strings& question) {
    if (!has_code_object_helper()) {
        throw Error(Status::environment, "this ckit was built without LLVM, which it needs to read GPU code",
                    "install the development files of LLVM 20 or later (llvm-22-dev), and run ./dev build");
    }
    Command command{.arguments = {helper_path()}};
    append(command.arguments, question);
    const auto completion = host.run(command);
    auto reply = Json::parse(completion.out, nullptr, /*allow_exceptions=*/false);
    if (!reply.is_object() || reply.value("version", 0) != report::kernel_format_version) {
        throw Error(Status::environment,
                    fmt::format("ckit-codeobj {} ended with status {} and no answer: {}", shell_join(question),
                                completion.status, trim(completion.err)),
                    "run ./dev build, in case it is out of date");
    }
    if (const auto error = reply.find("error"); error != reply.end()) {
        throw Error(error->at("status").get<Status>(), error->at("cause"), error->at("next_step"));
    }
    return std::move(reply.at("answer"));
}

} // namespace

bool has_code_object_helper() {
    return fs::exists(helper_path());
}

std::vector<report::Kernel> read_kernels(host::Host& host, const Path& file) {
    return ask(host, {"kernels", file});
}

report::Listing read_listing(host::Host& host, const Path& file, const report::Kernel& kernel) {
    return ask(host, {"listing", file, kernel.target, kernel.symbol});
}

report::Mnemonics read_mnemonics(host::Host& host, const Strings& targets) {
    Strings question = {"mnemonics"};
    append(question, targets);
    return ask(host, question);
}

} // namespace ckit::toolchain
