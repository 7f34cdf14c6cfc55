"""Compiled kernels on the simulator's core: launch state, calls and scratch, waiting workgroups, and faults."""

import subprocess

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
    ("gpu", "flags"),
    [("gfx942", []), ("gfx942", ["-O0"]), ("gfx950", PRELOAD), ("gfx90a", []), ("gfx90a", ["-O0"]),
     ("gfx908", []), ("gfx1102", ["-O0"]), ("gfx1200", [])],
)  # fmt: skip
def test_kernels_agree_with_the_host(run, gpu, flags):
    assert run(gpu, flags)["output"] == ALL_RIGHT


@pytest.mark.parametrize("env", [{"CKIT_SIM_THREADS": "1"}, {"CKIT_SIM_THREADS": "7"}, {"CKIT_SIM_SIMD": "avx2"}, {"CKIT_SIM_SIMD": "baseline"}])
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


@pytest.mark.parametrize(("gpu", "lanes"), [("gfx1100", 32), ("gfx1150", 64), ("gfx1200", 64), ("gfx1201", 32)])
def test_a_radeon_multiplies_and_votes_and_check_knows_its_counters(ckit, fixtures, gpu, lanes):
    source = fixtures / "sim" / "radeon.hip"
    words = ["check", "--gpu", gpu, *["--cxx-flag=-mwavefrontsize64"] * (lanes == 64), source]
    assert ckit.json(*words)["output"] == f"{gpu}: 0 apart, total 8128, {lanes} voters\n"
    [finding] = ckit.json(*words, "--", "fault", status=1)["findings"]
    assert finding["kind"] == "missing-wait"
    assert "the faulty line" in source.read_text().splitlines()[finding["line"] - 1]
    assert finding["advice"].startswith("s_wait_loadcnt 0" if gpu >= "gfx1200" else "s_waitcnt vmcnt(0)")


def test_code_for_a_generic_target_runs_on_a_gpu_that_it_covers(ckit, fixtures, tmp_path):
    compiler = ckit.json("doctor", status=None)["compiler"]
    flags = ["-x", "hip", "-O2", "--offload-arch=gfx11-generic", "-lamdhip64"]
    subprocess.run([compiler, *flags, fixtures / "sim" / "radeon.hip", "-o", tmp_path / "generic"], check=True)
    assert ckit.json("run", "--gpu", "Strix Halo", tmp_path / "generic")["output"].startswith("gfx1151: 0 apart")
    assert "built for gfx11-generic" in ckit("run", "--gpu", "gfx1201", tmp_path / "generic", status=None).stdout


@pytest.mark.parametrize("gpu", ["gfx1030", "gfx1250"])
def test_a_gpu_that_is_only_known_is_refused_but_explored(ckit, fixtures, gpu):
    assert f"the simulator cannot run {gpu}" in ckit("run", "--gpu", gpu, fixtures / "sim" / "radeon.hip", status=3).stderr
    assert ckit.json("explore", "occupancy", "--gpu", gpu, "--vgprs", "100")["waves_per_simd"] == 9
