"""Which ROCm is taken, what a single file is compiled with, and the self-test. The installations are stand-ins."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import FIXTURES
from helpers import script
from servers import pretend_rocminfo, program

ROCM_TOOLS = ["rocminfo", "amd-smi", "rocprofv3"]


def pretend_rocm(folder, compiler="llvm/bin/clang++", version="7 1 25424"):
    for name in [compiler, "bin/hipcc", "bin/amd-smi", "bin/rocprofv3"]:
        script(folder / name, "exit 1")
    pretend_rocminfo(folder / "bin", "gfx942")
    (folder / "include/hip").mkdir(parents=True)
    parts = zip(["MAJOR", "MINOR", "PATCH"], version.split())
    (folder / "include/hip/hip_version.h").write_text("".join(f"#define HIP_VERSION_{k} {v}\n" for k, v in parts))
    return folder


def assert_whole(checkup, folder, compiler, reason):
    details = {item["name"]: item["detail"] for item in checkup["items"]}
    assert checkup["compiler"] == str(compiler)
    assert details["HIP toolchain"].startswith(f"ROCm in {folder} ({reason}): HIP 7.1.25424")
    assert [details[name] for name in ROCM_TOOLS] == [f"{folder}/bin/{name}" for name in ROCM_TOOLS]
    assert details["GPU"].startswith("gfx942")


@pytest.mark.parametrize("variable", ["ROCM_PATH", "ROCM_HOME"])
def test_a_named_rocm_gives_every_tool(ckit, tmp_path, variable):
    rocm, other = pretend_rocm(tmp_path / "my rocm"), pretend_rocm(tmp_path / "other", version="6 0 0")
    checkup = ckit.json("doctor", env={variable: str(rocm), "PATH": f"{other}/bin:{ckit.env['PATH']}"})
    assert_whole(checkup, rocm, rocm / "llvm/bin/clang++", variable)


def test_a_named_folder_without_a_compiler_gives_way_to_a_whole_rocm(ckit, tmp_path):
    pretend_rocminfo(tmp_path / "runtime/bin", "gfx90a")
    rocm = pretend_rocm(tmp_path / "rocm")
    checkup = ckit.json("doctor", env={"ROCM_PATH": str(tmp_path / "runtime"), "ROCM_HOME": str(rocm)})
    assert_whole(checkup, rocm, rocm / "llvm/bin/clang++", "ROCM_HOME")


@pytest.mark.parametrize("name", ["bin/hipcc", "lib/llvm/bin/amdclang++", "bin/rocminfo"])
def test_rocm_is_found_by_a_link_on_the_path(ckit, tmp_path, name):
    rocm = pretend_rocm(tmp_path / "rocm", "lib/llvm/bin/clang++")
    script(rocm / "lib/llvm/bin/amdclang++", "exit 1")
    link = tmp_path / Path(name).name
    link.symlink_to(rocm / name)
    checkup = ckit.json("doctor", env={"PATH": f"{tmp_path}:{ckit.env['PATH']}"})
    assert_whole(checkup, rocm, rocm / "lib/llvm/bin/clang++", f"{link.name} on the PATH")


@pytest.mark.parametrize("has_devel", [True, False])
def test_therocks_python_packages_are_asked(ckit, tmp_path, has_devel):
    rocm = pretend_rocm(tmp_path / "site-packages/_rocm_sdk", "lib/llvm/bin/clang++")
    script(tmp_path / "bin/rocm-sdk", f'[ "$*" = "path --root" ] && echo {rocm}' if has_devel else "exit 1")
    script(tmp_path / "bin/hipconfig", "exit 1" if has_devel else f'[ "$*" = --rocmpath ] && printf {rocm}')
    checkup = ckit.json("doctor", env={"PATH": f"{tmp_path}/bin:{ckit.env['PATH']}"})
    assert_whole(checkup, rocm, rocm / "lib/llvm/bin/clang++", "rocm-sdk")


def test_hipconfig_names_a_compiler_that_is_elsewhere(ckit, tmp_path):
    rocm = pretend_rocm(tmp_path / "hip", "../llvm-amdgpu/bin/clang++")
    script(rocm / "bin/hipconfig", f"printf {tmp_path}/llvm-amdgpu/bin")
    assert_whole(ckit.json("doctor", env={"ROCM_PATH": str(rocm)}), rocm, tmp_path / "llvm-amdgpu/bin/clang++", "ROCM_PATH")


def doctor_with(ckit, *binds):
    """The checkup of a machine that has each (folder, place) of `binds` there."""
    line = [program("bwrap", "bubblewrap"), "--dev-bind", "/", "/", *(word for bind in binds for word in ("--bind", *bind))]
    return json.loads(subprocess.check_output([*line, ckit.program, "doctor", "--json"], env=ckit.env))


@pytest.mark.parametrize("stem", ["rocm-", "rocm/core-"])
def test_the_newest_rocm_in_opt_needs_no_link(ckit, tmp_path, stem):
    pretend_rocm(tmp_path / f"{stem}7.9.0", version="7 9 0")
    newest = "/opt" / pretend_rocm(tmp_path / f"{stem}7.10.0").relative_to(tmp_path)
    assert_whole(doctor_with(ckit, (tmp_path, "/opt")), newest, newest / "llvm/bin/clang++", "the newest in /opt")


@pytest.fixture
def usr(tmp_path):
    """A /usr of links to this machine's, which is to be at real/, but with no LLVM and no HIP."""
    (tmp_path / "real").mkdir()
    for top in Path("/usr").iterdir():
        is_open = top.name in ("bin", "lib", "lib64", "include") and not top.is_symlink()
        for entry in top.iterdir() if is_open else [top]:
            if not entry.name.startswith(("llvm", "hip", "roc", "amd")):
                link = tmp_path / entry.relative_to("/")
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(tmp_path / "real" / entry.relative_to("/usr"))
    (tmp_path / "usr/include/hip").mkdir(parents=True)
    (tmp_path / "usr/include/hip/hip_runtime.h").touch()
    return tmp_path / "usr"


