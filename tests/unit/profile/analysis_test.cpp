#include "profile/compare.hpp"
#include "profile/counter_sets.hpp"
#include "profile/diagnose/diagnose.hpp"
#include "profile/layout/search.hpp"
#include "profile/store.hpp"
#include "support/error.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace ckit::profile {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// One instruction that four waves run once. `address` takes the thread.
LdsSite site(std::string_view mnemonic, int line, const std::function<std::uint32_t(unsigned)>& address) {
    LdsSite site{{"k.hip", line}, std::string(mnemonic), gpu::lds_rule(gpu::Arch::gfx942, *gpu::lds_access(mnemonic))};
    for (unsigned wave = 0; wave < 4; ++wave) {
        report::LdsPattern pattern{.active = ~gpu::LaneMask{0}, .count = 1};
        for (unsigned lane = 0; lane < gpu::wave_size; ++lane) {
            pattern.addresses[lane] = address(gpu::wave_size * wave + lane);
        }
        site.conflicts += gpu::lds_cost(site.rule, pattern.addresses).conflicts;
        site.patterns.push_back(pattern);
    }
    return site;
}

/// The tutorial's transpose of 64 by 32 halves, from LDS byte `start`.
std::vector<LdsSite> transpose(unsigned start, int line) {
    std::vector<LdsSite> sites{site("ds_write_b128", line, [&](unsigned t) { return start + 16 * t; })};
    for (unsigned j = 0; j < 8; ++j) {
        sites.push_back(
            site("ds_read_u16", line + 1, [&](unsigned t) { return start + 2 * (32 * (8 * (t % 8) + j) + t / 8); }));
    }
    return sites;
}

TEST(LayoutSearch, EachTileGetsItsOwnSwizzle) {
    std::vector<LdsSite> sites = transpose(0, 10);
    std::ranges::copy(transpose(4096, 20), std::back_inserter(sites));
    const std::vector<FoundLayout> found = search_layouts(sites, 0);
    ASSERT_EQ(found.size(), 2U);
    EXPECT_EQ(found[1].first_byte, 4096U);
    EXPECT_THAT(found[1].lines, ElementsAre("k.hip:20", "k.hip:21"));
    for (const LayoutAdvice& advice : found) {
        EXPECT_EQ(advice.conflicts_before, 7168U / 16);
        EXPECT_EQ(advice.conflicts_after, 0U);
        EXPECT_EQ(advice.bytes_after, 4096U);
        EXPECT_EQ(advice.formula, "offset ^ (offset / 256 % 8 * 8)");
    }
}

TEST(LayoutSearch, PadsRowsThatNoSwizzleSuitsIfThereIsRoom) {
    constexpr unsigned row = 4 * 48;
    const std::vector<LdsSite> sites{
        site("ds_read_b32", 1, [](unsigned t) { return row * (t % 32) + 4 * 47 * (t / 32 % 2); }),
        site("ds_write_b32", 2, [](unsigned t) { return row * (t % 32 / 2) + 64 * (t % 2); })};
    const FoundLayout padded = search_layouts(sites, 4096).at(0);
    EXPECT_EQ(padded.formula, "offset + offset / 48");
    EXPECT_EQ(padded.conflicts_after, 0U);
    EXPECT_EQ(padded.bytes_after, 32 * (row + 4));
    EXPECT_EQ(search_layouts(sites, 0).at(0).kind, "xor");
}

TEST(LayoutSearch, SaysNothingOfATileThatIsFreeOfConflictsOrMisaligned) {
    EXPECT_THAT(search_layouts({site("ds_read_b64", 1, [](unsigned t) { return 8 * t; })}, 4096), IsEmpty());
    std::vector<LdsSite> sites = transpose(0, 10);
    sites.push_back(site("ds_read_b64", 12, [](unsigned t) { return 8 * t + 4; }));
    EXPECT_THAT(search_layouts(sites, 4096), IsEmpty());
}

TEST(LayoutSearch, GivesNoDescriptorForATileThatIsSwizzledAlready) {
    EXPECT_THAT(search_layouts(transpose(0, 10), 0).at(0).descriptor, HasSubstr("In place of a packed row-major"));
    std::vector<LdsSite> sites{
        site("ds_read_b32", 1, [](unsigned t) { return 128 * (t % 32) + 4 * ((t % 4) ^ (t / 32)); })};
    const FoundLayout advice = search_layouts(sites, 0).at(0);
    EXPECT_LT(advice.conflicts_after, advice.conflicts_before);
    EXPECT_EQ(advice.descriptor, "");
}

