"""The simulator against references that share no code with it. docs/simulator-accuracy.md describes them."""

import os
import re
import subprocess

import pytest
from conftest import BUILD, FIXTURES, Ckit
from random_programs import program

SOURCES = FIXTURES / "trust"
SCALE = int(os.environ.get("CKIT_TEST_SCALE", "1"))

# A target of each instruction set, with flags for the compiler. The others differ from these only in their sizes.
TARGETS = ["gfx90a", "gfx942", "gfx950", "gfx908", "gfx1100", "gfx1151 -mwavefrontsize64", "gfx1201"]
TARGETS += ["gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1200 -mwavefrontsize64"] * (SCALE > 1)

# Each target and level gets seeds of its own. CKIT_TEST_SCALE multiplies their number.
SEEDS_PER_PROGRAM = {"-O0": 3, "-O3": 8}


@pytest.fixture(scope="module")
def compile_for(tmp_path_factory, cache):
    folder = tmp_path_factory.mktemp("trust")
    compiler = Ckit(folder, cache).json("doctor", status=None)["compiler"]

    def compile_(gpu, source, *options):
        binary = folder / f"{source.stem}-{gpu}"
        flags = ["-x", "hip", "-std=c++17", "-O3", *options, f"--offload-arch={gpu}", "-lamdhip64"]
        subprocess.run([compiler, *flags, source, "-o", binary], check=True)
        return binary

    return compile_


def agrees(binary, gpu, at_least, **env):
    """Runs a program that compares the device's results with its references, and gives what it printed."""
    env = {**os.environ, "LD_LIBRARY_PATH": BUILD / "lib" / "ckit", "CKIT_SIM_GPU": gpu, **env}
    result = subprocess.run([binary], env=env, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
    assert int(re.search(r"(\d+) values compared, 0 differ", result.stdout)[1]) >= at_least
    return result.stdout


@pytest.mark.parametrize("number", range(SCALE))
@pytest.mark.parametrize("level", SEEDS_PER_PROGRAM)
@pytest.mark.parametrize("target", TARGETS)
def test_random_programs_give_the_hosts_bits(compile_for, tmp_path, target, level, number):
    gpu, *flags = target.split()
    first = 1_000_000 * TARGETS.index(target) + 100_000 * int(level[-1]) + SEEDS_PER_PROGRAM[level] * number
    source = tmp_path / "random.hip"
    source.write_text(program(range(first, first + SEEDS_PER_PROGRAM[level])))
    binary = compile_for(gpu, source, level, *flags)
    for simd in ["best", "avx2", "baseline"]:
        agrees(binary, gpu, at_least=50_000, CKIT_SIM_SIMD=simd, CKIT_SIM_COMPILE="never")
    agrees(binary, gpu, at_least=50_000, CKIT_SIM_SIMD="best" if level == "-O3" else "avx2", CKIT_SIM_COMPILE="always")


def test_builtins_agree_with_llvms_constant_folder_and_with_their_purpose(compile_for):
    agrees(compile_for("gfx942", SOURCES / "builtins.hip"), "gfx942", at_least=600)


def test_the_features_of_gfx950(compile_for):
    agrees(compile_for("gfx950", SOURCES / "gfx950.hip"), "gfx950", at_least=20_000)


def test_the_math_library_keeps_its_bounds_on_a_radeon(compile_for):
    agrees(compile_for("gfx1201", SOURCES / "math.hip"), "gfx1201", at_least=300_000)


def test_the_math_library_keeps_its_bounds_and_gives_the_same_bits_on_any_threads(compile_for):
    binary = compile_for("gfx942", SOURCES / "math.hip")
    settings = [{"CKIT_SIM_THREADS": threads} for threads in "127"] + [{"CKIT_SIM_SIMD": simd} for simd in ("avx2", "baseline")]
    outputs = {agrees(binary, "gfx942", at_least=300_000, **setting) for setting in settings}
    assert len(outputs) == 1 and "digest" in outputs.pop()
