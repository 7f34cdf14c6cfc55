"""The timing model: `profile`, `--sample`, `--compare` and `bench --sweep` on the simulator."""

import json
import re

import pytest
from conftest import FIXTURES
from test_profile_recorded import in_chromium

CASES = FIXTURES / "profile" / "timed_cases.hip"


@pytest.fixture
def profile(ckit):
    def run(case, size, *flags, gpu="MI300X"):
        return ckit.json("profile", "--sim", "--gpu", gpu, *flags, CASES, "--", case, size)

    return run


def microseconds(result):
    return sorted(each["modelled"]["microseconds"] for each in result["kernels"])


def line_of(comment):
    return next(number for number, text in enumerate(CASES.read_text().splitlines(), 1) if text.endswith(comment))


def test_a_sample_gives_the_time_and_counts_of_the_whole_run_and_no_verdict(profile):
    whole, sampled = profile("gemm", 512), profile("gemm", 512, "--sample")
    assert microseconds(sampled) == pytest.approx(microseconds(whole))
    assert sampled["kernels"][0]["counters"] == whole["kernels"][0]["counters"]
    assert (whole["sampled"], whole["run"]["verdict"]) == (False, "pass")
    assert (sampled["sampled"], sampled["run"]["verdict"], sampled["run"]["output"]) == (True, "skipped", "")


def test_a_large_gemm_stays_under_its_roof_and_shares_its_tiles(profile):
    modelled = profile("gemm", 4096, "--sample")["kernels"][0]["modelled"]
    assert modelled["roofline"]["tflops"] == pytest.approx(2 * 4096**3 / modelled["microseconds"] / 1e6)
    assert modelled["busy"]["matrix"] == pytest.approx(modelled["roofline"]["tflops"] / 1307.4, rel=0.01)
    assert 0.15 < modelled["busy"]["matrix"] < 0.6
    assert modelled["hit_rates"]["l2"] > 0.7
    assert modelled["bytes"]["memory_reads"] == pytest.approx(2 * 2 * 4096**2)
    assert 0 < modelled["error"]["median"] < modelled["error"]["ninth_decile"]


def test_loading_ahead_pays_and_the_wait_has_its_line(ckit, profile, tmp_path):
    saved, page = tmp_path / "before.json", tmp_path / "page.html"
    [before] = profile("gemm", 2048, "--sample", "-DAHEAD=0", "--save", saved, "--html", page)["kernels"]
    assert (before["bottlenecks"][0]["kind"], before["bottlenecks"][0]["line"]) == ("latency", line_of("// the use"))
    ahead = profile("gemm", 2048, "--sample", "--compare", saved)["comparison"]
    stall = ahead["kernels"][0]["stalls"][0]
    assert (ahead["verdict"], stall["name"]) == ("faster", "memory-wait") and stall["after"] < stall["before"]
    again = profile("gemm", 2048, "--sample", "-DAHEAD=0", "--compare", saved)["comparison"]
    assert (again["verdict"], again["kernels"][0]["changes"]) == ("too close to call", [])
    assert profile("gemm", 2048, "--sample", "--compare", saved, gpu="MI325X")["comparison"]["verdict"] is None
    assert any("each wave of one CU" in (each.get("aria-label") or "") for _, each in in_chromium(page).tags)


def test_a_bottleneck_costs_what_its_removal_saves(profile):
    slow, fast = profile("banks", 1216, "--sample")["kernels"]
    first = slow["bottlenecks"][0]
    assert (first["kind"], first["line"], slow["modelled"]["limiter"]) == ("lds-conflicts", line_of("// the conflict"), "lds")
    assert first["saves_microseconds"] == pytest.approx(slow["modelled"]["microseconds"] - fast["modelled"]["microseconds"], rel=0.05)


def test_a_busy_unit_is_a_bottleneck_unless_its_waste_explains_it(profile):
    slow = profile("banks", 1216, "--sample")["kernels"][0]
    assert "lds-bound" not in [each["kind"] for each in slow["bottlenecks"]]
    first = {each["short_name"]: each["bottlenecks"][0]["kind"] for each in profile("reread", 2432, "--sample")["kernels"]}
    assert first == {"reread<3>": "lds-bound", "reread<1>": "cache-bandwidth"}