TEST(LayoutSearch, GivesNoDescriptorForATileThatIsPaddedAlready) {
    const auto column = [](unsigned t) { return (256 + 32) * (t % 32) + 4 * (t / 32); };
    std::vector<LdsSite> sites;
    for (unsigned first = 0; first < 256; first += 32) {
        sites.push_back(site("ds_read_b32", 1, [&](unsigned t) { return first + column(t); }));
    }
    EXPECT_EQ(search_layouts(sites, 0).at(0).descriptor, "");
}

TEST(CounterSets, PassesKeepTheLimitsOfEachBlock) {
    for (const gpu::Target& target : gpu::targets()) {
        Strings all;
        const Strings asked = expand_counters({"all,GRBM_COUNT", "SQC_DCACHE_REQ MemUnitBusy"}, target.arch);
        const std::vector<Strings> passes = split_into_passes(asked);
        for (const Strings& pass : passes) {
            const auto count = [&](const char* block) {
                return std::ranges::count_if(pass, [&](const std::string& each) { return each.starts_with(block); });
            };
            EXPECT_LE(count("SQ"), 8);
            EXPECT_LE(count("TCC_"), 4);
            append(all, pass);
        }
        EXPECT_THAT(all, testing::UnorderedElementsAreArray(asked));
        EXPECT_THAT(passes.back(), ElementsAre("MemUnitBusy"));
    }
}

TEST(CounterSets, AWordIsASetOrACountersName) {
    EXPECT_THAT(expand_counters({"none"}, std::nullopt), IsEmpty());
    EXPECT_THROW(expand_counters({"lds"}, std::nullopt), Error);
    EXPECT_THROW(expand_counters({"--att"}, gpu::Arch::gfx942), Error);
    EXPECT_THROW(expand_counters({"rooflin"}, gpu::Arch::gfx942), Error);
}

/// A kernel of a millisecond on gfx942, with every counter of the roofline at 0 but these.
Profile measured(Counters counters, const char* target = "gfx942") {
    for (const std::string& name : expand_counters({"roofline"}, gpu::Arch::gfx942)) {
        counters.emplace(name, 0);
    }
    return {.device = {target},
            .kernels = {
                {.name = "k", .dispatches = 1, .counted_dispatches = 1, .time = Timing{1, 1e6}, .counters = counters}}};
}

Kernel diagnosed(Profile profile, const std::optional<std::string>& gpu = {}) {
    diagnose(profile, gpu);
    return profile.kernels.at(0);
}

TEST(Diagnosis, AStreamingKernelIsBoundByTheMemoryOfTheChosenGpu) {
    const Profile profile =
        measured({{"TCC_EA0_RDREQ_sum", 3e7}, {"TCC_BUBBLE_sum", 3e7}, {"SQ_INSTS_VALU_FMA_F32", 1e7}});
    const Kernel kernel = diagnosed(profile);
    EXPECT_DOUBLE_EQ(kernel.metrics.at("bytes_read").value, 128 * 3e7);
    EXPECT_DOUBLE_EQ(kernel.roofline->intensity(), 1.0 / 3);
    EXPECT_EQ(kernel.bottlenecks.at(0).kind, "memory-bandwidth");
    EXPECT_THAT(kernel.bottlenecks.at(0).evidence, HasSubstr("72%"));
    EXPECT_THAT(diagnosed(profile, "MI325X").bottlenecks.at(0).evidence, HasSubstr("64%"));
    EXPECT_THROW(diagnosed(profile, "MI355X"), Error);
}

TEST(Diagnosis, MatrixWorkIsJudgedByThePeakOfItsPrecision) {
    const Kernel kernel = diagnosed(measured({{"TCC_EA0_RDREQ_sum", 1e6}, {"SQ_INSTS_VALU_MFMA_MOPS_F8", 4e9}}));
    EXPECT_DOUBLE_EQ(kernel.roofline->peak_tflops, 2614.9);
    EXPECT_DOUBLE_EQ(*kernel.roofline->tflops, 2048);
    EXPECT_EQ(kernel.bottlenecks.at(0).kind, "compute");
}

