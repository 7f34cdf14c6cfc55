"""`ckit triage` and the user's own cases."""

import gzip

KILLED = "[3/9] Building CXX object a.o\nclang: error: unable to execute command: Killed\n"
OWN_CASE = ["--category", "disk-full", "--symptom", "cannot write", "--cause", "it is full", "--fix", "make room"]


def test_a_file_a_pipe_and_text_give_the_same(ckit):
    (ckit.home / "build.log").write_text(KILLED)
    result = ckit.json("triage", "build.log")
    first = result["diagnoses"][0]
    assert (first["category"], first["line"]) == ("compiler-oom", 2)
    assert first["evidence"] == "clang: error: unable to execute command: Killed"
    assert "fewer jobs" in first["advice"]
    assert ckit.json("triage", "-", input=KILLED) == result
    assert ckit.json("triage", "--text", KILLED) == result


def test_bad_input_names_the_next_step(ckit):
    (ckit.home / "build.log.gz").write_bytes(gzip.compress(KILLED.encode()))
    assert "zcat" in ckit("triage", "build.log.gz", status=2).stderr
    assert "absent.log: No such file" in ckit("triage", "absent.log", status=2).stderr
    assert "needs one log" in ckit("triage", status=2).stderr
    assert "jit-lock" in ckit("case", "list", "--category", "locks", status=2).stderr


def test_a_saved_case_is_used_next_time(ckit):
    log = ckit.home / "run.log"
    log.write_text("OSError: [Errno 28] No space left on device\n")
    assert ckit.json("triage", log)["diagnoses"][0]["category"] == "unknown"

    ckit("case", "add", "disk", *OWN_CASE, "--evidence", "[Errno 27]", "--log", log, status=1)
    ckit("case", "add", "disk", *OWN_CASE, "--evidence", "[Errno 28]", "--log", log)
    assert ckit.json("triage", log)["diagnoses"][0]["advice"] == "make room"
    assert [case["name"] for case in ckit.json("case", "list", "--category", "disk-full")["cases"]] == ["disk"]


def test_a_failed_compile_is_folded(ckit):
    source = ckit.home / "tile.hip"
    header = ckit.home / "include" / "ck_tile" / "block.hpp"
    header.parent.mkdir(parents=True)
    header.write_text(
        "template <int Rows, int Step>\nstruct Block {\n    static_assert(Rows % Step == 0);\n};\n"
        "template <int Rows>\nstruct Kernel : Block<Rows, 64> {};\n"
    )
    source.write_text('#include "include/ck_tile/block.hpp"\nKernel<96> kernel;\nint main() {}\n')
    log = ckit.json("run", source, status=1)["log"]

    result = ckit.json("triage", log)
    assert result["diagnoses"][0]["category"] == "template-error"
    [error] = result["errors"]
    assert error["assertion"] == "96 % 64 == 0"
    assert error["user_location"].endswith("tile.hip:2")
    assert error["parameters"] == [{"name": "Rows", "value": "96"}, {"name": "Step", "value": "64"}]
