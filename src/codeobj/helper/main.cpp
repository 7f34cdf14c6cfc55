// ckit-codeobj: answers questions about GPU code for the parts of ckit that do not link LLVM. It prints one JSON
// object, {"version": 1, "answer": ...} or {"version": 1, "error": {"status": N, "cause": ..., "next_step": ...}}.
#include "codeobj/describe.hpp"
#include "codeobj/mnemonics.hpp"
#include "support/error.hpp"

#include <iostream>

namespace {

ckit::Json answer(const ckit::Strings& words) {
    using namespace ckit;
    if (words.size() == 2 && words[0] == "kernels") {
        return codeobj::describe_kernels(words[1]);
    }
    if (words.size() == 4 && words[0] == "listing") {
        return codeobj::list_kernel(words[1], words[2], words[3]);
    }
    if (!words.empty() && words[0] == "mnemonics") {
        return codeobj::mnemonics_of({words.begin() + 1, words.end()});
    }
    throw Error(Status::usage, "ckit-codeobj does not know this question",
                "ask 'kernels FILE', 'listing FILE TARGET SYMBOL' or 'mnemonics TARGET...'");
}

} // namespace

int main(int count, char** arguments) {
    ckit::Json reply = {{"version", ckit::report::kernel_format_version}};
    int status = 0;
    try {
        reply["answer"] = answer({arguments + 1, arguments + count});
    } catch (const ckit::Error& error) {
        status = static_cast<int>(error.status());
        reply["error"] = {{"status", status}, {"cause", error.cause()}, {"next_step", error.next_step()}};
    }
    std::cout << ckit::json_text(reply) << '\n';
    return status;
}
