"""Compiled kernels on the simulator's core: launch state, calls and scratch, waiting workgroups, and faults."""

import pytest

ALL_RIGHT = "calls: right\nids: right\nflat: right\nchain: right\n"
PRELOAD = ["-mllvm", "-amdgpu-kernarg-preload-count=16"]


@pytest.fixture
def run(ckit, fixtures):
    def run(gpu, flags=(), args=(), **options):
        flags = [f"--cxx-flag={flag}" for flag in flags]
        return ckit.json("run", "--sim", "--gpu", gpu, *flags, fixtures / "sim" / "machine.hip", "--", *args, **options)

    return run


@pytest.mark.parametrize(
    ("gpu", "flags"), [("gfx942", []), ("gfx942", ["-O0"]), ("gfx950", PRELOAD), ("gfx90a", []), ("gfx90a", ["-O0"])]
)
def test_kernels_agree_with_the_host(run, gpu, flags):
    assert run(gpu, flags)["output"] == ALL_RIGHT


@pytest.mark.parametrize("env", [{"CKIT_SIM_THREADS": "1"}, {"CKIT_SIM_THREADS": "7"}, {"CKIT_SIM_SIMD": "baseline"}])
def test_threads_and_simd_change_nothing(run, env):
    assert run("gfx942", env=env)["output"] == ALL_RIGHT


def test_a_fault_names_kernel_line_and_cause(run, fixtures):
    lines = (fixtures / "sim" / "machine.hip").read_text().splitlines()
    result = run("gfx942", args=["overrun"], status=1)
    [fault] = result["faults"]
    assert (result["verdict"], fault["kind"]) == ("crash", "memory")
    assert fault["kernel"].startswith("overrun(")
    assert fault["file"].endswith("machine.hip") and "the faulty line" in lines[fault["line"] - 1]
    assert "lane 6 writes 4 bytes" in fault["message"] and "just past the end" in fault["message"]
    assert "wave 1 of workgroup (0,0,0)" in fault["message"]
