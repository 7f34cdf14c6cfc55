"""`ckit check` on kernels of our own. The comments in the fixtures say what must be found, and on which lines."""

import re
from pathlib import Path

import pytest

KERNELS = Path(__file__).resolve().parents[1] / "fixtures" / "check"
MARK = re.compile(r"// (?P<kind>[a-z]+(?:-[a-z]+)*)(?P<either> either)?(?: in (?P<kernel>\w+))?$")


def expectations(source):
    """For each kernel: the kind, the finding's line, its other line, and whether the two may be swapped."""
    marks = {}
    kernel = None
    for number, text in enumerate((KERNELS / source).read_text().splitlines(), 1):
        if start := re.match(r"__global__ void (\w+)", text):
            kernel = start[1]
        if mark := MARK.search(text):
            expected = marks.setdefault(mark["kernel"] or kernel, {})
            if mark["kind"] in ("other", "either"):
                expected["other_line"] = number
            else:
                expected.update(kind=mark["kind"], line=number, either=bool(mark["either"]))
    return marks


EXPECTED = expectations("faulty.hip")
BY_TARGET = expectations("targets.hip")
HAND_OFFS = expectations("hand_offs.hip")
INSTINCT = ["gfx90a", "gfx942", "gfx950"]
CACHE_KINDS = ["gfx90a", "gfx942", "gfx1100", "gfx1201"]
NOT_ON_GFX90A = {"transcendental_result", "bytes_of_the_other_fp8", "too_large_for_fp8", "nan_through_fp8"}
RESULTS = {}


def findings_by_kernel(ckit, source, gpu):
    """The findings of one run of all the file's kernels."""
    if (source, gpu) not in RESULTS:
        found = RESULTS[source, gpu] = {}
        for finding in ckit.json("check", "--gpu", gpu, KERNELS / source, status=1)["findings"]:
            found.setdefault(finding["kernel"].split("(")[0], []).append(finding)
    return RESULTS[source, gpu]


@pytest.fixture
def findings(ckit):
    return findings_by_kernel(ckit, "faulty.hip", "gfx942")


def assert_as_marked(found, expected, source):
    [finding] = found
    assert finding["kind"] == expected["kind"]
    assert finding["file"].endswith(source)
    lines = [finding["line"], finding["other_line"]]
    if expected["either"]:
        assert sorted(lines) == sorted([expected["line"], expected["other_line"]])
    else:
        assert lines == [expected["line"], expected.get("other_line", finding["other_line"])]


@pytest.mark.parametrize("kernel", EXPECTED)
def test_a_fault_gives_one_finding_on_its_line(findings, kernel):
    assert_as_marked(findings[kernel], EXPECTED[kernel], "faulty.hip")


@pytest.mark.parametrize("kernel", BY_TARGET)
@pytest.mark.parametrize("gpu", INSTINCT)
def test_hazards_and_fp8_follow_the_target(ckit, gpu, kernel):
    found = findings_by_kernel(ckit, "targets.hip", gpu)
    if gpu == "gfx90a" and kernel in NOT_ON_GFX90A:
        assert kernel not in found
    else:
        assert_as_marked(found[kernel], BY_TARGET[kernel], "targets.hip")


@pytest.mark.parametrize("kernel", HAND_OFFS)
@pytest.mark.parametrize("gpu", CACHE_KINDS)
def test_a_faulty_hand_off_is_found_with_each_kind_of_cache(ckit, gpu, kernel):
    assert_as_marked(findings_by_kernel(ckit, "hand_offs.hip", gpu)[kernel], HAND_OFFS[kernel], "hand_offs.hip")


@pytest.mark.parametrize(
    ("source", "gpu"), [("targets.hip", gpu) for gpu in INSTINCT] + [("hand_offs.hip", gpu) for gpu in CACHE_KINDS]
)
def test_their_correct_twins_have_no_findings(ckit, source, gpu):
    result = ckit.json("check", "--gpu", gpu, "-DFIXED=1", KERNELS / source, status=None)
    assert [(finding["kernel"], finding["message"]) for finding in result["findings"]] == []
    assert result["verdict"] == "pass"


