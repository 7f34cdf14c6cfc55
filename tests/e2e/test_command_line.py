"""What holds for every command: its output, its help and the common flags."""

import resource
import subprocess


def test_a_failed_write_to_standard_output_is_a_failure(ckit):
    for words in (["--version"], ["reference"], ["--json", "--version"]):
        with open("/dev/full", "w") as full:
            process = ckit.start(*words, stdout=full)
        assert "cannot write to standard output: No space left" in process.communicate()[1]
        assert process.returncode == 3


def test_a_file_size_limit_leaves_no_temporary_file(ckit, tmp_path):
    process = ckit.start(
        "reference",
        env={"CKIT_RESULT_FILE": str(tmp_path / "result.json")},
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert "File too large" in process.communicate()[1]
    assert process.returncode == 3
    assert list(tmp_path.iterdir()) == []


def test_long_output_is_not_cut_inside_a_character(ckit):
    for start in ("", "x", "xx"):
        assert "\ufffd" not in ckit.json("run", "/bin/echo", "--", start + "€" * 9000)["output"]


def test_help_lists_every_command_once_and_the_daily_ones_first(ckit):
    listed = [line[2:25].strip() for line in ckit("--help").stdout.splitlines() if line.startswith("  ")]
    commands = [line[3:] for line in ckit("reference").stdout.splitlines() if line.startswith("## ")]
    assert listed[:3] == ["test", "run", "check"]
    assert sorted(listed) == sorted(commands)


def test_an_option_before_the_command_is_not_taken_for_one(ckit):
    assert "no command 'tset'" in ckit("-C", ".", "tset", status=2).stderr
    assert "put it after `test`" in ckit("-C", ".", "--build-dir", "b", "test", "x", status=2).stderr


def test_a_flag_that_a_command_cannot_honour_gets_a_notice(ckit):
    words = ["triage", "absent.log", "--on", "docker"]
    assert "--on has no effect on `ckit triage`" in ckit(*words, status=2).stderr
    assert "--sim has no effect" in ckit.json("case", "list", "--sim")["notices"][0]
    assert "no effect" not in ckit("run", "/bin/true", "--sim", "--gpu", "gfx942", "--timeout", "9").stderr