def test_crowded_atomics_get_a_warning_and_a_change_to_them_no_verdict(profile, tmp_path):
    [crowded] = profile("histogram", 512, "--save", tmp_path / "before.json")["kernels"]
    assert any(f"atomics at timed_cases.hip:{line_of('// the count')}" in note for note in crowded["notes"])
    spread = profile("histogram", 512, "-DBINS=131072", "--compare", tmp_path / "before.json")
    assert "atomics" not in " ".join(spread["kernels"][0]["notes"])
    assert spread["comparison"]["verdict"] is None and "atomics changed" in spread["comparison"]["notices"][0]


def test_a_swizzle_says_what_is_left_if_it_splits_the_vectors(profile):
    kernels = {each["short_name"]: each for each in profile("columns", 256)["kernels"]}
    plain, swizzled = kernels["columns<false>"], kernels["columns<true>"]
    [layout] = plain["layouts"]
    assert layout["formula"] == "offset ^ (offset / 32 % 4 * 4)"
    most = int(re.search(r"up to ([\d,]+) conflicts", " ".join(plain["notes"]))[1].replace(",", ""))
    assert max(layout["conflicts_after"], most / 2) < swizzled["counters"]["SQ_LDS_BANK_CONFLICT"] <= most
    [uncoalesced] = [each for each in plain["bottlenecks"] if each["kind"] == "uncoalesced"]
    assert "neighbouring lanes" in uncoalesced["next_step"]


def test_the_roofline_counts_both_halves_of_a_packed_instruction(profile):
    assert profile("packed", 64)["kernels"][0]["roofline"]["operations"] == 64 * 64 * 12


def test_one_workgroup_more_than_fit_starts_another_round(profile):
    just, over = (microseconds(profile("banks", size, "--sample"))[1] for size in (304, 305))
    assert 1.6 < over / just < 2


@pytest.mark.parametrize("gpu, tb_per_second", [("MI300X", 4.11), ("MI300A", 3.83)])
def test_a_long_copy_is_near_its_published_bandwidth(profile, gpu, tb_per_second):
    [copy] = profile("copy", 1 << 25, "--sample", gpu=gpu)["kernels"]
    assert copy["dispatches"] == 3 and copy["counters"]["SQ_WAVES"] == 3 * (1 << 19)
    assert copy["modelled"]["roofline"]["tb_per_second"] == pytest.approx(tb_per_second, rel=0.1)
    assert copy["bottlenecks"][0]["kind"] == "memory-bandwidth"


def test_each_level_of_memory_is_slower_than_the_one_before(profile):
    memory, l2, l1 = (each["modelled"] for each in profile("chase", 20000, "--sample")["kernels"])
    assert l1["hit_rates"]["l1"] > 0.99 and l2["hit_rates"]["l1"] == 0 and l2["hit_rates"]["l2"] > 0.9
    assert 3 * l1["microseconds"] < 2 * l2["microseconds"] < memory["microseconds"]


@pytest.mark.parametrize("flags", [[], ["--sample"]])
def test_a_wait_for_another_workgroup_ends_and_is_told(ckit, profile, flags):
    ckit.env["CKIT_SIM_THREADS"] = "1"  # on two, the flag may be set before anyone waits
    [kernel] = profile("flag", 4 if not flags else 64, *flags)["kernels"]
    assert kernel["modelled"]["microseconds"] < 10
    assert any("flag in memory" in note for note in kernel["notes"])


def test_a_whole_run_sees_a_straggler_that_is_no_sample(profile):
    assert microseconds(profile("straggler", 100_000))[0] > 100_000 * 4 / 2100


@pytest.mark.parametrize("gpu", ["gfx90a", "gfx1100"])
def test_a_gpu_without_measured_times_says_so(ckit, gpu):
    text = ckit("profile", "--sample", "--gpu", gpu, CASES, "--", "copy", 1 << 24).stdout
    assert "uncalibrated" in text and "memory-bandwidth" in text