def toolchain_in(ckit, usr):
    detail = doctor_with(ckit, ("/usr", usr.parent / "real"), (usr, "/usr"))["items"][0]["detail"]
    assert detail.startswith("ROCm in /usr (the distribution's packages)")
    return detail.split()[-1]


def test_fedoras_compiler_goes_with_the_prefix_usr(ckit, usr):
    script(usr / "lib64/rocm/llvm/bin/clang++", "exit 1")
    assert toolchain_in(ckit, usr) == "/usr/lib64/rocm/llvm/bin/clang++"


@pytest.mark.parametrize("releases, taken", [((17, 19), 17), ((17, 19, 20, 21), 21)])
def test_debians_hipcc_names_its_clang_unless_there_is_one_from_20_up(ckit, usr, releases, taken):
    script(usr / "bin/hipcc", "exit 1")
    script(usr / "bin/hipconfig", "printf /usr/lib/llvm-17/bin")
    for release in releases:
        for name in ("clang++", "ld.lld", "llvm-as", "clang-offload-bundler"):
            script(usr / f"lib/llvm-{release}/bin" / name, "true")
    script(usr / "lib/llvm-17/lib/clang/17/amdgcn/bitcode/ocml.bc", "")
    assert toolchain_in(ckit, usr) == f"/usr/lib/llvm-{taken}/bin/clang++"


@pytest.mark.parametrize("manager, remedy", [("apt-get", "sudo apt-get install openssh-client"), ("dnf", "sudo dnf install openssh-clients"), ("pacman", "install ssh")])
def test_advice_is_for_the_hosts_package_manager(ckit, tmp_path, manager, remedy):
    script(tmp_path / manager, "exit 1")
    for name in ("sh", "awk", "sort"):
        (tmp_path / name).symlink_to(shutil.which(name))
    checkup = ckit.json("doctor", env={"PATH": str(tmp_path), "ROCM_PATH": str(pretend_rocm(tmp_path / "rocm"))}, status=3)
    assert {item["name"]: item["remedy"] for item in checkup["items"]}["ssh"] == remedy


def test_a_toolchain_is_fetched_only_with_consent_and_only_into_ckits_own_folder(ckit, tmp_path):
    script(tmp_path / "bin/micromamba", f'echo "$1" >>{tmp_path}/calls')
    ckit.env["PATH"] = f"{tmp_path}/bin:{ckit.env['PATH']}"
    ckit.env.pop("CKIT_TOOLCHAIN", None)  # off Debian it names the developer's own
    assert "--yes" in ckit("setup", "--toolchain", status=2).stderr
    assert not (tmp_path / "calls").exists()

    for words in (["--yes"], ["--undo"]):
        assert "did not make" in ckit("setup", "--toolchain", *words, env={"CKIT_TOOLCHAIN": str(tmp_path)}, status=3).stderr
    assert not (tmp_path / "calls").exists() and (tmp_path / "bin").exists()

    folder = ckit.home / ".local/share/ckit/hip"
    ckit("setup", "--toolchain", "--yes")
    assert (tmp_path / "calls").read_text().startswith("create\n")
    script(folder / "env/bin/cmake", "true")
    script(tmp_path / "bin/cmake", "echo cmake version 3.18.4")
    calls = (tmp_path / "calls").read_text()
    assert "already" in ckit("setup", "--toolchain").stdout and (tmp_path / "calls").read_text() == calls
    checkup = ckit.json("doctor", env={"ROCM_PATH": str(pretend_rocm(tmp_path / "rocm"))})
    assert {"name": "cmake", "detail": f"{folder}/tools/cmake"}.items() <= checkup["items"][3].items()
    ckit("setup", "--toolchain", "--undo")
    assert not folder.exists()