@pytest.mark.parametrize(
    ("gpu", "kernel", "words"),
    [
        ("gfx90a", "matrix_result_stored", r"reads v\d+, a result of the v_mfma.* of the 11 wait states"),
        ("gfx942", "matrix_result_stored", r"of the 7 wait states"),
        ("gfx950", "matrix_result_stored", r"of the 8 wait states"),
        ("gfx942", "lane_number_from_a_lane", r"after 3 of the 4 wait states .* s_nop 0 between"),
        ("gfx90a", "no_release", r"may still be under way"),
        ("gfx942", "no_release", r"may still be in the L2 cache"),
        ("gfx942", "no_acquire", r"no acquire since it read the flag"),
        ("gfx942", "bytes_of_the_other_fp8", r"0x80, which is NaN in this GPU's fnuz e4m3, but -0 in OCP.*mix-up"),
        ("gfx950", "bytes_of_the_other_fp8", r"0x7f, which is NaN in this GPU's OCP e4m3, but 240 in fnuz.*mix-up"),
        ("gfx942", "too_large_for_fp8", r"scale to 240, .*OCP e4m3 reaches 448"),
        ("gfx950", "too_large_for_fp8", r"scale to 448, the largest value of this GPU's OCP e4m3$"),
    ],
)
def test_a_message_has_the_targets_facts(ckit, gpu, kernel, words):
    [finding] = findings_by_kernel(ckit, "hand_offs.hip" if kernel in HAND_OFFS else "targets.hip", gpu)[kernel]
    assert re.search(words, f"{finding['message']} {finding['advice']}")


def test_only_the_faulty_kernels_have_findings(findings):
    assert set(findings) == set(EXPECTED)


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        ("past_the_end", r"thread 255 writes 4 bytes, .*past the end of allocation \d+ \(1,024 bytes"),
        ("before_the_start", r"thread 0 reads 4 bytes, 8 bytes before allocation"),
        ("past_lds", r"4 bytes past the end of the 1,024 bytes of the workgroup's LDS"),
        ("write_runs_first", r"wave 1 reads LDS byte 0, which wave 0 wrote at faulty.hip:\d+"),
        ("lanes_count_together", r"lanes 6 and 13 of wave 0 both read LDS byte 0 .* is lost"),
        ("exchange_through_global", r"wave \d .* which wave \d .* with no barrier between"),
        ("unwritten_local", r"of the thread's private memory, which was never written"),
        ("masked_row", r"makes a NaN of .*-inf.*-inf"),
        ("zero_over_zero", r"a division makes a NaN of 0 / 0"),
        ("deadlock", r"^deadlock"),
    ],
)
def test_a_message_has_the_facts(findings, kernel, words):
    assert re.search(words, findings[kernel][0]["message"])


def test_repeats_are_folded_and_advice_names_the_wait(findings):
    assert findings["freed"][0]["count"] == 256
    assert findings["count_too_high"][0]["advice"].startswith("s_waitcnt vmcnt(0)")


def test_a_barrier_is_advised_in_the_caller_of_both_helpers(findings):
    call = (KERNELS / "faulty.hip").read_text().splitlines().index("    stage(tile, in);") + 1
    assert findings["race_of_helpers"][0]["advice"].endswith(f"after faulty.hip:{call}")
    assert findings["write_runs_first"][0]["advice"].endswith(f"faulty.hip:{EXPECTED['write_runs_first']['other_line']}")


