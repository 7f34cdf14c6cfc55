"""`ckit check` on kernels of our own. The comments in faulty.hip say what must be found, and on which lines."""

import re
from pathlib import Path

import pytest

KERNELS = Path(__file__).resolve().parents[1] / "fixtures" / "check"
MARK = re.compile(r"// (?P<kind>[a-z]+(?:-[a-z]+)*)(?P<either> either)?(?: in (?P<kernel>\w+))?$")


def expectations():
    """For each kernel: the kind, the finding's line, its other line, and whether the two may be swapped."""
    marks = {}
    kernel = None
    for number, text in enumerate((KERNELS / "faulty.hip").read_text().splitlines(), 1):
        if start := re.match(r"__global__ void (\w+)", text):
            kernel = start[1]
        if mark := MARK.search(text):
            expected = marks.setdefault(mark["kernel"] or kernel, {})
            if mark["kind"] in ("other", "either"):
                expected["other_line"] = number
            else:
                expected.update(kind=mark["kind"], line=number, either=bool(mark["either"]))
    return marks


EXPECTED = expectations()
RESULTS = {}


@pytest.fixture
def findings(ckit):
    """The findings of one run of all the faulty kernels, by kernel."""
    if not RESULTS:
        for finding in ckit.json("check", KERNELS / "faulty.hip", status=1)["findings"]:
            RESULTS.setdefault(finding["kernel"].split("(")[0], []).append(finding)
    return RESULTS


@pytest.mark.parametrize("kernel", EXPECTED)
def test_a_fault_gives_one_finding_on_its_line(findings, kernel):
    expected = EXPECTED[kernel]
    [finding] = findings[kernel]
    assert finding["kind"] == expected["kind"]
    assert finding["file"].endswith("faulty.hip")
    lines = [finding["line"], finding["other_line"]]
    if expected["either"]:
        assert sorted(lines) == sorted([expected["line"], expected["other_line"]])
    else:
        assert lines == [expected["line"], expected.get("other_line", finding["other_line"])]


def test_only_the_faulty_kernels_have_findings(findings):
    assert set(findings) == set(EXPECTED)


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        ("past_the_end", r"thread 255 writes 4 bytes, .*past the end of allocation \d+ \(1,024 bytes"),
        ("before_the_start", r"thread 0 reads 4 bytes, 8 bytes before allocation"),
        ("past_lds", r"4 bytes past the end of the 1,024 bytes of the workgroup's LDS"),
        ("write_runs_first", r"wave 1 reads LDS byte 0, which wave 0 wrote at faulty.hip:\d+"),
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
    assert {frame["function"] for frame in frames} == {"put<...>", "race"}


@pytest.mark.parametrize(("gpu", "threads"), [("gfx942", "1"), ("gfx942", "4"), ("gfx950", "2"), ("gfx90a", "2")])
def test_legal_kernels_have_no_findings(ckit, gpu, threads):
    result = ckit.json("check", "--gpu", gpu, KERNELS / "legal.hip", env={"CKIT_SIM_THREADS": threads}, status=None)
    assert [(finding["kernel"], finding["message"]) for finding in result["findings"]] == []
    assert result["verdict"] == "pass"
    assert result["dispatches"] >= (KERNELS / "legal.hip").read_text().count("__global__")


def test_a_program_without_kernels_is_not_called_clean(ckit):
    assert "nothing was checked" in ckit("check", "/bin/true").stdout
