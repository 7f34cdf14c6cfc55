#include "support/error.hpp"
#include "workspace/checkout.hpp"
#include "workspace/gpu_targets.hpp"
#include "workspace/installed_aiter.hpp"

#include <gmock/gmock.h>

namespace ckit::workspace {
namespace {

using testing::ElementsAre;

class Layouts : public testing::Test {
protected:
    Path add(const std::string& file, const std::string& text = "") {
        write_file(top / file, text);
        return (top / file).parent_path();
    }

    TemporaryFolder folder;
    Path top = fs::canonical(folder.path());
};

TEST_F(Layouts, CkWinsOverTheProjectsInsideIt) {
    const Path ck = add("ck/CMakeLists.txt", "project(composable_kernel VERSION 1)");
    const Checkout found = require_checkout(add("ck/client_example/CMakeLists.txt", "project(client)"));
    EXPECT_EQ(found.layout, Layout::standalone);
    EXPECT_EQ(found.ck, ck);
}

TEST_F(Layouts, MonorepoIsFoundFromItsTopAndFromCk) {
    const Path ck = add("mono/projects/composablekernel/CMakeLists.txt", "project(composable_kernel)");
    const Path root = add("mono/CMakeLists.txt", "project(rocm-libraries)");
    for (const Path& start : {root, ck}) {
        const Checkout found = require_checkout(start);
        EXPECT_EQ(found.layout, Layout::monorepo);
        EXPECT_EQ(found.root, root);
        EXPECT_EQ(found.source, ck);
    }
    const Path other = add("mono/projects/rocblas/CMakeLists.txt", "project(rocblas)");
    EXPECT_EQ(require_checkout(other).source, other);
}

TEST_F(Layouts, AnInnerProjectStandsAloneUnlessItsParentBuildsIt) {
    const Path outer = add("outer/CMakeLists.txt", "project(outer)\nadd_subdirectory(part)");
    const Path demo = add("outer/demo/CMakeLists.txt", "PROJECT (demo)");
    EXPECT_EQ(require_checkout(add("outer/part/CMakeLists.txt", "project(part)")).source, outer);
    EXPECT_EQ(require_checkout(add("outer/demo/test/CMakeLists.txt", "# project(no)")).source, demo);
    EXPECT_THROW(require_checkout(top), Error);
}

TEST_F(Layouts, AnInstalledAiterNamesItsCk) {
    const Path ck = add("site/aiter_meta/3rdparty/composable_kernel/CMakeLists.txt", "project(composable_kernel)");
    for (const Path& start : {add("site/aiter/jit/core.py"), add("site/aiter_meta/csrc/a.cu"), top / "site"}) {
        EXPECT_EQ(ck_of_installed_aiter(start), ck) << start;
    }
    EXPECT_EQ(ck_of_installed_aiter(add("site/torch/nn/a.py")), std::nullopt);
    EXPECT_EQ(ck_of_installed_aiter(top), std::nullopt);
    EXPECT_EQ(require_checkout(ck).ck, ck);
}

TEST_F(Layouts, GpuTargetsComeFromCMakeAndTheHeaders) {
    add("ck/include/ck/ck.hpp", "#if defined(__gfx90a__) || defined(__gfx906__) || defined(__gfx9__)");
    const Checkout ck = require_checkout(add("ck/CMakeLists.txt", "project(composable_kernel)\n# gfx950 is to come\n"
                                                                  "set(CK_GPU_TARGETS \"gfx942;gfx11-generic\")\n"
                                                                  "set(CK_UNSUPPORTED_GPU_TARGETS gfx906)"));
    EXPECT_THAT(known_gpu_targets(ck), ElementsAre("gfx11-generic", "gfx90a", "gfx942"));
    EXPECT_NO_THROW(require_known_gpu_target(ck, "gfx942:xnack+;gfx90a"));
    EXPECT_THROW(require_known_gpu_target(ck, "gfx950"), Error);
    EXPECT_NO_THROW(require_known_gpu_target(require_checkout(add("own/CMakeLists.txt", "project(own)")), "gfx950"));
}

} // namespace
} // namespace ckit::workspace
