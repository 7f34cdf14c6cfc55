#include "profile/read/read.hpp"

#include "profile/read/table.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

namespace ckit::profile {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

const std::string counter_rows =
    R"csv("Dispatch_Id","Grid_Size","Kernel_Name","Workgroup_Size","Counter_Name","Counter_Value","Start_Timestamp","End_Timestamp"
1,1024,"scale<1, 2>(float*, int)",256,"SQ_WAVES",16384.000000,13386742234691895,13386742234700548
1,1024,"scale<1, 2>(float*, int)",256,"SQ_INSTS_LDS",0.00000000e+00,13386742234691895,13386742234700548
2,1024,"scale<1, 2>(float*, int)",256,"SQ_WAVES",16384.000000,13386742234800001,13386742234801002
2,1024,"scale<1, 2>(float*, int)",256,"SQ_INSTS_LDS",2.500000,13386742234800001,13386742234801002
)csv";

const std::string results_json = R"json({"rocprofiler-sdk-tool": [{
"metadata": {"environment": {"TOKEN": "secret"}},
"callback_records": {"counter_collection": [{
  "dispatch_data": {"start_timestamp": 10, "end_timestamp": 90, "dispatch_info": {"kernel_id": 7, "dispatch_id": 1,
    "workgroup_size": {"x": 64, "y": 2, "z": 1}, "grid_size": {"x": 640, "y": 2, "z": 1}}},
  "records": [{"counter_id": {"handle": 3}, "value": 12.0}, {"counter_id": {"handle": 3}, "value": 8.0}]}]},
"buffer_records": {"hip_api": [{"kind": 1}], "kernel_dispatch": [{"start_timestamp": 10, "end_timestamp": 50,
  "dispatch_info": {"kernel_id": 7, "group_segment_size": 512,
    "workgroup_size": {"x": 64, "y": 2, "z": 1}, "grid_size": {"x": 640, "y": 2, "z": 1}}}]},
"agents": [{"name": "EPYC", "cu_count": 512}, {"name": "gfx1036", "cu_count": 2}, {"name": "gfx942", "cu_count": 304}],
"counters": [{"id": {"handle": 3}, "name": "SQ_WAVES"}],
"kernel_symbols": [{"kernel_id": 7, "kernel_name": "_Z4copyPDF16_.kd", "arch_vgpr_count": 24}]}]})json";

class Read : public testing::Test {
protected:
    Profile read(std::string_view text, const std::string& name = "out.csv") {
        write(name, text);
        return read_output(folder_.path() / name);
    }

    std::string refusal(std::string_view text) {
        try {
            read(text);
        } catch (const Error& error) {
            return error.cause();
        }
        return "no error";
    }

    void write(const std::string& name, std::string_view text) { write_file(folder_.path() / name, text); }
    Profile read_folder() { return read_output(folder_.path()); }

    static std::string trace(unsigned nanoseconds) {
        return "Kernel_Name,Start_Timestamp,End_Timestamp\nk,1000," + std::to_string(1000 + nanoseconds) + "\n";
    }

    static std::string counters(const std::string& rows) { return "Kernel_Name,Counter_Name,Counter_Value\n" + rows; }

private:
    TemporaryFolder folder_;
};

TEST_F(Read, SumsCountersAndCountsEachDispatchOnce) {
    const Kernel kernel = read(counter_rows).kernels.at(0);
    EXPECT_EQ(kernel.name, "scale<1, 2>(float*, int)");
    EXPECT_EQ(kernel.dispatches, 2U);
    EXPECT_EQ(kernel.time->total_ns, 8653 + 1001); // the timestamps are too long for a double
    EXPECT_EQ(kernel.mean_workgroups, 4);
    EXPECT_THAT(kernel.counters, ElementsAre(Pair("SQ_INSTS_LDS", 2.5), Pair("SQ_WAVES", 32768)));
}

TEST_F(Read, AFileThatASpreadsheetSavedReadsTheSame) {
    const auto with_separator = [](const char* separator) {
        return replace_all(replace_all(counter_rows, ",", separator), separator + std::string(" "), ", ");
    };
    const std::string sorted = replace_all(counter_rows, "\n1,", "\n9,");
    const Json expected = read(counter_rows).kernels;
    for (const std::string& text : {
             "\xef\xbb\xbf" + replace_all(counter_rows, "\n", "\r\n"),
             replace_all(counter_rows, "\n", "\r"),
             "sep=;\n" + replace_all(with_separator(";"), ".", ","),
             with_separator("\t"),
             "Run of \"Monday\",,\n\n" + replace_all(counter_rows, "\n", ",,\n,,,\n"),
             replace_all(counter_rows, "16384.000000", "\"16,384\""),
             replace_all(replace_all(counter_rows, "Kernel_Name", "kernel name"), "SQ_WAVES", "sq_waves"),
             counter_rows + ",,,,,32770.5,,\n",
             counter_rows.substr(0, counter_rows.size() - 1),
             "```\n" + counter_rows + "Total,,scale,,,32770.5,,\n```\n",
             replace_all(counter_rows, " int", "\u00a0int"),
             sorted,
         }) {
        const Profile profile = read(text);
        EXPECT_EQ(Json(profile.kernels), expected) << text;
        EXPECT_TRUE(profile.complete) << text;
    }
}

