"""Graphs, pools, devices and work that waits, and the checks and other orders of streams, in one compiled program."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import Ckit
from test_hip import ABORTED, LIBRARIES, SOURCES, simulate  # noqa: F401

FLAGS = ["-x", "hip", "-std=c++17", "-O1", "-gline-tables-only", "--offload-arch=gfx942", "-lamdhip64", "-pthread"]
CORRECT = [
    "captured_graph",
    "built_graph",
    "capture_errors",
    "pools",
    "virtual_memory",
    "boxes",
    "two_devices",
    "waits_for_a_later_kernel",
    "talks_with_the_host",
    "stream_values",
    "ordered_streams",
]


@pytest.fixture(scope="module")
def program(tmp_path_factory, cache):
    folder = tmp_path_factory.mktemp("streams")
    compiler = Ckit(folder, cache).json("doctor", status=None)["compiler"]
    subprocess.run([compiler, *FLAGS, SOURCES / "runtime.hip", "-o", folder / "runtime"], check=True)
    return folder / "runtime"


def place(scenario, mark):
    """Of the first line with this comment, from the scenario on, or in the shared kernels for "in NAME"."""
    file = "scenarios.hpp" if mark.startswith("in ") else "runtime.hip"
    text = (SOURCES / file).read_text()
    start = text.index(f"// {mark}\n", max(text.find(f"SCENARIO({scenario})"), 0))
    return file, text.count("\n", 0, start) + 1


@pytest.mark.parametrize(
    "mode",
    [{}, {"CKIT_SIM_CHECK": "1", "CKIT_SIM_COUNTERS": "1"}, {"CKIT_SIM_SHAKE": "2", "CKIT_SIM_CHECK": "1"}],
    ids=["plain", "checked", "shaken"],
)
@pytest.mark.parametrize("scenario", CORRECT)
def test_a_correct_program_passes_with_no_finding(program, simulate, scenario, mode):
    result = simulate(program, scenario, CKIT_SIM_DEVICES="2", CKIT_SIM_THREADS="2", **mode)
    assert (result.stdout, result.findings) == ("done\n", [])


def test_a_kernel_that_observers_lose_sight_of_is_named(program, simulate):
    notices = simulate(program, "waits_for_a_later_kernel", CKIT_SIM_COUNTERS="1").records("notice")
    assert notices and all(notice.startswith("await_then_add") for notice in notices)


@pytest.mark.parametrize(
    "scenario, kind, words",
    [("no_peer_access", "memory", "no peer access"), ("waits_for_ever", "deadlock", "hipStreamWaitValue32 waits")],
)
def test_a_fault_says_what_is_missing(program, simulate, scenario, kind, words):
    [fault] = simulate(program, scenario, status=ABORTED, CKIT_SIM_DEVICES="2").records("fault")
    assert fault["kind"] == kind and words in fault["message"]


@pytest.mark.parametrize(
    "scenario, first, second, words",
    [
        ("memset_on_the_null_stream", "FIRST", "in add", "which hipMemsetAsync at"),
        ("two_kernels", "in add", "in copy_doubled", "reads byte 0 of"),
        ("event_recorded_too_early", "FIRST", "SECOND", "reads byte 252 of"),
        ("graph_without_an_edge", "FIRST", "SECOND", "which hipGraphAddMemsetNode at"),
        ("freed_on_another_stream", "in add", "SECOND", "frees"),
        ("allocated_on_another_stream", "FIRST", "SECOND", "allocates"),
        ("result_read_too_early", "FIRST", "SECOND", "the host uses byte 28 of"),
        ("small_result_read_too_early", "FIRST", "SECOND", "the host uses byte 4,120 of"),
        ("source_changed_too_early", "FIRST", "SECOND", "the host writes byte 20,000 of"),
        ("managed_read_too_early", "in add", "SECOND", "launched at"),
    ],
)
def test_a_stream_race_names_both_ends(program, simulate, scenario, first, second, words):
    findings = simulate(program, scenario, CKIT_SIM_CHECK="1").findings
    ends = {(f["kind"], (Path(f["other_file"]).name, f["other_line"]), (Path(f["file"]).name, f["line"])) for f in findings}
    assert ends == {("stream-race", place(scenario, first), place(scenario, second))}
    assert words in findings[0]["message"]


def test_blocking_launches_leave_no_race(program, simulate):
    assert simulate(program, "managed_read_too_early", CKIT_SIM_CHECK="1", HIP_LAUNCH_BLOCKING="1").findings == []


def test_host_code_that_touches_device_memory_is_found_and_goes_on(program, simulate):
    result = simulate(program, "host_reads_device_memory", CKIT_SIM_CHECK="1")
    [finding] = result.findings
    assert (finding["kind"], finding["line"]) == ("host-access", place("host_reads_device_memory", "SECOND")[1])
    assert "byte 12 of" in finding["message"] and result.stdout == "1\ndone\n"


def test_a_crash_under_the_checks_is_still_the_programs(program, simulate):
    simulate(program, "own_crash", status=42, CKIT_SIM_CHECK="1")
    script = "from ctypes import *; CDLL('libamdhip64.so').hipMalloc(byref(c_void_p()), c_size_t(8)); string_at(8)"
    simulate(sys.executable, "-c", script, status=-signal.SIGSEGV, CKIT_SIM_CHECK="1")


def test_shaking_shows_what_the_plain_order_hides(program, simulate):
    scenarios = "lucky_orders", "reused_buffer", "memset_on_the_null_stream"

    def values(**mode):
        return simulate(program, *scenarios, CKIT_SIM_THREADS="1", **mode).stdout.split()

    plain = values()
    shaken = [values(CKIT_SIM_SHAKE=str(seed)) for seed in range(6)]
    assert plain == ["7", "15", "0", "8192", "1010102", "done"]
    assert [any(run[column] != plain[column] for run in shaken) for column in range(5)] == [True] * 5
    assert values(CKIT_SIM_SHAKE="3") == shaken[3]


def test_rocminfo_and_rocm_smis_library_see_the_simulated_gpus(simulate):
    machine = {"CKIT_SIM_GPU": "MI300A", "CKIT_SIM_DEVICES": "2"}
    agents = re.split(r"Agent \d+", simulate(LIBRARIES / "bin" / "rocminfo", **machine).stdout)[2:]
    assert [re.findall(r"(?:Name|Compute Unit): +(gfx\w+|\d+)\n", agent) for agent in agents] == [["gfx942", "228"]] * 2
    script = """if True:
        from ctypes import *
        smi, count, dies = CDLL("librocm_smi64.so.1"), c_uint32(), c_uint16()
        assert smi.rsmi_init(0) == smi.rsmi_num_monitor_devices(byref(count)) == 0
        assert smi.rsmi_dev_metrics_xcd_counter_get(1, byref(dies)) == 0
        print(count.value, dies.value, smi.rsmi_dev_fan_rpms_get(0, 0, None))"""
    assert simulate(sys.executable, "-c", script, **machine).stdout == "2 6 2\n"


def test_the_calls_of_hip_7(simulate, tmp_path, cache):
    compiler = Ckit(tmp_path, cache).json("doctor", status=None)["compiler"]
    version = "#include <hip/hip_version.h>\nHIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR"
    preprocess = [compiler, "-x", "hip", "--offload-host-only", "-E", "-"]
    major, minor = re.findall(r"(\d+) \* 100 \+ (\d+)", subprocess.check_output(preprocess, input=version, text=True))[-1]
    if (int(major), int(minor)) < (7, 1):
        pytest.skip("needs the headers of HIP 7.1")
    subprocess.run([compiler, *FLAGS, SOURCES / "rocm7.hip", "-lhiprtc", "-o", tmp_path / "rocm7"], check=True)
    scenarios = "compiled_at_run_time", "batches", "general_nodes", "features"
    result = simulate(tmp_path / "rocm7", *scenarios, CKIT_SIM_DEVICES="2", CKIT_SIM_CHECK="1")
    assert (result.stdout, result.findings) == ("done\n", [])


def test_the_per_thread_default_stream_can_be_captured(simulate):
    script = """if True:
        from ctypes import *
        hip, graph = CDLL("libamdhip64.so"), c_void_p()
        print(hip.hipStreamBeginCapture(None, 0), hip.hipStreamBeginCapture_spt(None, 0))
        print(hip.hipStreamEndCapture(c_void_p(2), byref(graph)), bool(graph))"""
    assert simulate(sys.executable, "-c", script).stdout == "900 0\n0 True\n"


def test_a_captures_dependencies_can_be_replaced(ckit, tmp_path):
    (tmp_path / "fork.hip").write_text(
        """#include <hip/hip_runtime.h>
__global__ void nothing() {}
int main() {
    hipStream_t stream;
    hipGraph_t graph;
    size_t roots = 0;
    bool ok = !hipStreamCreate(&stream) && !hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal);
    nothing<<<1, 1, 0, stream>>>();
    ok = ok && !hipStreamUpdateCaptureDependencies(stream, nullptr, 0, hipStreamSetCaptureDependencies);
    nothing<<<1, 1, 0, stream>>>();
    ok = ok && !hipStreamEndCapture(stream, &graph) && !hipGraphGetRootNodes(graph, nullptr, &roots);
    return ok && roots == 2 ? 0 : 1;
}
"""
    )
    ckit("run", "--sim", tmp_path / "fork.hip")
