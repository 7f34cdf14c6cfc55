#include "workspace/gpu_targets.hpp"

#include "gpu/names.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

namespace ckit::workspace {
namespace {

/// The targets named within the parts of a file that `part` captures.
std::set<std::string> targets_in(const Path& file, const RE2& part) {
    static const RE2 target(R"((gfx\d+(?:-\d)?-generic|gfx\d[0-9a-f]{2,3}))");
    const std::string text = read_file_if_present(file).value_or("");
    std::set<std::string> targets;
    re2::StringPiece rest = text;
    for (re2::StringPiece found; RE2::FindAndConsume(&rest, part, &found);) {
        for (std::string name; RE2::FindAndConsume(&found, target, &name);) {
            targets.insert(name);
        }
    }
    return targets;
}

} // namespace

Strings known_gpu_targets(const Checkout& checkout) {
    static const RE2 listed(R"((?im)^\s*set\s*\(\s*(?:CK|(?:\w+_)?(?:KNOWN|SUPPORTED))_GPU_TARGETS\s([^)]*))");
    static const RE2 refused(R"((?im)^\s*set\s*\(\s*\w*UNSUPPORTED_GPU_TARGETS\s([^)]*))");
    static const RE2 tested(R"(defined\s*\(__(gfx\w+)__\))");
    static const RE2 allowed(R"(allowed_archs\s*=\s*\[([^\]]*))");

    const Path cmake = checkout.source / "CMakeLists.txt";
    std::set<std::string> known = targets_in(cmake, listed);
    if (checkout.layout == Layout::aiter) {
        known = targets_in(checkout.root / "aiter/jit/core.py", allowed);
    } else if (checkout.ck) {
        // The CMake list is only the default of a library build. The headers decide what compiles.
        for (const char* header : {"include/ck/ck.hpp", "include/ck_tile/core/config.hpp"}) {
            known.merge(targets_in(*checkout.ck / header, tested));
        }
    }
    for (const std::string& target : targets_in(cmake, refused)) {
        known.erase(target);
    }
    return {known.begin(), known.end()};
}

void require_known_gpu_target(const Checkout& checkout, std::string_view gpu) {
    const Strings known = known_gpu_targets(checkout);
    for (const std::string& target : split(gpu, ";")) {
        if (!known.empty() && !contains(known, gpu::without_features(target))) {
            throw Error(Status::usage,
                        fmt::format("{} does not know the GPU target {}", checkout.source.string(), target),
                        fmt::format("update the checkout, or choose one of these with --gpu: {}", join(known, ", ")));
        }
    }
}

} // namespace ckit::workspace