def test_the_toolchain_has_its_own_c_compiler_and_archiver(ckit, tmp_path):
    """CK's GoogleTest needs both, and a system with a HIP compiler need not have gcc or binutils."""
    (tmp_path / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.21)
        project(mixed CXX)
        enable_language(C)
        add_library(part STATIC part.c)
        add_executable(mixed main.c)
        target_link_libraries(mixed part)""")
    (tmp_path / "part.c").write_text("int part(void) { return 0; }\n")
    (tmp_path / "main.c").write_text("int part(void); int main(void) { return part(); }\n")
    ckit("-C", tmp_path, "test", "--sim", "mixed")
    folder = Path(ckit.json("doctor")["compiler"]).parent
    cache = (tmp_path / "build/CMakeCache.txt").read_text()
    for variable in ("C_COMPILER", "AR", "RANLIB"):
        assert f"\nCMAKE_{variable}:FILEPATH={folder}/" in cache


@pytest.mark.skipif(not Path("/usr/src/googletest").is_dir(), reason="the system has no sources of GoogleTest")
def test_ck_gets_a_copy_of_googletest_to_edit(ckit, tmp_path):
    (tmp_path / "cmake").mkdir()
    (tmp_path / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.21)
        project(composable_kernel NONE)
        list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
        include(gtest)""")
    (tmp_path / "cmake/gtest.cmake").write_text("""include(FetchContent)
        FetchContent_Declare(GTest SOURCE_SUBDIR nothing)
        FetchContent_MakeAvailable(GTest)
        file(WRITE ${CMAKE_BINARY_DIR}/given ${gtest_SOURCE_DIR})""")
    ckit("-C", tmp_path, "configure")
    given = Path((tmp_path / "build/given").read_text())
    assert given.is_relative_to(tmp_path / "build") and (given / "googlemock/CMakeLists.txt").is_file()


def test_the_examples_need_googletest_only_for_their_tests(ckit, own_examples):
    ckit("-C", own_examples, "configure", "-D", "CMAKE_DISABLE_FIND_PACKAGE_GTest=ON")
    assert "build bin/test_gemm:" in (own_examples / "build/build.ninja").read_text()


def test_without_a_gpu_the_self_test_says_that_it_compared_nothing(ckit):
    """Its kernels also have atomicInc and atomicDec, which HIP 5's headers cannot link by themselves."""
    test = ckit.json("doctor", "--self-test", "--sim")["self_test"]
    outcomes = {step["name"]: step["outcome"] for step in test["steps"]}
    assert (outcomes["run on the simulator"], outcomes["profile on the simulator"], outcomes["cmake"]) == ("ok",) * 3
    assert (outcomes["GPU"], test["compared"], test["failed"]) == ("skipped", False, False)


def test_the_self_test_reports_where_a_gpu_differs_and_names_nobody(ckit, tmp_path):
    """The pretend GPU is the simulator, and its profiler replays counters of which one is wrong."""
    recording = tmp_path / "recording.csv"
    rows = [f"{n},{name}(unsigned int*),SQ_WAVES,{waves},1,2" for n, (name, waves) in enumerate([("floats", 1), ("matrix", 2)])]
    recording.write_text("\n".join(["Dispatch_ID,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp", *rows, ""]))
    script(tmp_path / "bin/git", f"echo git version 2.1 of {ckit.home}; [ $1 = --version ] || exit 128")
    ckit.env.update(
        PATH=f"{tmp_path}/bin:{FIXTURES / 'profile/gpu_host'}:{ckit.env['PATH']}",
        LD_LIBRARY_PATH=str(ckit.program.parents[1] / "lib/ckit"),
        STAND_IN_RECORDING=str(recording),
        STAND_IN_LOG=str(tmp_path / "calls"),
    )
    test = ckit.json("doctor", "--self-test", status=1)["self_test"]
    steps = {step["name"]: (step["outcome"], step["detail"]) for step in test["steps"]}
    assert test["compared"] and steps["results of matrix"] == ("ok", "the same bits")
    assert steps["counters of floats"] == ("ok", "1 counter the same")
    assert steps["counters of matrix"] == ("failed", "SQ_WAVES is 2 on the GPU and 1 on the simulator")

    report = (ckit.home / ".local/state/ckit/self-test.md").read_text()
    assert "| counters of matrix | FAILED |" in report and "version 2.1, unusable" in report
    assert str(tmp_path.parent) not in report and os.uname().nodename not in report.split()


