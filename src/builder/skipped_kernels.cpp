#include "builder/skipped_kernels.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

namespace ckit::builder {

std::map<std::string, std::string> kernel_templates(const BuildTree& tree, const Path& nm, const Path& object) {
    // On the host a kernel is a variable with a function's name, and only that of a template has a return type.
    static const RE2 kernel(R"([0-9a-f]+ V (void .*\)))");
    static const RE2 local_type(R"(\(anonymous namespace\)|\)( const)?::|['$])");
    const auto listing = [&](const char* names) {
        return split(tree.host().run({{nm, "--defined-only", "--no-sort", names, object}}).out, "\n");
    };
    const auto symbols = listing("--no-demangle");
    const auto names = listing("--demangle");
    std::map<std::string, std::string> kernels;
    for (std::size_t at = 0; at < std::min(symbols.size(), names.size()); ++at) {
        if (std::string name; RE2::FullMatch(names[at], kernel, &name) && !RE2::PartialMatch(name, local_type)) {
            kernels.emplace(split(symbols[at]).back(), std::move(name));
        }
    }
    return kernels;
}

std::string skipping(const std::map<std::string, std::string>& kernels) {
    std::string text;
    for (const auto& [symbol, name] : kernels) {
        text += fmt::format("extern template __attribute__((global)) {}; // {}\n", name, symbol);
    }
    return text.empty() ? ""
                        : fmt::format("\n\n#line 1 \"{}\"\n#pragma clang diagnostic ignored \"-Weverything\"\n{}",
                                      skipping_file_name, text);
}

bool skips(std::string_view text, std::string_view symbol) {
    return contains(text, fmt::format(" {}\n", symbol));
}

} // namespace ckit::builder
