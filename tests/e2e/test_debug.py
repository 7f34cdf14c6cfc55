"""`ckit debug` on kernels of our own. The comments in kernels.hip name the lines that it must find."""

import json
import shutil
import subprocess
import xml.etree.ElementTree

import pytest
from conftest import FIXTURES, ROOT
from helpers import edit

KERNELS = FIXTURES / "debug" / "kernels.hip"
WINDOWS = FIXTURES / "debug" / "windows.hip"
SIZE = 64


def line(mark, source=KERNELS):
    [number] = [n for n, text in enumerate(source.read_text().splitlines(), 1) if text.endswith(f"// {mark}")]
    return number


def pattern(seed, row, column):
    at = row * SIZE + column
    return ((at * at * 31 + at * seed) % 8191 % 61 - 30) / 8


def product(row, column, terms=SIZE):
    return sum(pattern(7, row, k) * pattern(11, k, column) for k in range(terms))


@pytest.fixture
def debug(ckit):
    """debug(command, case, *options) gives the JSON of one command on one case of kernels.hip."""
    return lambda command, case, *options, status=0: ckit.json("debug", command, KERNELS, *options, "--", case, status=status)


def refusal(result):
    return result["error"]["cause"] + "; " + result["error"]["next_step"]


def steps(result):
    return [(step["line"], step["action"], step["count"]) for step in result["steps"]]


def test_why_folds_a_gemm_into_a_row_and_a_column(debug):
    result = debug("why", "gemm", "--buffer", 3, "--byte", 4 * (5 * SIZE + 40) + 2)
    assert result["steps"][0]["value"] == product(5, 40)
    assert result["steps"][0]["workgroup"] == [2, 0, 0]
    assert result["steps"][0]["thread"] == [8, 5, 0]
    assert steps(result)[0] == (line("why: store"), "store", 1)
    assert {(line("why: a"), "load"), (line("gemm"), "lds-store"), (line("why: sum"), "lds-load")} <= {
        step[:2] for step in steps(result)
    }
    assert [each["runs"] for each in result["inputs"]] == [
        [{"first": 5 * SIZE, "count": SIZE, "stride": 1}],
        [{"first": 40, "count": SIZE, "stride": SIZE}],
    ]
    assert result["summary"].startswith("row 5 of buffer 1, elements 0 to 63")
    assert "times column 40 of buffer 2" in result["summary"]


def test_why_goes_through_matrix_instructions(debug):
    result = debug("why", "matrix", "--buffer", 3, "--byte", 2 * (21 * SIZE + 7))
    assert result["type"] == "f16"
    assert (line("why: mfma"), "matrix", 4) in steps(result)
    assert [(each["type"], each["runs"]) for each in result["inputs"]] == [
        ("f16", [{"first": row * SIZE, "count": SIZE, "stride": 1}]) for row in (21, 7)
    ]


def test_why_goes_through_shuffles_and_an_earlier_launch(debug):
    result = debug("why", "sums", "--buffer", 3, "--byte", 4 * 9)
    assert result["value"] == sum(pattern(7, row, 9) for row in range(SIZE))
    assert (line("why: shuffle"), "shuffle", 6) in steps(result)
    assert "times" not in result["summary"]
    assert result["inputs"][0]["runs"] == [{"first": 9 * SIZE, "count": SIZE, "stride": 1}]
    assert [each["summary"] for each in result["earlier"]] == ["element 9 of buffer 1"]


def test_why_keeps_the_factors_of_an_integer_zero(debug):
    result = debug("why", "integers", "--buffer", 3, "--byte", 4 * (3 * SIZE + 2))
    assert [each["count"] for each in result["inputs"]] == [SIZE, SIZE]
    assert "times column 2 of buffer 2" in result["summary"]