@pytest.fixture
def flags_of(ckit, tmp_path):
    """Builds a file with a compiler that only notes its flags, and returns them."""
    rocm = pretend_rocm(tmp_path / "rocm")
    script(rocm / "llvm/bin/clang++", f'echo "$@" >{tmp_path}/flags; exit 1')

    def build(file, *words):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("int main() {}\n")
        ckit("run", "--sim", *words, file, env={"ROCM_PATH": str(rocm)}, status=1)
        return (tmp_path / "flags").read_text().split()

    return build


def pretend_ck(folder):
    """Like CK of late 2025, it chooses the format of fp8 at its top, and for CK Tile target by target."""
    (folder / "include/ck").mkdir(parents=True)
    (folder / "include/ck/ck.hpp").touch()
    (folder / "include/ck/config.h.in").write_text("#cmakedefine CK_USE_OCP_FP8 @CK_USE_OCP_FP8@\n#cmakedefine01 CK_USE_FNUZ_FP8\n")
    (folder / "CMakeLists.txt").write_text("""project(composable_kernel)
        find_package(hip REQUIRED)
        add_compile_definitions(DEPTH=2)
        rocm_check_target_ids(SUPPORTED_GPU_TARGETS TARGETS ${GPU_TARGETS})
        if(SUPPORTED_GPU_TARGETS MATCHES gfx950 AND hip_VERSION_MAJOR GREATER 6)
            add_definitions(-DCK_USE_OCP_FP8)
            set(CK_USE_OCP_FP8 ON)
        else()
            add_definitions(-DCK_USE_FNUZ_FP8)
            set(CK_USE_FNUZ_FP8 ON)
        endif()
        add_subdirectory(example)""")
    (folder / "example").mkdir()
    (folder / "example/CMakeLists.txt").write_text("""add_executable(gemm gemm.cpp)
        if(CK_USE_OCP_FP8)
            target_compile_options(gemm PRIVATE -DCK_TILE_USE_OCP_FP8)
        endif()""")
    return folder


@pytest.mark.parametrize(
    "gpu, file, macros, config",
    [
        ("gfx950", "mine.hip", ["CK_USE_OCP_FP8"], "#define CK_USE_OCP_FP8 ON\n#define CK_USE_FNUZ_FP8 0\n"),
        ("gfx950", "ck/example/gemm.cpp", ["CK_USE_OCP_FP8", "CK_TILE_USE_OCP_FP8"], "#define CK_USE_OCP_FP8 ON\n#define CK_USE_FNUZ_FP8 0\n"),
        ("gfx942", "ck/example/gemm.cpp", ["CK_USE_FNUZ_FP8"], "/* #undef CK_USE_OCP_FP8 */\n#define CK_USE_FNUZ_FP8 1\n"),
    ],
)
def test_a_single_file_gets_the_macros_of_its_checkouts_cmake(flags_of, tmp_path, gpu, file, macros, config):
    flags = flags_of(tmp_path / file, "-C", pretend_ck(tmp_path / "ck"), "--gpu", gpu, "-DDEPTH=3")
    assert [flag[2:] for flag in flags if flag.startswith("-D") and "HIP" not in flag] == ["DEPTH=3", *macros]
    assert [path.read_text() for flag in flags if (path := Path(flag, "ck/config.h")).is_file()] == [config]


def test_an_installed_aiter_is_named_as_one_and_lends_its_ck(ckit, flags_of, tmp_path):
    package = tmp_path / "site-packages/aiter"
    package.mkdir(parents=True)
    ck = pretend_ck(tmp_path / "site-packages/aiter_meta/3rdparty/composable_kernel")
    error = ckit.json("-C", package, "resolve", "rmsnorm bf16", status=2)["error"]
    assert "an installed amd-aiter" in error["cause"] and f"-C {ck} " in error["next_step"]
    assert ckit.json("-C", package, "doctor")["items"][-1]["remedy"].endswith(f"-C {ck}")
    assert str(ck / "include") in flags_of(tmp_path / "mine.hip", "-C", package)