def test_the_text_has_the_inlined_call_chain(ckit):
    text = ckit("check", KERNELS / "faulty.hip", "--", "before_the_start", status=1).stdout
    line = EXPECTED["before_the_start"]["line"]
    assert f"faulty.hip:{line}: out-of-bounds in before_the_start\n" in text
    assert f"faulty.hip:{line} is inlined from faulty.hip:{line + 4}\n" in text
    assert "seen 2 times, first in workgroup (0,0,0)\n" in text
    assert text.endswith("1 finding in 1 kernel launch\n")


def test_a_race_inside_an_asm_statement_names_both_instructions(ckit):
    text = ckit("check", KERNELS / "faulty.hip", "--", "race_inside_assembly", status=1).stdout
    assert re.search(r"this:  ds_read_b32 .*\(instruction 4 of its asm statement", text)
    assert re.search(r"other: ds_write_b32 .*\(instruction 2 of its asm statement", text)
    assert "s_barrier inside the statement, after its instruction 2 and before 4\n" in text


def test_places_leave_out_the_compilers_work_and_say_where_it_merged_lines(ckit, tmp_path):
    (tmp_path / "body.inc").write_text('#define ADD \\\n"v_add_f32 %0, %0, %0"\n// the body\n"v_exp_f32 %0, %1\\n" ADD\n')
    (tmp_path / "places.hip").write_text(
        r"""#include <hip/hip_runtime.h>
#define T threadIdx.x
__global__ void grow(float* p) {
    float y; asm volatile("v_exp_f32 %0, %1 ; 2^x\n\t" "v_add_f32 %0, %0, %0" : "=&v"(y) : "v"(p[T] * 3)); p[T] = y + 1;
}
__global__ void pair(float* p, int n) {
    __shared__ float tiles[2][128];
    float sum = 0;
    for (int step = 0; step < n; ++step) {
        tiles[0][T] = p[T + step];
        tiles[1][T] = p[T + step + 128];
        __syncthreads();
        sum += tiles[0][127 - T] * tiles[1][127 - T];
    }
    p[512 + T] = sum;
}
__global__ void included(float* p) {
    float y = p[T]; asm volatile(
#define UNUSED 1
#include "body.inc"
        : "=&v"(y) : "v"(y)); p[T] = y;
}
int main() {
    float* p; (void)hipMalloc(&p, 4096); (void)hipMemset(p, 0, 4096);
    included<<<1, 64>>>(p); grow<<<1, 64>>>(p); pair<<<1, 128>>>(p, 2); return hipDeviceSynchronize();
}
"""
    )
    text = ckit("check", "places.hip", cwd=tmp_path, status=1).stdout
    assert "\nplaces.hip:4: hazard in grow\n" in text and "places.hip:4 (instruction 1 of 2)" in text
    assert "places.hip:18 (instruction 1 of 2)" in text
    assert re.search(r"merged or moved the ds_write2\w+, so places.hip:1[01] is only near it", text)


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        ("wrapped_size", "the range is the size of 4,294,968,320 bytes wrapped at 32 bits"),
        ("negative_offset", "the offset is -1024 wrapped at 32 bits"),
        ("range_in_elements", "counts bytes, not elements"),
    ],
)
def test_a_failed_run_is_told_of_loads_that_the_range_check_zeroed(ckit, scenario, words):
    failed = ckit.json("check", KERNELS / "large.hip", "--", scenario, "fails", status=1)
    assert failed["findings"] == []
    assert any("large.hip:" in notice and words in notice for notice in failed["notices"])
    assert "gave zeros" not in ckit("check", KERNELS / "large.hip", "--", scenario).stdout


def test_an_offset_of_all_ones_is_a_mask_and_not_a_wrapped_one(ckit):
    assert "gave zeros" not in ckit("check", KERNELS / "large.hip", "--", "masked", "fails", status=1).stdout


@pytest.mark.parametrize(("scenario", "most"), [("sparse", 32), ("each_page", 64)])
def test_shadow_memory_follows_what_is_touched(ckit, scenario, most):
    output = ckit.json("check", KERNELS / "large.hip", "--", scenario)["output"]
    assert int(re.search(r"grew by (-?\d+) MiB", output)[1]) < most