def test_why_follows_an_address(debug):
    result = debug("why", "gemm", "--buffer", 3, "--byte", 4 * 40, "--address", "--line", f"kernels.hip:{line('gemm')}")
    assert (result["steps"][0]["line"], result["steps"][0]["action"]) == (line("gemm"), "load")
    assert result["steps"][0]["value"].startswith("buffer 2, byte ")
    assert result["inputs"] == []
    assert "the thread's index" in result["summary"]


@pytest.mark.parametrize(
    ("buffer", "byte", "status", "words"),
    [
        (4, 0, 2, "buffer 3 (288 bytes, stored to by a kernel)"),
        (3, 288, 2, "from 0 to 287"),
        (3, 260, 1, "never written by a kernel: it holds what the host put there; the nearest that a kernel writes: byte 255"),
        (1, 0, 1, "kernels write only buffer 2, buffer 3"),
    ],
)
def test_why_names_what_exists(debug, buffer, byte, status, words):
    assert words in refusal(debug("why", "sums", "--buffer", buffer, "--byte", byte, status=status))


@pytest.mark.parametrize(
    ("case", "first", "workgroup", "words"),
    [
        ("gemm", "gemm", [2, 0, 0], "the good build stores"),
        ("matrix", "why: mfma", [0, 0, 0], "operand A"),
        ("transpose", "transpose", [0, 0, 0], "this thread stores"),
        ("edge", "at: scale", [31, 0, 0], "does not store"),
    ],
)
def test_diff_names_where_the_data_part_and_the_fault(debug, case, first, workgroup, words):
    result = debug("diff", case, "--bad-define", "BAD=1", status=1)
    assert (result["first"]["line"], result["first"]["workgroup"]) == (line(first), workgroup)
    assert words in result["first"]["message"]
    assert line(case) in [each["line"] for each in [result["first"], *result["suspects"]][:3]]


@pytest.mark.parametrize(("case", "bad", "fault"), [("sums", 1, "sums"), ("gemm", 2, "loop"), ("sums", 2, "early return")])
def test_diff_names_a_wrong_shuffle_or_condition(debug, case, bad, fault):
    result = debug("diff", case, "--bad-define", f"BAD={bad}", status=1)
    assert line(fault) in [each["line"] for each in result["suspects"][:2]]


@pytest.mark.parametrize(
    ("fault", "symptom"),
    [
        (1, "off by different amounts"),
        (2, "32 bytes later, even in the wave's first access"),
        (3, "32 bytes later, though the wave's first accesses there are right"),
        (4, "128 bytes later"),
        (5, "2,048 bytes earlier"),
    ],
)
def test_diff_names_the_statement_that_made_a_wrong_window(ckit, fault, symptom):
    result = ckit.json("debug", "diff", WINDOWS, "--bad-define", f"BAD={fault}", status=1)
    assert symptom in result["symptom"]
    assert line(f"fault {fault}", WINDOWS) in [each["line"] for each in result["suspects"][:2]]


def test_why_lists_the_statements_of_an_addresss_window(ckit):
    load = f"windows.hip:{line('second load', WINDOWS)}"
    result = ckit.json("debug", "why", WINDOWS, "--buffer", 2, "--byte", 0, "--address", "--line", load)
    parts = {each["line"]: each["part"] for each in result["window"]}
    assert [parts.get(line(f"fault {fault}", WINDOWS)) for fault in (1, 2, 3, 4)] == ["view", "origin", "move", None]


def test_diff_gives_both_values(debug):
    first = debug("diff", "gemm", "--bad-define", "BAD=1", status=1)["first"]
    assert (first["good"], first["bad"]) == (pattern(11, 0, 32), pattern(11, 0, 33))


def test_another_layout_in_lds_is_no_difference(debug):
    assert debug("diff", "swizzle", "--bad-define", "BAD=1")["first"] is None


def test_diff_reports_a_seed_that_changes(debug):
    assert "seed changes from run to run" in refusal(debug("diff", "seed", "--bad-define", "BAD=1", status=1))