TEST(Diagnosis, InventsNoFigure) {
    // gfx942's formula would give half the bytes on gfx950.
    const Kernel on_gfx950 = diagnosed(measured({{"TCC_EA0_RDREQ_sum", 1e6}}, "gfx950"));
    EXPECT_FALSE(on_gfx950.metrics.contains("bytes_read"));
    EXPECT_FALSE(on_gfx950.roofline);

    const Kernel few =
        diagnosed({.kernels = {{.name = "k", .counters = {{"SQ_LDS_BANK_CONFLICT", 7}, {"TCC_HIT_sum", 1}}}}});
    EXPECT_THAT(few.metrics, IsEmpty());
    EXPECT_EQ(few.bottlenecks.at(0).evidence, "7 bank conflicts");
}

TEST(Diagnosis, TheGraverBottleneckComesFirst) {
    const auto first = [](double conflicts) {
        return diagnosed({.kernels = {{.name = "k",
                                       .counters = {{"SQ_LDS_BANK_CONFLICT", conflicts},
                                                    {"SQ_LDS_IDX_ACTIVE", conflicts + 100},
                                                    {"SQ_INSTS_VMEM", 10},
                                                    {"TCP_TOTAL_CACHE_ACCESSES_sum", 640}}}}})
            .bottlenecks.at(0)
            .kind;
    };
    EXPECT_EQ(first(50), "uncoalesced");
    EXPECT_EQ(first(5000), "lds-conflicts");
}

/// A simulated GEMM of 200 registers, whose one load takes 16 bytes a lane.
Kernel gemm(const std::string& accumulators, double lines_of_a_load) {
    const Counters mfma{{"SQ_INSTS", 1}, {"SQ_INSTS_MFMA", 1}, {"SIM_VALU_ACTIVE_LANES", 0}};
    const Counters load{{"SQ_INSTS", 1},
                        {"SIM_BYTES_READ", 1024},
                        {"SIM_CACHE_LINES", lines_of_a_load},
                        {"SIM_CACHE_LINES_NEEDED", 8},
                        {"TCP_TOTAL_CACHE_ACCESSES_sum", 16}};
    Kernel kernel{.name = "k",
                  .counters = mfma,
                  .instructions = {{{}, 0, "v_mfma_f32_32x32x8_f16 " + accumulators + ", v[0:1], v[2:3], 0", mfma},
                                   {{}, 8, "global_load_dwordx4", load}},
                  .resources = Resources{.vgprs = 200, .sgprs = 16, .workgroup_size = 256}};
    report::add(kernel.counters, load);
    return diagnosed({.source = Source::simulated, .device = {"gfx942"}, .kernels = {kernel}});
}

TEST(Diagnosis, AdvisesNoRegisterCountBelowTheAccumulators) {
    EXPECT_THAT(gemm("v[0:63]", 8).resources->occupancy->to_gain_a_wave, HasSubstr("from 200 to 168"));
    EXPECT_THAT(gemm("v[0:159]", 8).resources->occupancy->to_gain_a_wave, HasSubstr("a smaller tile"));
}

TEST(Diagnosis, WithoutARunTheAgprsMayNotBeAllAccumulators) {
    const auto advice = [](unsigned vgprs, unsigned agprs) {
        const Resources resources{.vgprs = vgprs, .agprs = agprs, .sgprs = 16, .workgroup_size = 256};
        return diagnosed({.source = Source::code_object,
                          .device = {"gfx942"},
                          .kernels = {{.name = "k", .resources = resources}}})
            .resources->occupancy->to_gain_a_wave;
    };
    EXPECT_THAT(advice(256, 213), testing::StartsWith("give each wave a smaller tile"));
    EXPECT_THAT(advice(218, 0), HasSubstr("if most are accumulators"));
}

TEST(Diagnosis, TellsAShortKTileFromScatteredLanes) {
    EXPECT_THAT(gemm("v[0:15]", 16).bottlenecks.at(0).next_step, HasSubstr("only 64 bytes of a 128-byte line"));
    EXPECT_THAT(gemm("v[0:15]", 64).bottlenecks.at(0).next_step, HasSubstr("neighbouring lanes"));
}