def test_a_race_that_did_no_harm_is_called_a_failure_and_its_chain_is_short(ckit, tmp_path):
    (tmp_path / "race.hip").write_text(
        """#include <hip/hip_runtime.h>
#include <utility>
template <typename T> __device__ void put(int* cell) { *cell = threadIdx.x; }
__global__ void race(int* out) {
    __shared__ int cells[128];
    put<std::make_index_sequence<300>>(cells + threadIdx.x);
    out[threadIdx.x] = cells[127 - threadIdx.x];
}
int main() { int* out; (void)hipMalloc(&out, 512); race<<<1, 128>>>(out); return hipDeviceSynchronize(); }
"""
    )
    result = ckit.json("check", tmp_path / "race.hip", status=1)
    assert result["verdict"] == "pass"
    assert any(notice.startswith("the check failed") for notice in result["notices"])
    frames = [frame for finding in result["findings"] for frame in finding["chain"] + finding["other_chain"]]
    assert {frame["function"] for frame in frames} == {"put<std::integer_sequence<...> >", "race"}


@pytest.mark.parametrize(("gpu", "threads"), [("gfx942", "1"), ("gfx942", "4"), ("gfx950", "2"), ("gfx90a", "2")])
def test_legal_kernels_have_no_findings(ckit, gpu, threads):
    result = ckit.json("check", "--gpu", gpu, KERNELS / "legal.hip", env={"CKIT_SIM_THREADS": threads}, status=None)
    assert [(finding["kernel"], finding["message"]) for finding in result["findings"]] == []
    assert result["verdict"] == "pass"
    assert result["dispatches"] >= (KERNELS / "legal.hip").read_text().count("__global__")


def test_a_program_without_kernels_is_not_called_clean(ckit):
    assert "nothing was checked" in ckit("check", "/bin/true", status=1).stdout


def test_a_wait_that_was_encoded_for_gfx9_is_named_on_a_radeon(ckit, tmp_path):
    (tmp_path / "wait.hip").write_text(
        """#include <hip/hip_runtime.h>
__global__ void swap(int* out) {
    __shared__ int cells[128];
    cells[threadIdx.x] = threadIdx.x;
    asm volatile("" ::: "memory");
    __builtin_amdgcn_s_waitcnt(0xc07f);
    __builtin_amdgcn_s_barrier();
    asm volatile("" ::: "memory");
    out[threadIdx.x] = cells[127 - threadIdx.x];
}
int main() { int* out; (void)hipMalloc(&out, 512); swap<<<1, 128>>>(out); return hipDeviceSynchronize(); }
"""
    )
    (finding,) = ckit.json("check", "--gpu", "gfx942,gfx1100", tmp_path / "wait.hip", status=1)["findings"]
    assert (finding["kind"], finding["gpus"]) == ("missing-wait", ["gfx1100"])
    assert finding["advice"].startswith("__syncthreads()")


def test_an_update_in_place_is_not_only_told_to_add_the_barrier_that_it_has(ckit, tmp_path):
    (tmp_path / "scan.hip").write_text(
        """#include <hip/hip_runtime.h>
__global__ void scan(int* out) {
    __shared__ int sums[128];
    sums[threadIdx.x] = 1;
    __syncthreads();
    for (int step = 1; step < 128; step *= 2) {
        if (threadIdx.x >= step) sums[threadIdx.x] += sums[threadIdx.x - step];
        __syncthreads();
    }
    out[threadIdx.x] = sums[threadIdx.x];
}
int main() { int* out; (void)hipMalloc(&out, 512); scan<<<1, 128>>>(out); return hipDeviceSynchronize(); }
"""
    )
    finding = ckit.json("check", tmp_path / "scan.hip", status=1)["findings"][0]
    assert (finding["kind"], finding["line"]) == ("lds-race", 7) and "updates in place" in finding["advice"]
