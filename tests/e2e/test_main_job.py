"""From a request to a verdict, on examples/ and on single files."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from helpers import is_alive, script, wait_for

MI300X = "*******\nAgent 1\n*******\n  Name: gfx942\n  Marketing Name: AMD Instinct MI300X\n  Compute Unit: 304\n"


def test_a_request_passes_on_the_simulator_and_leaves_the_sources_alone(ckit, examples, git):
    result = ckit.json("test", "tile gemm m=256 n=256 k=256", cwd=examples / "example" / "02_transpose")
    assert (result["verdict"], result["device"], result["gpu"]) == ("pass", "simulator", "gfx942")
    assert {"-m=256", "-warmup=0", "-repeat=1", "-v=1"} <= set(result["args"])
    assert "result is:correct" in result["output"]
    assert Path(result["log"]).read_text() == result["output"]
    assert git(examples, "status", "--porcelain") == ""


def test_sizes_that_were_not_given_are_made_small_and_said(ckit, examples):
    out = ckit("-C", examples, "test", "tile", "gemm").stdout
    assert "M=3840" not in out
    assert "simulated gfx942" in out
    assert "small" in out


def test_a_shape_without_a_kernel_is_unsupported(ckit, examples):
    assert ckit.json("-C", examples, "test", "tile gemm m=100", status=1)["verdict"] == "unsupported"


def test_a_sample_keeps_the_programs_sizes_and_turns_its_check_off(ckit, examples):
    subject = ckit.json("-C", examples, "profile", "--sample", "tile gemm k=64")["subject"]
    assert "-v=0" in subject and "-m=" not in subject


@pytest.mark.parametrize(
    "name, verify, last_line, verdict",
    [
        ("example_gemm_xdl_fp16", "0", "", "pass"),
        ("example_gemm_xdl_fp16", "1", "", "fail"),
        ("example_gemm_xdl_fp16", "0", "echo 'out of memory'", "fail"),
        ("example_softmax", "0", "", "fail"),
    ],
)
def test_a_gemm_example_that_exits_with_1_for_not_verifying(ckit, tmp_path, name, verify, last_line, verdict):
    program = script(tmp_path / name, f"echo 'Perf: 1.5 ms, 2 TFlops'\n{last_line}\nexit 1")
    assert ckit.json("run", program, "--", verify, "1", "1", status=None)["verdict"] == verdict


def test_a_filter_that_matches_nothing_fails(ckit, examples):
    assert ckit.json("-C", examples, "test", "test_gemm", "--filter", "*SmallM*")["verdict"] == "pass"
    result = ckit.json("-C", examples, "test", "test_gemm", "--no-build", "--gtest_filter=Nothing*", status=1)
    assert (result["verdict"], result["exit_status"]) == ("fail", 0)


def test_a_set_has_one_verdict(ckit, examples):
    assert ckit.json("-C", examples, "test", "--smoke", "--list")["targets"] == ["test_gemm", "test_transpose"]
    result = ckit.json("-C", examples, "test", "tests")
    assert result["verdict"] == "pass"
    assert sorted(part["target"] for part in result["results"]) == ["test_gemm", "test_transpose"]


@pytest.mark.parametrize("layout, conflicts", [("plain", 7168), ("xor", 3072), ("conflict_free", 0)])
def test_the_twins_of_lesson_11(ckit, examples, layout, conflicts):
    (kernel,) = ckit.json("-C", examples, "profile", f"tile_example_transpose_{layout}")["kernels"]
    assert (kernel["counters"]["SQ_LDS_BANK_CONFLICT"], kernel["counters"]["SQ_INSTS_LDS"]) == (conflicts, 576)
    assert kernel["resources"]["lds_bytes"] == 4096


def test_an_ambiguous_request_gets_candidates(ckit, examples):
    result = ckit.json("-C", examples, "test", "tile transpose example", status=2)
    assert {"tile_example_transpose_plain", "tile_example_transpose_xor"} <= set(result["candidates"])


def test_an_unknown_gpu_is_refused_before_any_compile(ckit, own_examples):
    assert "gfx1100" in ckit("-C", own_examples, "build", "test_gemm", "--gpu", "gfx1100", status=2).stderr
    assert not (own_examples / "build").exists()


def test_a_request_for_two_gpus_is_built_for_both_and_runs_on_one(ckit, own_examples):
    request = ["-C", own_examples, "test", "plain transpose example for gfx90a and gfx942"]
    assert "add --gpu gfx90a," in ckit(*request, "--gpu", "gfx950", status=2).stderr
    for words, gpu in (([], "gfx942"), (["--gpu", "gfx90a"], "gfx90a")):
        result = ckit.json(*request, *words)
        assert (result["verdict"], result["gpu"]) == ("pass", gpu)
    assert result["sources_compiled"] == 0


def test_a_wrong_index_fails_and_a_compiler_error_is_explained(ckit, own_examples):
    kernel = own_examples / "include/demo/gemm.hpp"
    right = kernel.read_text()
    kernel.write_text(right.replace("first_k + lane / 32 * 4", "first_k + lane / 32 * 8"))
    result = ckit.json("-C", own_examples, "test", "tile gemm m=128 n=128 k=64", status=1)
    assert (result["verdict"], result["exit_status"]) == ("fail", 0)

    kernel.write_text(right + 'static_assert(demo::gemm_tile == 64, "a smaller tile");\n')
    result = ckit.json("-C", own_examples, "test", "tile gemm", status=1)
    assert not result["built"]
    assert "gemm.hpp" in result["output"] and "a smaller tile" in result["output"]


def test_a_tree_that_the_user_configured_is_respected(ckit, own_examples):
    compiler = Path(ckit.json("doctor")["compiler"])
    build = own_examples / "build"
    options = [f"-DCMAKE_CXX_COMPILER={compiler}", f"-DCMAKE_PREFIX_PATH={compiler.parents[1]}", "-DGPU_TARGETS=gfx90a"]
    subprocess.run(["cmake", "-S", own_examples, "-B", build, "-DCMAKE_CXX_FLAGS=-O2", *options], check=True)
    cache = (build / "CMakeCache.txt").read_text()

    result = ckit.json("-C", own_examples, "test", "tile_example_transpose_xor")
    assert (result["verdict"], result["gpu"]) == ("pass", "gfx90a")
    other = ckit.json("-C", own_examples, "configure", "--preset", "dev-gfx950")
    assert (other["gpu"], Path(other["build_dir"]).name) == ("gfx950", "build-ckit-gfx950")
    assert "did not make" in ckit("-C", own_examples, "configure", "--clean", status=2).stderr
    assert (build / "CMakeCache.txt").read_text() == cache


@pytest.mark.parametrize(
    "words, env, gpu",
    [
        ([], {}, "gfx942"),
        ([], {"GPU_TARGET": "gfx90a"}, "gfx90a"),
        ([], {"GPU_TARGET": "gfx90a", "CK_GPU_TARGET": "gfx950"}, "gfx950"),
        (["--gpu", "MI250X"], {"CK_GPU_TARGET": "gfx950"}, "gfx90a"),
    ],
)
def test_the_order_in_which_the_gpu_is_chosen(ckit, words, env, gpu):
    assert ckit.json("run", "/bin/true", *words, env=env)["gpu"] == gpu


def test_a_gpu_is_used_and_an_unusable_one_is_never_simulated_quietly(ckit, tmp_path):
    env = {"PATH": f"{tmp_path}:{ckit.env['PATH']}"}
    script(tmp_path / "rocminfo", f"echo '{MI300X}'")
    assert ckit.json("run", "/bin/true", env=env)["device"] == "gpu"
    script(tmp_path / "rocminfo", "echo 'Unable to open /dev/kfd read-write: Permission denied'; exit 1")
    assert "render" in ckit("run", "/bin/true", env=env, status=3).stderr
    assert ckit.json("run", "/bin/true", "--sim", env=env)["device"] == "simulator"


def test_a_file_gets_its_arguments_as_typed(ckit):
    source = ckit.home / "my $file.hip"
    source.write_text(
        "#include <hip/hip_runtime.h>\n"
        '__global__ void hello() { printf("lane %d of %d\\n", threadIdx.x, WIDTH); }\n'
        "int main(int, char** argv) { puts(argv[1]); hello<<<1, 1>>>(); return hipDeviceSynchronize(); }\n"
    )
    result = ckit.json("run", source.name, "-DWIDTH=64", "--", "--json $(x) 'y'")
    assert result["output"] == "--json $(x) 'y'\nlane 0 of 64\n"
    assert ckit.json("run", source.name, "-DWIDTH=64", "--", "again")["sources_compiled"] == 0


def test_a_program_whose_rpath_leads_to_the_real_runtime_is_simulated(ckit):
    real = subprocess.check_output(["cc", "-print-file-name=libamdhip64.so"], text=True).strip()
    if not Path(real).is_absolute():
        pytest.skip("the system's libraries have no HIP runtime")
    code = "int hipGetDeviceCount(int*); int main() { int n = 0; hipGetDeviceCount(&n); return n != 1; }"
    rpath = f"-Wl,--disable-new-dtags,-rpath,{Path(real).resolve().parent}"
    subprocess.run(["cc", "-x", "c", "-", "-o", ckit.home / "count", rpath, "-lamdhip64"], input=code, text=True, check=True)
    assert ckit.json("run", "./count")["verdict"] == "pass"


def test_a_file_that_needs_ck_says_so(ckit):
    (ckit.home / "tile.cpp").write_text('#include "ck_tile/core.hpp"\nint main() {}\n')
    assert "CK_DIR" in ckit("run", "tile.cpp", status=3).stderr


def test_a_hang_is_a_timeout(ckit):
    assert ckit.json("run", "/bin/sleep", "--timeout", "0.2", "--", "600", status=1)["verdict"] == "timeout"


def test_ctrl_c_leaves_no_child(ckit):
    pid_file = ckit.home / "pid"
    program = script(ckit.home / "hang", f"setsid sleep 600 & echo $! > {pid_file}.new; mv {pid_file}.new {pid_file}; wait")
    process = ckit.start("run", program, "--json")
    wait_for(pid_file.exists, "the program to start")
    os.kill(process.pid, signal.SIGINT)
    out, _ = process.communicate()
    assert process.returncode == 130
    assert json.loads(out)["error"]["cause"] == "interrupted"
    assert not is_alive(int(pid_file.read_text()))


@pytest.mark.parametrize(
    "words, named",
    [(["biuld"], "build"), (["run", "none.hip"], "does not exist"), (["build", "--jobs", "x"], "--jobs"), (["test", "x"], "CMake")],
)
def test_bad_usage_names_its_cause(ckit, words, named):
    error = ckit.json(*words, status=2)["error"]
    assert named in error["cause"] + error["next_step"]