def test_diff_takes_the_good_build_from_a_commit(ckit, git, tmp_path):
    source = tmp_path / "kernels.hip"
    shutil.copy(KERNELS, source)
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-q", "-m", "Start")
    edit(source, "offset_of(row, step + x, n)", "offset_of(row, x, n)")
    result = ckit.json("debug", "diff", source, "--good-commit", "HEAD", "--", "gemm", cwd=tmp_path, status=1)
    first = result["first"]
    assert [each["line"] for each in result["changed_lines"]] == [line("why: a")]
    assert (first["file"], first["line"]) == (str(source), line("why: a"))


def test_errors_finds_the_programs_own_reference(debug, tmp_path):
    result = debug("errors", "gemm", "-DBAD=1", "--svg", tmp_path / "errors.svg", status=1)
    assert [result[key] for key in ("kind", "rows", "columns", "tile_rows", "tile_columns")] == ["wrong", 64, 64, 16, 16]
    assert result["by"]["columns"]["which"] == "32 to 47"
    assert result["by"]["workgroups"]["which"] == "2 to 14 in steps of 4"
    assert result["findings"] == ["the values are right, but misplaced: each has the value that belongs 1 element later"]
    assert result["map"][0][:32] == "." * 32
    assert xml.etree.ElementTree.parse(tmp_path / "errors.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("case", "kind", "finding"),
    [
        ("transpose", "wrong", "each block of 16 x 16 is transposed"),
        ("edge", "wrong", "3 of them are not stored"),
        ("matrix", "wrong", "rounding does not explain"),
        ("rounding", "rounding", ""),
        ("swizzle", "none", ""),
    ],
)
@pytest.mark.parametrize("options", [["-DBAD=1"], ["--bad-define", "BAD=1"]], ids=["own", "good"])
def test_errors_tells_what_the_wrong_values_are(debug, options, case, kind, finding):
    result = debug("errors", case, *options, status=int(kind == "wrong"))
    assert result["kind"] == kind
    assert finding in "\n".join(result["findings"])


def test_errors_leaves_out_a_buffer_that_the_host_never_reads(debug):
    result = debug("errors", "workspace", "-DBAD=1")
    assert (result["buffer"], result["kind"]) == (2, "rounding")


def test_errors_does_not_take_a_program_without_a_reference_for_right(debug):
    assert "--good" in refusal(debug("errors", "sums", "-DBAD=1", status=2))


def at(debug, case, mark, *options, status=0):
    return debug("at", case, "--line", f"kernels.hip:{line(mark)}", *options, status=status)


def test_at_prints_variables_and_memory_at_a_hit(debug):
    names = ["row", "k", "step", "sum", "a", "tiles[1][k][x]", "c[row * n + column]", "lds+64:f32:2x2:16"]
    where = ["--workgroup", "1,2,0", "--thread", "3,5,0", "--hit", 19]
    result = at(debug, "gemm", "why: sum", *where, "--print", ",".join(names))
    tile = [[pattern(7, 32 + row, 16 + column) for column in (0, 1)] for row in (1, 2)]
    values = [37, 2, 16, product(37, 19, 18), "buffer 1, byte 0", pattern(11, 18, 19), 0, tile]
    assert result["values"] == dict(zip(names, values))
    assert result["hits"] == SIZE


