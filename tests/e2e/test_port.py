"""Ports between real git repositories."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

PREFIX = "projects/composablekernel"
LINES = "".join(f"line {n}\n" for n in range(30))
AWKWARD_MESSAGE = "[CK_TILE] Fix  it\n\nFrom: nobody\n---\ndiff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n\n# kept  \n"


def commit(git, folder, message, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    git(folder, "add", "-A")
    author = ["--author", "Zoë Author <zoe@example.invalid>", "--date", "2024-03-04T05:06:07+0530"]
    git(folder, "commit", "-q", "--allow-empty", "--cleanup=verbatim", "-m", message, *author)
    return git(folder, "rev-parse", "HEAD")


@pytest.fixture
def ck(git, tmp_path):
    git(tmp_path, "init", "-q", "-b", "develop", "ck")
    commit(git, tmp_path / "ck", "Start", {"a.hpp": LINES, "b.hpp": LINES.upper(), "dos.txt": b"one\r\ntwo\r\n"})
    git(tmp_path / "ck", "tag", "base")
    return tmp_path / "ck"


@pytest.fixture
def mono(git, tmp_path, ck):
    git(tmp_path, "init", "-q", "-b", "develop", "mono")
    shutil.copytree(ck, tmp_path / "mono" / PREFIX, ignore=shutil.ignore_patterns(".git"))
    commit(git, tmp_path / "mono", "Import", {"projects/other/x": "x\n"})
    return tmp_path / "mono"


def gather(ckit, ck, mono, *words, **options):
    return ckit.json("port", "gather", "-C", ck, "--to", mono, *(words or ["--range", "base..HEAD"]), **options)


def port(ckit, ck, mono, *words):
    return ckit.json("port", "apply", gather(ckit, ck, mono, *words)["plan"], "--yes")


def history(folder, revisions):
    return subprocess.check_output(["git", "-C", folder, "log", "--format=%an <%ae> %aI%n%B%x00", revisions])


def test_everything_is_kept_and_nothing_of_the_users_is_touched(ckit, git, ck, mono):
    commit(git, ck, AWKWARD_MESSAGE, {"dos.txt": b"one\r\nthree\r\n", "blob.bin": bytes(range(256)), '-é "x"\n y': "odd"})
    git(ck, "mv", "b.hpp", "moved.hpp")
    (ck / "a.hpp").chmod(0o755)
    (ck / "link").symlink_to("a.hpp")
    commit(git, ck, "Rename, mode and link", {})
    commit(git, ck, "Nothing", {})
    (ck / "dos.txt").unlink()
    (ck / "dos.txt").symlink_to("link")
    commit(git, ck, "Change a type", {})
    (mono / PREFIX / "a.hpp").write_text("uncommitted\n")
    (mono / ".git/hooks/applypatch-msg").write_text("#!/bin/sh\nexit 1\n")
    (mono / ".git/hooks/applypatch-msg").chmod(0o755)
    before = [(mono / ".git" / name).read_bytes() for name in ("index", "HEAD", "config")]

    plan = gather(ckit, ck, mono)
    assert git(mono, "branch", "--format=%(refname:short)") == "develop"
    assert "--yes" in ckit("port", "apply", plan["plan"], status=2).stderr
    result = ckit.json("port", "apply", plan["plan"], "--yes")

    assert result["identical"]
    assert git(mono, "rev-parse", f"{result['branch']}:{PREFIX}") == git(ck, "rev-parse", "HEAD^{tree}")
    assert history(mono, f"develop..{result['branch']}") == history(ck, "base..HEAD")
    assert before == [(mono / ".git" / name).read_bytes() for name in ("index", "HEAD", "config")]
    assert (mono / PREFIX / "a.hpp").read_text() == "uncommitted\n"
    assert len(git(mono, "worktree", "list").splitlines()) == 1


def test_what_is_already_there_is_left_out_and_the_rest_is_merged(ckit, git, ck, mono):
    first = LINES.replace("line 1\n", "first\n")
    commit(git, ck, "First", {"a.hpp": first})
    commit(git, ck, "Second", {"a.hpp": first.replace("line 15\n", "second\n")})
    commit(git, mono, "First (#12)", {f"{PREFIX}/a.hpp": first})
    commit(git, mono, "Theirs", {f"{PREFIX}/a.hpp": first.replace("line 17\n", "theirs\n")})
    plan = gather(ckit, ck, mono)
    assert [(each["subject"], each["conflicts"]) for each in plan["commits"]] == [("Second", [])]
    assert "already there" in plan["left_out"][0]["note"]
    merged = git(mono, "show", f"{ckit.json('port', 'apply', plan['plan'], '--yes')['branch']}:{PREFIX}/a.hpp")
    assert "second" in merged and "theirs" in merged


def test_a_conflict_is_predicted_and_can_be_resolved_or_given_up(ckit, git, ck, mono):
    commit(git, ck, "Ours", {"a.hpp": LINES.replace("line 5\n", "ours\n")})
    commit(git, ck, "Later", {"new.hpp": "new\n"})
    commit(git, mono, "Theirs", {f"{PREFIX}/a.hpp": LINES.replace("line 5\n", "theirs\n")})
    plan = gather(ckit, ck, mono)
    assert plan["commits"][0]["conflicts"] == ["a.hpp"]

    assert ckit.json("port", "apply", plan["plan"], "--yes", status=1)["conflicts"] == [f"{PREFIX}/a.hpp"]
    ckit("port", "apply", "--abort")
    assert len(git(mono, "worktree", "list").splitlines()) == 1

    worktree = Path(ckit.json("port", "apply", plan["plan"], "--yes", status=1)["worktree"])
    assert ckit.json("port", "apply", "--continue", status=1)["state"] == "conflict"
    (worktree / PREFIX / "a.hpp").write_text("resolved\n")
    git(worktree, "add", f"{PREFIX}/a.hpp")
    branch = ckit.json("port", "apply", plan["plan"], "--continue")["branch"]
    assert git(mono, "show", f"{branch}:{PREFIX}/a.hpp") == "resolved"
    assert history(mono, f"develop..{branch}") == history(ck, "base..HEAD")


@pytest.mark.parametrize("side", ["ck", "mono"])
def test_a_plan_is_refused_once_a_side_has_moved(ckit, git, ck, mono, side):
    commit(git, ck, "One", {"c": "c"})
    plan = gather(ckit, ck, mono)["plan"]
    commit(git, {"ck": ck, "mono": mono}[side], "Moved", {"d": "d"})
    assert "has moved" in ckit("port", "apply", plan, "--yes", status=1).stderr


@pytest.mark.parametrize("has_own_change, subjects", [(False, ["Main", "Side"]), (True, ["Main", "Merge"])])
def test_a_merge_gives_way_to_its_commits_unless_it_has_changes_of_its_own(ckit, git, ck, mono, has_own_change, subjects):
    git(ck, "checkout", "-q", "-b", "side")
    commit(git, ck, "Side", {"a.hpp": LINES.replace("line 2\n", "side\n")})
    git(ck, "checkout", "-q", "develop")
    commit(git, ck, "Main", {"a.hpp": LINES.replace("line 20\n", "main\n")})
    git(ck, "merge", "-q", "--no-commit", "side")
    commit(git, ck, "Merge", {"extra": "e"} if has_own_change else {})
    result = port(ckit, ck, mono)
    assert result["identical"]
    assert git(mono, "log", "--reverse", "--format=%s", f"develop..{result['branch']}").splitlines() == subjects


def test_aiters_submodule_goes_from_a_shallow_clone_to_a_sparse_one(ckit, git, ck, mono, tmp_path):
    commit(git, ck, "Upstream", {})
    git(tmp_path, "init", "-q", "aiter")
    submodule = tmp_path / "aiter/3rdparty/composable_kernel"
    git(tmp_path, "clone", "-q", "--depth", "1", f"file://{ck}", submodule)
    commit(git, submodule, "Mine", {"mine.hpp": "m\n"})
    git(tmp_path, "clone", "-q", "--depth", "1", "--sparse", f"file://{mono}", "sparse")
    result = port(ckit, tmp_path / "aiter", tmp_path / "sparse", "--branch", "mine")
    assert (result["branch"], result["ported"], result["identical"]) == ("mine", 1, True)


@pytest.mark.parametrize("step", ["worktree add", "reset", " am ", "fast-import"])
def test_a_kill_at_any_step_loses_nothing(ckit, git, ck, mono, tmp_path, step):
    for number in range(3):
        commit(git, ck, f"Commit {number}", {"a.hpp": f"{number}\n"})
    plan = gather(ckit, ck, mono)["plan"]
    killer = tmp_path / "bin/git"
    killer.parent.mkdir()
    killer.write_text(f'#!/bin/sh\n{shutil.which("git")} "$@" || exit\ncase "$*" in *"{step}"*) kill -KILL "$(cat {tmp_path}/pid)";; esac\n')
    killer.chmod(0o755)
    env = {**ckit.env, "PATH": f"{killer.parent}:{ckit.env['PATH']}"}
    killed = subprocess.run(["sh", "-c", f'echo $$ > {tmp_path}/pid; exec "$@"', "sh", ckit.program, "port", "apply", plan, "--yes"], env=env)
    assert killed.returncode == -9
    result = ckit.json("port", "apply", plan, "--continue")
    assert (result["ported"], result["identical"]) == (3, True)


def test_a_plan_of_a_later_version_or_no_plan_is_refused(ckit, tmp_path):
    (tmp_path / "plan").write_text(json.dumps({"version": 2}))
    assert "later ckit" in ckit("port", "apply", tmp_path / "plan", "--yes", status=2).stderr
    (tmp_path / "plan").write_text("[1")
    assert "not a port plan" in ckit("port", "apply", tmp_path / "plan", "--yes", status=2).stderr
