"""After an edit, only the kernels that a run launches get code."""

import re
import shutil
import subprocess

import pytest
from conftest import FIXTURES
from helpers import edit

TARGET = "example_scale"


@pytest.fixture
def tree(ckit, tmp_path):
    """A tree that has run one kernel, and whose header was then edited."""
    ckit.home = shutil.copytree(FIXTURES / "quick", tmp_path / "my ck")
    first = ckit.json("test", TARGET, "--", "1")
    assert (first["output"], first["program"]) == ("2 ", str(ckit.home / "build/bin" / TARGET))
    edit(ckit.home / "include/pipeline.hpp", "value * 2", "value * 3")
    return ckit.home


def code_of(ckit, program, kernel):
    """Without the distance to a variable, which follows s_getpc."""
    code = [line["text"] for line in ckit.json("explore", "isa", program, "--all", "--kernel", kernel)["lines"]]
    assert "s_endpgm" in code
    return [text for before, text in zip(["", *code], code) if not before.startswith("s_getpc")]


def test_the_launched_kernel_has_the_code_of_a_plain_build_and_the_tree_is_left_to_ninja(ckit, tree):
    own = tree / "build/bin" / TARGET
    before = own.read_bytes()
    quick = ckit.json("test", TARGET, "--", "1")
    assert (quick["verdict"], quick["output"], quick["sources_compiled"]) == ("pass", "3 ", 1)
    assert any("quick program" in notice for notice in quick["notices"])
    assert own.read_bytes() == before
    assert ckit.json("test", TARGET, "--no-build", "--", "1")["output"] == "3 "
    assert ckit.json("check", TARGET, "--", "1")["sources_compiled"] == 0
    assert "built without" in ckit.json("run", quick["program"], "--", "4", status=1)["reason"]

    subprocess.run(["ninja", "-C", tree / "build"], check=True, env=ckit.env)
    assert code_of(ckit, quick["program"], "scale<1>") == code_of(ckit, own, "scale<1>")
    assert ckit.json("test", TARGET, "--no-build", "--", "4")["output"] == "81 "


def test_other_kernels_are_added_as_runs_launch_them(ckit, tree):
    assert ckit.json("test", TARGET, "--", "2")["output"] == "9 "
    many = ckit.json("test", TARGET, "--", "0", "1", "2", "3", "4", "5")
    assert (many["verdict"], many["output"], many["sources_compiled"]) == ("pass", "1 3 9 27 81 243 ", 0)

    edit(tree / "include/device_only.hpp", "offset = 0", "offset = 1")
    assert ckit.json("test", TARGET, "--", "2")["output"] == "13 "


def test_kernels_that_were_not_launched_are_skipped_on_the_gpu_and_still_checked_on_the_host(ckit, tree):
    source = tree / "scale.cpp"
    edit(source, "    __shared__", "#ifdef __HIP_DEVICE_COMPILE__\n    static_assert(Times != 4, \"no four\");\n#endif\n    __shared__")
    assert ckit.json("test", TARGET, "--", "1")["output"] == "3 "
    assert "no four" in ckit.json("test", TARGET, "--", "4", status=1)["output"]

    edit(source, "#ifdef __HIP_DEVICE_COMPILE__", "#if 1")
    assert "no four" in ckit.json("test", TARGET, "--", "1", status=1)["output"]


def test_a_source_of_cmakes_hip_language_is_split_too(ckit, tree):
    edit(tree / "CMakeLists.txt", "add_executable(", "enable_language(HIP)\nset_source_files_properties(scale.cpp PROPERTIES LANGUAGE HIP)\nadd_executable(")
    edit(tree / "CMakeLists.txt", "hip::device", "hip::host")
    ckit("test", TARGET, "--full", "--", "1")
    edit(tree / "include/pipeline.hpp", "value * 3", "value * 5")
    result = ckit.json("test", TARGET, "--", "1")
    assert (result["output"], result["program"].endswith(".quick")) == ("5 ", True)


def test_an_edit_may_change_the_names_of_the_kernels(ckit, tree):
    source = tree / "scale.cpp"
    source.write_text(source.read_text().replace("scale(", "grow(").replace("scale<", "grow<"))
    result = ckit.json("test", TARGET, "--", "1")
    assert (result["output"], result["program"].endswith(".quick")) == ("3 ", True)


@pytest.mark.parametrize(("flags", "status"), [("-Wall", 0), ("-Wall -Xclang -Werror", 1), ("-Werror=unused-variable", 1)])
def test_a_warning_that_is_an_error_stays_one(ckit, tree, flags, status):
    edit(tree / "CMakeLists.txt", "add_executable(", f"add_compile_options({flags})\nadd_executable(")
    ckit("test", TARGET, "--full", "--", "1")
    edit(tree / "include/pipeline.hpp", "return value;", "int unused;\nreturn value;")
    assert ("unused variable" in ckit.json("test", TARGET, "--", "1", status=status)["output"]) == (status == 1)


def test_an_error_reads_as_in_a_plain_build(ckit, tree):
    edit(tree / "include/pipeline.hpp", "return value;", "return valeu_;")
    quick = ckit.json("test", TARGET, "--", "1", status=1)
    plain = ckit.json("test", TARGET, "--full", "--", "1", status=1)
    assert not quick["built"] and "valeu_" in quick["output"]
    assert re.sub(r"log line: \d+", "", quick["output"]) == re.sub(r"log line: \d+", "", plain["output"])

    edit(tree / "include/pipeline.hpp", "#else\n", "#else\n#error only the host sees this\n")
    edit(tree / "include/pipeline.hpp", "return valeu_;", "return value;")
    assert "only the host sees this" in ckit.json("test", TARGET, "--", "1", status=1)["output"]
    edit(tree / "include/pipeline.hpp", "#error only the host sees this\n", "")

    edit(tree / "include/pipeline.hpp", "return value;", 'asm volatile("no_such_instruction");\nreturn value;')
    late = ckit.json("test", TARGET, "--", "1", status=1)
    assert not late["built"] and "invalid instruction" in late["output"]
