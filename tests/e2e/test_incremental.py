"""Instances on demand, builds that are never stale, and builds that go wrong on the way."""

import json
import os
import shutil
import signal
import subprocess
import termios
from pathlib import Path

import pytest
from conftest import Ckit
from helpers import edit, script, wait_for

TARGET = "tile_example_softmax_fwd"


@pytest.fixture(scope="module")
def project(tmp_path_factory, copy_examples, cache):
    """A tree that has run one softmax. Each test leaves the sources as it found them."""
    folder = copy_examples(tmp_path_factory.mktemp("incremental") / "my examples")
    first = Ckit(tmp_path_factory.mktemp("home"), cache).json("-C", folder, "test", "softmax fp16 n=200")
    return folder, first


@pytest.fixture
def tree(project, ckit, git):
    ckit.home = project[0]
    yield project[0]
    git(project[0], "checkout", "-q", "-f", "main")


def on_path(ckit, folder, name, body):
    script(folder / name, body)
    return {"PATH": f"{folder}:{ckit.env['PATH']}"}


def test_a_run_compiles_only_its_own_instance(project, ckit, tree):
    first = project[1]
    assert (first["verdict"], first["partial"], first["sources_compiled"]) == ("pass", True, 4)
    assert "softmax_fwd_fp16_n256" in first["output"]
    assert not (tree / "build" / "bin" / TARGET).exists()

    other = ckit.json("test", "softmax fp32 n=1000")
    assert "softmax_fwd_fp32_n1024" in other["output"]
    assert other["sources_compiled"] == 1
    assert ckit.json("test", "softmax fp16 n=130")["sources_compiled"] == 0


def test_a_partial_program_run_by_hand_says_what_it_is(project, ckit, tree):
    result = ckit.json("run", project[1]["program"], "--", "-n=4000", status=1)
    assert "partial program" in result["output"] and "--full" in result["output"]


def test_with_nothing_changed_ninja_is_not_asked(ckit, tree, tmp_path):
    ckit("build", TARGET)
    broken_ninja = on_path(ckit, tmp_path, "ninja", "exit 1")
    assert ckit.json("build", TARGET, env=broken_ninja)["up_to_date"]
    program = Path(ckit.json("build", TARGET)["targets"][0]["program"])
    program.unlink()
    assert not ckit.json("build", TARGET)["up_to_date"]
    assert program.exists()


def test_a_header_edit_and_a_branch_switch_are_seen(ckit, tree, git):
    git(tree, "checkout", "-q", "-b", "wrong")
    edit(tree / "example/03_softmax/softmax_kernel.hpp", "values[i] / sum", "values[i] * sum")
    assert ckit.json("test", "softmax fp16 n=200", status=1)["verdict"] == "fail"
    git(tree, "commit", "-q", "-a", "-m", "Multiply")
    git(tree, "checkout", "-q", "main")
    assert ckit.json("test", "softmax fp16 n=200")["verdict"] == "pass"


def test_a_generator_edit_is_seen(ckit, tree):
    edit(tree / "example/03_softmax/generate.py", "[64, 256,", "[64, 192, 256,")
    assert "softmax_fwd_fp16_n192" in ckit.json("test", "softmax fp16 n=150")["output"]


def test_cmake_edits_flags_and_headers_outside_the_tree_are_seen(ckit, tree, tmp_path):
    target = "tile_example_transpose_plain"
    outside = tmp_path / "outside.hpp"
    outside.write_text("#if BROKEN\n#error broken by a flag\n#endif\n")
    ckit("build", target)
    with open(tree / "example/02_transpose/CMakeLists.txt", "a") as lists:
        lists.write(f"target_compile_options({target} PRIVATE -include {outside} -DBROKEN=${{BREAK}}+0)\n")
    assert ckit.json("build", target)["sources_compiled"] == 1
    assert "broken by a flag" in ckit("build", target, "-DBREAK=1", status=1).stdout
    ckit("build", target, "-DBREAK=0")
    ckit("build", target)
    outside.write_text("#error broken outside\n")
    assert "broken outside" in ckit("build", target, status=1).stdout


