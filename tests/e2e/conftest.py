"""Fixtures for the end-to-end tests, which drive the built program as a user would."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CKIT_BUILD", ROOT / "build"))
# The file that defines HIP's calls. In a self-contained build, libamdhip64 only loads it.
HIP_LIBRARY = next((BUILD / "lib/ckit").glob("libckit-simulator.so"), BUILD / "lib/ckit/libamdhip64.so.7")
FIXTURES = ROOT / "tests" / "fixtures"
GIT_IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "test"), ("EMAIL", "test@example.invalid"))
}


class Ckit:
    """Runs the program with a home of its own. `env` may be changed by a test."""

    def __init__(self, home, cache):
        self.program = BUILD / "bin" / "ckit"
        self.home = home
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("CK_", "GPU_", "XDG_", "GIT_"))}
        self.env = {
            **inherited,
            **GIT_IDENTITY,
            "PATH": "/usr/local/sbin:/usr/sbin:/usr/bin:/bin:" + os.environ["PATH"],
            "HOME": str(home),
            "XDG_CACHE_HOME": str(cache),
        }

    def start(self, *words, cwd=None, env=None, **options):
        return subprocess.Popen(
            [self.program, *map(str, words)],
            cwd=cwd or self.home,
            env={**self.env, **(env or {})},
            text=True,
            errors="replace",
            **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )

    def __call__(self, *words, status=0, cwd=None, env=None, input=""):
        """Returns a CompletedProcess, after asserting its exit status (None accepts any)."""
        process = self.start(*words, cwd=cwd, env=env)
        out, err = process.communicate(input, timeout=900)
        assert status is None or process.returncode == status, f"status {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def json(self, *words, **options):
        return json.loads(self("--json", *words, **options).stdout)


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """One cache for the whole run, so that the toolchain is prepared once and a kernel is compiled once.

    CKIT_TEST_CACHE names one that lasts from run to run.
    """
    return Path(os.environ.get("CKIT_TEST_CACHE") or tmp_path_factory.mktemp("cache"))


@pytest.fixture
def ckit(tmp_path_factory, cache):
    return Ckit(tmp_path_factory.mktemp("home"), cache)


@pytest.fixture(scope="session")
def fixtures():
    return FIXTURES


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def git():
    """git(folder, *words) returns the output of a git command that must succeed."""

    def run(folder, *words):
        env = {**os.environ, **GIT_IDENTITY, "GIT_CONFIG_GLOBAL": os.devnull}
        return subprocess.check_output(["git", "-C", folder, *map(str, words)], env=env, text=True).strip()

    return run


@pytest.fixture(scope="session")
def copy_examples(git):
    """copy_examples(folder) makes a git repository of examples/ there."""

    def copy(folder):
        shutil.copytree(ROOT / "examples", folder, ignore=shutil.ignore_patterns("build", "build-*"))
        git(folder, "init", "-q", "-b", "main")
        git(folder, "add", ".")
        git(folder, "commit", "-q", "-m", "Start")
        return folder

    return copy


@pytest.fixture(scope="session")
def examples(tmp_path_factory, copy_examples):
    """A copy of examples/ that tests share, build in and do not edit."""
    return copy_examples(tmp_path_factory.mktemp("shared") / "examples")


@pytest.fixture
def own_examples(tmp_path, copy_examples):
    """A copy of examples/ that the test may edit."""
    return copy_examples(tmp_path / "examples")