TEST(Compare, AChangeWithinTheModelsErrorIsTooCloseToCall) {
    const KnownError error{0.05, 0.2};
    EXPECT_EQ(modelled_verdict(100, 90, error), "faster");
    EXPECT_EQ(modelled_verdict(100, 96, error), too_close);
    EXPECT_EQ(modelled_verdict(100, 110, error), "slower");
    EXPECT_EQ(modelled_verdict(100, 90, std::nullopt), too_close);
}

TEST(Compare, ShowsChangedSpills) {
    const auto spilling = [](unsigned spills) {
        return Profile{.kernels = {{.name = "k", .resources = Resources{.vgpr_spills = spills}}}};
    };
    EXPECT_THAT(compare(spilling(0), spilling(1)).kernels.at(0).changes,
                ElementsAre(testing::Field(&Change::name, "VGPR spills")));
}

TEST(Compare, SetsSmallChangesOfCountersAside) {
    const auto counting = [](double int64, double lds) {
        const Counters counters{{"SQ_INSTS", 1e6}, {"SQ_INSTS_VALU_INT64", int64}, {"SQ_INSTS_LDS", lds}};
        return Profile{.kernels = {{.name = "k", .counters = counters}}};
    };
    const KernelComparison found = compare(counting(0, 1e5), counting(64, 9e4)).kernels.at(0);
    ASSERT_EQ(found.changes.size(), 2U);
    EXPECT_EQ(found.notable, 1U);
    EXPECT_EQ(found.changes[0].name, "SQ_INSTS_LDS");
}

Profile counted(Source source, const std::map<std::string, Counters>& kernels, std::uint64_t dispatches) {
    Profile profile{.source = source};
    for (const auto& [name, counters] : kernels) {
        profile.kernels.push_back({.name = name, .counted_dispatches = dispatches, .counters = counters});
    }
    diagnose(profile);
    return profile;
}

TEST(Compare, PairsKernelsAcrossTemplateArgumentsAndComparesPerDispatch) {
    const Comparison comparison =
        compare(counted(Source::measured, {{"gemm<64>()", {{"SQ_WAVES", 80}}}, {"fill()", {{"SQ_WAVES", 10}}}}, 10),
                counted(Source::measured,
                        {{"gemm<128>()", {{"SQ_WAVES", 4}}}, {"fill()", {{"SQ_WAVES", 1}}}, {"sum()", {}}}, 1));
    ASSERT_EQ(comparison.kernels.size(), 2U);
    EXPECT_THAT(comparison.kernels[0].changes, IsEmpty());
    EXPECT_EQ(relative_change(comparison.kernels[1].changes.at(0)), "-50.0%");
    EXPECT_THAT(comparison.only_after, ElementsAre("sum"));
}

TEST(Compare, AcrossSourcesLeavesOutWhatDependsOnCaches) {
    const Comparison comparison =
        compare(counted(Source::measured, {{"k", {{"SQ_WAVES", 1}, {"TCP_TCC_READ_REQ_sum", 1}}}}, 1),
                counted(Source::simulated, {{"k", {{"SQ_WAVES", 2}, {"TCP_TCC_READ_REQ_sum", 2}}}}, 1));
    EXPECT_THAT(comparison.kernels.at(0).changes, ElementsAre(testing::Field(&Change::name, "SQ_WAVES")));
}

TEST(Store, KeepsAProfileAndRefusesOtherFiles) {
    const TemporaryFolder folder;
    const Path path = folder.path() / "saved.json";
    Profile profile = measured({{"TCC_EA0_RDREQ_sum", 1e6}});
    diagnose(profile);
    save_profile(path, profile);
    EXPECT_EQ(Json(load_profile(path)), Json(profile));

    const std::string saved = read_file(path);
    for (const std::string& other : {replace_all(saved, "\"version\":1", "\"version\":2"), saved.substr(0, 200)}) {
        write_file(path, other);
        EXPECT_THROW(load_profile(path), Error);
    }
    write_file(path, "my notes");
    EXPECT_THROW(save_profile(path, profile), Error);
    EXPECT_EQ(read_file(path), "my notes");
}

} // namespace
} // namespace ckit::profile
