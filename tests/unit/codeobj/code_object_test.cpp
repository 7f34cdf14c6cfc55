#include "codeobj/bundle.hpp"
#include "codeobj/describe.hpp"
#include "codeobj/mnemonics.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/Config/llvm-config.h>

#include <cstring>
#include <random>

namespace ckit::codeobj {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::Field;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

constexpr std::string_view stage_symbol = "_Z5stageIDF16_Li100EEvPiT_i";

/// A bundle for gfx942 and gfx950, made by the clang that goes with our LLVM.
std::string compile(const Strings& options) {
    Command command{.arguments = split("clang++-" + std::to_string(LLVM_VERSION_MAJOR) +
                                       " -x hip tests/fixtures/codeobj/kernels.hip -nogpuinc -nogpulib -O2"
                                       " -gline-tables-only --offload-device-only --offload-arch=gfx942:xnack-"
                                       " --offload-arch=gfx950 -o")};
    const TemporaryFolder folder;
    command.arguments.push_back(folder.path() / "bundle");
    append(command.arguments, options);
    const auto completion = run_process(command);
    EXPECT_TRUE(completion.ok()) << completion.err;
    return read_file(folder.path() / "bundle");
}

const std::string& plain_bundle() {
    static const auto bytes = compile({});
    return bytes;
}

const std::string& compressed_bundle() {
    static const auto bytes = compile({"--offload-compress"});
    return bytes;
}

std::string_view gfx942_image() {
    return unbundle({plain_bundle()}, "bundle").at(0).elf.view;
}

/// Asks for all that running a kernel needs.
void read_everything(std::string_view bytes) {
    // A copy of the exact size, so that the address sanitizer sees any read past its end.
    const std::vector<char> copy(bytes.begin(), bytes.end());
    const std::string_view view(copy.data(), copy.size());
    for (const auto& image : unbundle({view.substr(0, container_size(view, "damaged"))}, "damaged")) {
        const CodeObject object(image.elf, "damaged");
        if (object.image_size() < 1 << 20) {
            std::vector<std::uint8_t> memory(object.image_size());
            object.load(memory, 0);
        }
        for (const auto& symbol : object.kernel_symbols()) {
            const Kernel& kernel = *object.find_kernel(symbol);
            ASSERT_GE(object.code_at(kernel.entry).size(), kernel.code_bytes);
        }
    }
}

TEST(Bundle, HasAnImageForEachTargetWhetherCompressedOrNot) {
    ASSERT_TRUE(compressed_bundle().starts_with("CCOB"));
    for (const auto& bundle : {plain_bundle(), compressed_bundle()}) {
        const auto images = unbundle({bundle}, "bundle");
        ASSERT_THAT(images, ElementsAre(Field(&Image::target, "gfx942"), Field(&Image::target, "gfx950")));
        EXPECT_EQ(CodeObject(images[1].elf, "bundle").target(), "gfx950");
    }
}

TEST(Bundle, KnowsItsOwnLength) {
    for (const auto& bytes : {plain_bundle(), compressed_bundle(), std::string(gfx942_image())}) {
        EXPECT_EQ(container_size(bytes + "what follows", "bundle"), bytes.size());
    }
}

TEST(Bundle, GenericCodeRunsOnItsFamilyOnly) {
    EXPECT_TRUE(runs_on("gfx9-4-generic", "gfx950"));
    EXPECT_FALSE(runs_on("gfx9-4-generic", "gfx90a"));
    EXPECT_FALSE(runs_on("gfx942", "gfx950"));
}

TEST(CodeObject, ReadsDescriptorsAndMetadata) {
    const CodeObject object({gfx942_image()}, "image");
    EXPECT_THAT(object.kernel_symbols(), testing::UnorderedElementsAre(stage_symbol, "plain"));
    EXPECT_EQ(object.find_kernel("absent"), nullptr);

    const Kernel& kernel = *object.find_kernel(stage_symbol);
    EXPECT_EQ(kernel.descriptor.group_segment_fixed_size, 400U);
    EXPECT_EQ(kernel.max_workgroup_size, 128U);
    EXPECT_THAT(kernel.arguments, ElementsAre(Field(&Argument::kind, "global_buffer"), Field(&Argument::size, 2),
                                              Field(&Argument::offset, 12)));
    EXPECT_EQ(object.function_at(kernel.entry + kernel.code_bytes - 1)->name, stage_symbol);
    EXPECT_TRUE(object.code_at(kernel.descriptor_address).empty());
}

TEST(CodeObject, LoadsVariablesAndRelocatesPointers) {
    const CodeObject object({gfx942_image()}, "image");
    constexpr std::uint64_t base = 0x7000'0000'0000;
    std::vector<std::uint8_t> memory(object.image_size());
    object.load(memory, base);

    std::uint64_t second = 0;
    std::memcpy(&second, &memory.at(object.find_variable("second")->address), sizeof second);
    EXPECT_EQ(second, base + object.find_variable("table")->address + 4);
    EXPECT_EQ(memory.at(second - base), 2);
    EXPECT_EQ(object.variable_at(second - base)->name, "table");
}

TEST(Listing, HasInlinedFramesAndBranchTargets) {
    const TemporaryFolder folder;
    write_file(folder.path() / "bundle", compressed_bundle());
    EXPECT_EQ(describe_kernels(folder.path() / "bundle").size(), 4U);
    const auto listing = list_kernel(folder.path() / "bundle", "gfx950", stage_symbol);
    const auto& code = listing.instructions;
    EXPECT_EQ(listing.kernel.name, "void stage<_Float16, 100>(int*, _Float16, int)");

    const auto store = std::ranges::find_if(code, [](const auto& one) { return contains(one.text, "_store_dword"); });
    ASSERT_NE(store, code.end());
    const auto frames = listing.frames_of(*store);
    ASSERT_THAT(frames, ElementsAre(Field(&report::Frame::line, 11), Field(&report::Frame::line, 19)));
    EXPECT_THAT(frames[0].file, EndsWith("/tests/fixtures/codeobj/kernels.hip"));
    EXPECT_THAT(frames[0].function, HasSubstr("store"));
    EXPECT_EQ(frames[1].function, listing.kernel.name);

    const auto loop = std::find_if(store, code.end(), [](const auto& one) { return one.branch_target.has_value(); });
    ASSERT_NE(loop, code.end());
    EXPECT_LT(*loop->branch_target, store->address);
    EXPECT_THAT(code, Contains(Field(&report::Instruction::address, *loop->branch_target)));
}

TEST(Damage, EveryTruncationIsAnError) {
    for (const auto& bytes : {plain_bundle(), compressed_bundle(), std::string(gfx942_image())}) {
        for (std::size_t size = 0; size < bytes.size(); size += size < 256 ? 1 : 61) {
            EXPECT_THAT([&] { read_everything(bytes.substr(0, size)); }, ThrowsMessage<Error>(HasSubstr("damaged")))
                << size;
        }
    }
}

TEST(Damage, ChangedBytesGiveAnErrorOrAnAnswerAndNeverACrash) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat
    int errors = 0;
    for (int round = 0; round < 3000; ++round) {
        std::string bytes(round % 10 == 0 ? plain_bundle() : gfx942_image());
        for (int change = 0; change < 4; ++change) {
            bytes[random() % bytes.size()] = static_cast<char>(random());
        }
        try {
            read_everything(bytes);
        } catch (const Error&) {
            ++errors;
        }
    }
    EXPECT_GT(errors, 100);
}

TEST(Damage, ACompressedBundleIsCheckedAgainstItsHash) {
    constexpr std::size_t within_hash = 24;
    auto bytes = compressed_bundle();
    bytes[bytes[4] == 2 ? within_hash - 8 : within_hash] ^= 1;
    EXPECT_THAT([&] { read_everything(bytes); }, ThrowsMessage<Error>(HasSubstr("checksum")));
}

TEST(Mnemonics, DifferByTarget) {
    const auto all = mnemonics_of({"gfx90a", "gfx950", "gfx1100", "gfx9999"});
    EXPECT_FALSE(all.contains("gfx9999"));
    EXPECT_THAT(all.at("gfx950"), testing::IsSupersetOf({"ds_read_b64_tr_b16", "v_add_f32", "s_endpgm"}));
    EXPECT_THAT(all.at("gfx950"), Not(Contains("v_wmma_f32_16x16x16_f16")));
    EXPECT_THAT(all.at("gfx90a"), Not(Contains("ds_read_b64_tr_b16")));
    EXPECT_THAT(all.at("gfx1100"), Contains("v_wmma_f32_16x16x16_f16"));
}

} // namespace
} // namespace ckit::codeobj