def test_a_generator_that_appends_to_its_list_survives_cmake_running_again(ckit, own_examples):
    folder = own_examples / "example/03_softmax"
    edit(folder / "generate.py", "args.list_blobs.write_text(", 'args.list_blobs.open("a").write(')
    build = ["-C", own_examples, "build", "sources"]
    with open(folder / "CMakeLists.txt", "a") as lists:
        lists.write("add_custom_target(sources DEPENDS ${SOFTMAX_BLOBS})\n")
    ckit(*build)
    (folder / "CMakeLists.txt").touch()
    ckit(*build)

    subprocess.run(["cmake", own_examples / "build"], capture_output=True, env=ckit.env)
    assert "multiple rules" in ckit(*build, status=1).stdout
    users_own = [own_examples / "build/my_blob_list.txt", own_examples / "build/notes/blob_list.txt"]
    for file in users_own:
        file.parent.mkdir(exist_ok=True)
        file.touch()
    ckit("-C", own_examples, "configure")
    ckit(*build)
    assert all(file.exists() for file in users_own)

    (own_examples / "build/build.ninja").write_text("damaged")
    assert "ckit configure" in ckit(*build, status=3).stderr


def test_a_step_with_a_long_description_is_shown_short(ckit, tree):
    with open(tree / "CMakeLists.txt", "a") as lists:
        lists.write(f"add_custom_target(wordy true COMMENT {'x' * 1000})\n")
    screen, terminal = os.openpty()  # elsewhere only the steps of a slow build are shown
    termios.tcsetwinsize(terminal, (24, 2000))
    assert ckit.start("build", "wordy", stderr=terminal).wait() == 0
    assert 100 < os.read(screen, 10000).count(b"x") < 300
    os.close(screen)
    os.close(terminal)


def test_analysis_leaves_the_tree_alone(ckit, tree):
    ckit("build", "tile_example_transpose_plain")
    times = {path: path.stat().st_mtime_ns for path in (tree / "build").rglob("*.o")}
    analysis = ckit.json("build", "--analyze", "tile_example_transpose_plain")["analysis"]
    (source,) = analysis["sources"]
    assert source["source"].endswith("transpose_plain.cpp")
    assert 0 < source["device_seconds"] < source["seconds"]
    assert 0 < source["frontend_seconds"] < source["seconds"]
    assert source["peak_memory_bytes"] > 10_000_000
    assert any("std::" in template["name"] for template in analysis["templates"])
    assert times == {path: path.stat().st_mtime_ns for path in (tree / "build").rglob("*.o")}


def test_a_killed_compiler_is_retried_with_fewer_jobs(ckit, tree, tmp_path):
    once = f'[ -e {tmp_path}/was-killed ] || {{ touch {tmp_path}/was-killed; sh -c "kill -KILL \\$\\$"; exit; }}'
    on_path(ckit, tmp_path, "launcher", f'{once}\nexec "$@"')
    words = ["--build-dir", tmp_path / "tree", f"-DCMAKE_CXX_COMPILER_LAUNCHER={tmp_path}/launcher"]
    result = ckit.json("build", "tile_example_transpose_xor", "-j", 2, *words)
    assert any("1 job" in notice for notice in result["notices"])


def test_an_interrupted_build_resumes_and_a_second_command_waits(ckit, tree, tmp_path):
    started = tmp_path / "started"
    real = shutil.which("ninja")
    slow = on_path(ckit, tmp_path, "ninja", f'case "$*" in *_free) touch {started}; sleep 600;; esac; exec {real} "$@"')
    first = ckit.start("build", "tile_example_transpose_conflict_free", env=slow)
    wait_for(started.exists, "the build to start")
    second = ckit.start("test", "tile_example_transpose_conflict_free", "--json")
    assert "waiting for another ckit command" in second.stderr.readline()
    os.kill(first.pid, signal.SIGINT)
    assert first.wait() == 130
    assert json.loads(second.communicate()[0])["verdict"] == "pass"


def test_full_builds_every_instance(ckit, tree):
    result = ckit.json("test", "softmax fp32 n=4000", "--full")
    assert (result["verdict"], result["partial"]) == ("pass", False)
    assert result["program"] == str(tree / "build" / "bin" / TARGET)