TEST_F(Read, RoundedTimestampsGiveNoTime) {
    const Profile profile = read("Kernel_Name,Start_Timestamp,End_Timestamp\nk (.kd),8.1097E+14,8.1098E+14\n");
    EXPECT_EQ(profile.kernels.at(0).name, "k");
    EXPECT_FALSE(profile.kernels.at(0).time);
    EXPECT_THAT(profile.notices, Contains(HasSubstr("a spreadsheet rounded")));
}

TEST_F(Read, EveryCutWithinARowIsToldAsTruncation) {
    const std::size_t last_row = counter_rows.rfind("\n2,") + 1;
    for (std::size_t length = last_row + 1; length < counter_rows.size() - 1; ++length) {
        const Profile profile = read(counter_rows.substr(0, length));
        EXPECT_FALSE(profile.complete) << length;
        EXPECT_THAT(profile.notices, Contains(HasSubstr("truncated"))) << length;
        EXPECT_EQ(profile.kernels.at(0).counters.at("SQ_WAVES"), 32768);
    }
    EXPECT_THAT(refusal(results_json.substr(0, 400)), HasSubstr("truncated"));
}

TEST_F(Read, RefusesWhatItCannotBeSureOf) {
    EXPECT_THAT(refusal("Kernel_Name;Counter_Name;Counter_Value\nk;SQ_WAVES;16.384\n"),
                HasSubstr("may group thousands"));
    EXPECT_THAT(refusal(counters("k,SQ_WAVES,many\n")), HasSubstr("line 2"));
    EXPECT_THAT(refusal(counters("k(int, int),SQ_WAVES,1\n")), HasSubstr("4 cells under a header of 3"));
    EXPECT_THAT(refusal(counters("k,SQ\nk,SQ_WAVES,1\n")), HasSubstr("line 2"));
    EXPECT_THAT(refusal("Kernel_Name,Counter_Name,Start_Timestamp\n"), HasSubstr("only one of the columns"));
    EXPECT_THAT(refusal(""), HasSubstr("empty"));
    EXPECT_THAT(refusal("a,b\n1,2\n"), HasSubstr("no row is a header"));
    EXPECT_THAT(refusal(std::string(Table::max_row_bytes + 1, 'x')), HasSubstr("longer than 16 MB"));
    EXPECT_THAT(refusal("{\"a\":" + std::string(100'000, '[')), HasSubstr("nests deeper"));
}

TEST_F(Read, RowsThatStraddleTheBufferAreWhole) {
    const std::string name(1000, 'k');
    std::string rows;
    for (int i = 0; i < 1000; ++i) {
        rows += "\"" + name + "\"\"\",SQ_WAVES,3\n";
    }
    const Profile profile = read(counters(rows));
    ASSERT_EQ(profile.kernels.size(), 1U);
    EXPECT_EQ(profile.kernels[0].name, name + "\"");
    EXPECT_EQ(profile.kernels[0].counters.at("SQ_WAVES"), 3000);
}

TEST_F(Read, TheWideTableFoldsInstancesAndDropsRepeats) {
    const Profile profile = read("Dispatch_ID,Kernel_Name,wave_size_1,TCC_HIT[0],TCC_HIT[1],TCC_MISS[0],TCC_MISS_sum,"
                                 "SQ_WAVES,SQ_WAVES_13,SQ_WAVES_EQ_64\n0,k [clone .kd],64,1,2,5,9,4,4,3\n");
    EXPECT_THAT(profile.kernels.at(0).counters, ElementsAre(Pair("SQ_WAVES", 4), Pair("SQ_WAVES_EQ_64", 3),
                                                            Pair("TCC_HIT_sum", 3), Pair("TCC_MISS_sum", 9)));
}

TEST_F(Read, StatisticsOfCallsAreNoKernels) {
    const Profile profile = read("Name,Calls,TotalDurationNs\nhipMemcpy,2,50\nHIP_API,3,70\nhip_add(int),4,10\n");
    EXPECT_EQ(profile.activities.size(), 2U);
    EXPECT_EQ(profile.kernels.at(0).dispatches, 4U);
}

TEST_F(Read, ProcessesAddUpButPassesAndFormatsDoNot) {
    for (const std::string process : {"7", "8"}) {
        write("trace/" + process + "_kernel_trace.csv", trace(100));
        write("trace/" + process + "_kernel_stats.csv", "Name,Calls,TotalDurationNs\nk,1,100\n");
        write("pmc_1/" + process + "_kernel_trace.csv", trace(900));
        write("pmc_1/" + process + "_counter_collection.csv", counters("k,SQ_WAVES,4\nk,SQ_INSTS_LDS,1\n"));
        write("pmc_2/" + process + "_counter_collection.csv", counters("k,SQ_WAVES,4\nk,TCC_HIT_sum,5\n"));
    }
    write("shapes.csv", "m,n\n1,2\n");
    const Profile profile = read_folder();
    const Kernel& kernel = profile.kernels.at(0);
    EXPECT_EQ(kernel.dispatches, 2U);
    EXPECT_EQ(kernel.time->total_ns, 200);
    EXPECT_THAT(kernel.counters, ElementsAre(Pair("SQ_INSTS_LDS", 2), Pair("SQ_WAVES", 8), Pair("TCC_HIT_sum", 10)));
    EXPECT_THAT(profile.notices, ElementsAre(HasSubstr("shapes.csv")));
}

TEST_F(Read, CountersOfDifferentGpusStayApart) {
    for (const std::string target : {"gfx942", "gfx950"}) {
        write(target + "/sysinfo.csv", "gpu_arch,cu_per_gpu\n" + target + ",256\n");
        write(target + "/pmc_perf.csv", counters("k,SQ_WAVES,4\n"));
    }
    const Profile profile = read_folder();
    EXPECT_EQ(profile.kernels.at(1).name, "k on gfx950");
    EXPECT_EQ(profile.device.target, "");
}

TEST_F(Read, AFileTakesItsGpuFromTheOneBesideIt) {
    write("7_agent_info.csv", "Agent_Type,Cu_Count,Name,Product_Name\nCPU,512,EPYC,EPYC\nGPU,256,gfx950,unknown\n");
    EXPECT_EQ(read(trace(1), "7_kernel_trace.csv").device.target, "gfx950");
    EXPECT_EQ(read(trace(1), "8_kernel_trace.csv").device.target, "");
}

TEST_F(Read, JsonNamesItsRecordsInAnyOrder) {
    const Profile profile = read(results_json, "7_results.json");
    const Kernel& kernel = profile.kernels.at(0);
    EXPECT_EQ(kernel.name, "copy(_Float16*)");
    EXPECT_EQ(kernel.dispatches, 1U);
    EXPECT_EQ(kernel.time->total_ns, 40);
    EXPECT_EQ(kernel.mean_workgroups, 10);
    EXPECT_EQ(kernel.resources->vgprs, 24U);
    EXPECT_EQ(kernel.resources->lds_bytes, 512U);
    EXPECT_THAT(kernel.counters, ElementsAre(Pair("SQ_WAVES", 20)));
    EXPECT_EQ(profile.device.target, "gfx942");
}

TEST_F(Read, AThreadTraceCountsOnceAndAtTheUsersOwnLine) {
    write("stats_ui_output_agent_1_dispatch_3.csv", R"csv(CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source
2,0,"; _Z1kv",0,0,0,0,"k()"
2,4,"s_waitcnt vmcnt(0)",10,900,860,0,"/ck/include/ck_tile/core/arch/arch.hpp:5 -> /my/k.hip:7"
)csv");
    const std::string code = R"json({"code": [["; _Z1kv", 0, 0, "k()", 2, 0, 0, 0, 0, 0],
        ["s_waitcnt vmcnt(0)", 0, 1, "/my/k.hip:7", 2, 4, 10, 900, 860, 0]], "version": "3.0.0"})json";
    for (const Profile& profile : {read(code, "ui_output_agent_1_dispatch_3/code.json"), read_folder()}) {
        const Kernel& kernel = profile.kernels.at(0);
        EXPECT_EQ(kernel.name, "k()");
        EXPECT_EQ(kernel.counters.at("ATT_STALL"), 860);
        EXPECT_EQ(to_string(kernel.instructions.at(0)), "k.hip:7");
    }
}

TEST_F(Read, DamagedFilesAreReadOrRefusedButNeverCrash) {
    std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed): the test must repeat
    constexpr std::string_view marks = "\",;\n\r0-e.{}[]: ";
    unsigned refused = 0;
    for (int round = 0; round < 300; ++round) {
        std::string text = round % 2 == 0 ? counter_rows : results_json;
        for (int edit = 0; edit < 3; ++edit) {
            text[random() % text.size()] = marks[random() % marks.size()];
        }
        refused += refusal(text) != "no error" ? 1 : 0;
    }
    EXPECT_GT(refused, 100U);
    EXPECT_LT(refused, 300U);
}

} // namespace
} // namespace ckit::profile