def test_a_radeons_report_has_no_agprs(ckit):
    text = ckit("profile", "--sim", "--gpu", "gfx1100", CASES, "--", "copy", 512).stdout
    assert "VGPRs" in text and "AGPR" not in text and "MFMA" not in text


def test_a_radeons_waves_have_32_lanes(profile):
    slow, fast = profile("banks", 96, gpu="gfx1100")["kernels"]
    assert (slow["resources"]["wave_size"], slow["metrics"]["active_lanes"]["value"]) == (32, 32)
    assert slow["roofline"]["operations"] == 96 * 256 * 256
    assert slow["layouts"] and "idle-lanes" not in [each["kind"] for each in fast["bottlenecks"]]


def test_a_profile_from_before_the_model_opens_and_gives_no_verdict(ckit, profile, tmp_path):
    saved = tmp_path / "old.json"
    kernel = {"name": "copy(double const*, double*)", "short_name": "copy", "dispatches": 1, "counted_dispatches": 1, "counters": {"SQ_WAVES": 4}}
    saved.write_text(json.dumps({"ckit_profile": {"version": 1, "source": "simulated", "kernels": [kernel]}}))
    assert ckit.json("profile", "--from", saved)["kernels"][0]["modelled"] is None
    comparison = profile("copy", 512, "--compare", saved)["comparison"]
    assert comparison["verdict"] is None and "no modelled time" in comparison["notices"][0]


def test_a_sweep_ranks_the_full_size_and_leaves_a_wrong_variant_out(ckit):
    sweeps = ["--sweep=-DAHEAD=0,1,2", "--sweep=-DTILE=128"]
    result = ckit.json("bench", "--sim", "--gpu", "MI300X", CASES, *sweeps, "--", "gemm", 4096, status=1)
    assert result["ranking"] == ["-DAHEAD=1 -DTILE=128", "-DAHEAD=0 -DTILE=128"]
    assert result["variants"][1]["figures"]["SQ_WAVES"] == 4096
    assert result["variants"][2]["failure"].startswith("with gemm 512: FAIL")


def test_a_radeons_roofline_counts_the_reads_that_reach_its_memory(profile):
    modelled = profile("gemm", 4096, "--sample", gpu="MI300X")["kernels"][0]["modelled"]
    assert modelled["roofline"]["bytes"] == pytest.approx(modelled["bytes"]["fabric_reads"] + modelled["bytes"]["fabric_writes"])
    modelled = profile("copy", 1 << 24, "--sample", gpu="gfx1201")["kernels"][0]["modelled"]
    assert modelled["roofline"]["bytes"] == pytest.approx(modelled["bytes"]["memory_reads"] + modelled["bytes"]["fabric_writes"])


def test_merged_accesses_are_not_blamed_on_the_barrier_before_them(ckit, tmp_path):
    (tmp_path / "rows.hip").write_text(
        """#include <hip/hip_runtime.h>
__global__ void rows(float* out) {
    __shared__ float tile[64][32];
    for (int k = 0; k < 32; ++k) tile[threadIdx.x][k] = out[k];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 32; ++k) sum += tile[63 - threadIdx.x][k];
    out[threadIdx.x] = sum;
}
int main() { float* out; (void)hipMalloc(&out, 256); rows<<<1, 64>>>(out); return hipDeviceSynchronize(); }
"""
    )
    (kernel,) = ckit.json("profile", "--gpu", "gfx942", tmp_path / "rows.hip")["kernels"]
    assert kernel["counters"]["SQ_LDS_BANK_CONFLICT"] > 0
    assert not any(line["counters"].get("SQ_INSTS_LDS") for line in kernel["lines"] if line["line"] == 5)
    [conflicts] = [each for each in kernel["bottlenecks"] if each["kind"] == "lds-conflicts"]
    assert conflicts["line"] in (4, 7) or "which has no line, after code of rows.hip" in conflicts["evidence"]