def test_at_prints_a_wave_and_the_variables_of_callers(debug):
    result = at(debug, "gemm", "at: callee", "--wave", 1, "--print", "offset", "--print", "y")
    assert result["values"] == {
        "offset": [(4 + lane // 16) * SIZE + lane % 16 for lane in range(64)],
        "y": [4 + lane // 16 for lane in range(64)],
    }
    assert result["callers"][0]["line"] == line("why: a")


def test_at_shows_a_variable_as_its_declaration_leaves_it(debug):
    result = at(debug, "gemm", "at: declaration", "--workgroup", "0,3", "--thread", "0,2", "--print", "row")
    assert result["values"] == {"row": 50}


def test_at_prints_all_variables_or_says_that_they_are_optimised_away(debug):
    where = ["edge", "at: scale", "--workgroup", 1, "--thread", 70]
    values = at(debug, *where)["values"]
    assert values["scaling"] == {"first": 5, "factor": 2}
    assert (values["index"], values["unused"], values["pair"]) == (198, 198 * 7, [pattern(7, 0, 198), 2])
    optimised = at(debug, *where, "--optimised", "--print", "unused,index,count")["values"]
    assert optimised["unused"] == "optimised away"
    assert all(value in (values[name], "optimised away") for name, value in optimised.items())


def test_at_prints_a_matrix_instructions_operands(debug):
    matrix = at(debug, "matrix", "why: mfma", "--hit", 1, "--print", "matrix")["values"]["matrix"]
    assert matrix["A"] == [[pattern(7, row, k) for k in range(16)] for row in range(16)]
    assert matrix["B"] == [[pattern(11, column, k) for column in range(16)] for k in range(16)]
    assert matrix["D"][2][3] == sum(matrix["A"][2][k] * matrix["B"][k][3] for k in range(16))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--line", f"kernels.hip:{line('why: store') - 1}"], f"has no code; use line {line('why: store') - 3}, {line('why: store')}"),
        (["--line", "kernel.hip:3"], "files that have: kernels.hip"),
        (["--thread", "1"], f"does not reach kernels.hip:{line('at: one thread')}; thread (0,0,0) does"),
        (["--workgroup", "64"], "the last is (63,0,0)"),
        (["--hit", "2"], "give a --hit up to 1"),
        (["--print", "summ"], "did you mean sum"),
        (["--print", "buffer9:f32"], "use one of 1, 2, 3"),
    ],
)
def test_at_names_what_exists(debug, options, words):
    where = [] if "--line" in options else ["--line", f"kernels.hip:{line('at: one thread')}"]
    assert words in refusal(debug("at", "sums", *where, *options, status=2))


def test_an_editor_steps_both_ways_through_the_official_client(ckit):
    lines = {"a": line("why: a"), "store": line("why: store")}
    command = ["node", ROOT / "tests/clients/debug.js", ckit.program, KERNELS, json.dumps(lines)]
    seen = json.loads(subprocess.check_output(command, env=ckit.env, cwd=ckit.home, timeout=900))
    assert seen["capabilities"]["supportsStepBack"]
    assert seen["first"] == {"reason": "breakpoint", "wave": 1, "frames": [["gemm", lines["a"]]]}
    assert len(seen["threads"]) == 4
    assert seen["scope"] == "Lane 19, thread (3,5,0)"
    assert (seen["locals"]["row"], seen["locals"]["step"]) == ("37", "16")
    assert seen["lanes"] == [str(lane % 16) for lane in range(64)]
    assert {"exec", "s0", "v0"} <= set(seen["registers"])

    assert [name for name, _ in seen["stepIn"]["frames"]] == ["offset_of", "gemm"]
    assert seen["stepOut"]["frames"] == seen["stepBack"]["frames"] == [["gemm", lines["a"]]]
    assert seen["next"]["frames"] == [["gemm", lines["a"] + 1]]
    assert (float(seen["tileBefore"]), float(seen["tileAfter"])) == (pattern(7, 37, 3), pattern(7, 37, 19))
    assert seen["instructions"][0] == seen["instructions"][1]

    assert seen["watch"] == {"reason": "data breakpoint", "wave": 1, "frames": [["gemm", lines["store"]]]}
    assert float(seen["sum"]) == product(37, 19)
    assert [(each["verified"], each["line"]) for each in seen["moved"]] == [(True, lines["store"])]
    assert (seen["reverse"]["frames"], seen["reverseStep"]) == ([["gemm", lines["a"]]], "0")
    assert "did you mean column" in seen["unknown"]
    assert seen["exitCode"] == 0
