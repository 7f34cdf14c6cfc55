"""Servers that the tests of hosts start for themselves, on loopback or a socket of their own, with keys of their own."""

import os
import shutil
import signal
import socket
from pathlib import Path

import pytest
from helpers import is_alive, script, wait_for

SYSTEM_PATH = "/usr/local/sbin:/usr/sbin:/usr/bin:/bin:/usr/local/bin"
AWKWARD = ["two words", "it's", 'a "quote"', "$(touch pwned)", "`id`", "line\nbreak", "-dash", "back\\n", "*", "é;#!"]


def program(name, package):
    path = shutil.which(name, path=SYSTEM_PATH)
    if path is None:
        pytest.skip(f"{name} is not installed (Debian: {package})")
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def end_marked(mark):
    """Ends the processes that a test's server started: they have its NAME=VALUE in their environment."""
    for environ in Path("/proc").glob("[0-9]*/environ"):
        try:
            if mark.encode() in environ.read_bytes().split(b"\0"):
                os.kill(int(environ.parent.name), signal.SIGKILL)
        except OSError:
            pass


class Family:
    """A command with a child, a daemon, one with a cleared environment and one that ignores SIGTERM."""

    def __init__(self, folder, seen_as=None):
        self.file = folder / "pids"
        note = f"echo $! >>{seen_as or folder}/pids"
        self.command = (
            f"sleep 300 & {note}; (setsid sleep 300 & {note}); (env -i sleep 300 & {note}); "
            f"(trap '' TERM; exec sleep 300) & {note}; echo started; wait"
        )

    def pids(self):
        wait_for(lambda: self.file.exists() and len(self.file.read_text().split()) == 4, "the processes to start")
        return self.file.read_text().split()

    def survivors(self):
        return [pid for pid in self.pids() if is_alive(pid)]


def pretend_rocminfo(folder, target, only_if="true"):
    script(folder / "rocminfo", f"! {only_if} || printf 'Agent 1\\n  Name: {target}\\n  Compute Unit: 304\\n'")


def probe_project(fixtures, git, folder, branch="main"):
    """A repository with the programs test_echo, test_fail and test_sleep."""
    shutil.copytree(fixtures / "hosts/project", folder)
    for words in (["init", "-q", "-b", branch], ["add", "."], ["commit", "-qm", "Start"]):
        git(folder, *words)
    return folder
