"""Ports, pinned workflows and MCP tools, with a host that is reached through Debian's real sshd."""

import pytest
from servers.sshd import Sshd
from test_mcp import drive
from test_port import ck, commit, mono  # noqa: F401 (fixtures)


@pytest.fixture(scope="module")
def sshd(tmp_path_factory):
    server = Sshd(tmp_path_factory.mktemp("sshd"))
    yield server
    server.stop()


@pytest.fixture(autouse=True)
def node(ckit, sshd):
    ckit("remote", "add", "node", *sshd.options(), "--setup", f"PATH={ckit.program.parent}:$PATH")


def test_a_port_from_a_source_on_another_host(ckit, git, ck, mono):
    commit(git, ck, "[CK] Bytes", {"blob.bin": bytes(range(256)), "dos.txt": b"one\r\n"})
    plan = ckit.json("port", "gather", "--on", "node", "--source", ck, "--range", "base..HEAD", "--to", mono)
    assert plan["source"]["host"] == "node"
    assert ckit.json("port", "apply", plan["plan"], "--yes")["identical"]


def test_a_bisection_on_another_host(ckit, git, ck):
    commits = []
    for number, verdict in enumerate("yynn"):
        (ck / "kernel").write_text(f'#!/bin/sh\n[ -n "$SSH_CONNECTION" ] && echo {number} valid:{verdict}\n')
        (ck / "kernel").chmod(0o755)
        commits.append(commit(git, ck, f"Step {number}", {}))
    assert ckit.json("-C", ck, "bisect", "./kernel", "--good", commits[0], "--on", "node")["commit"] == commits[2]


def test_remote_dev_syncs_and_runs(ckit, ck):
    call = {"name": "run", "arguments": {"directory": str(ck), "on": "node", "command": ["head", "-1", "a.hpp"]}}
    (result,) = drive(ckit, "sdk", [call], "remote-dev")["results"]
    assert not result["isError"]
    assert "line 0" in result["content"][0]["text"]
