"""The plugin in the real Claude Code client, against a scripted model, in a network namespace with only loopback."""

import json
import os
import subprocess
import sys

import pytest
from conftest import ROOT

PLUGIN = ROOT / "plugin"
SKILLS = sorted(path.name for path in (PLUGIN / "skills").iterdir())


@pytest.fixture
def claude(ckit, examples):
    client = next((ROOT / "tests/clients/node_modules/@anthropic-ai").glob("claude-code-linux-*/claude"))
    isolate = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    if subprocess.run([*isolate, "true"], capture_output=True).returncode != 0:
        pytest.skip("this machine does not allow a network namespace")
    env = {
        "PATH": f"{ckit.program.parent}:/usr/sbin:/usr/bin:/bin",
        "HOME": str(ckit.home),
        "CLAUDE_CONFIG_DIR": str(ckit.home / ".claude"),
        "XDG_CACHE_HOME": ckit.env["XDG_CACHE_HOME"],
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    ckit.env["CLAUDE_CONFIG_DIR"] = env["CLAUDE_CONFIG_DIR"]
    requests = ckit.home / "requests"

    def run(*words, calls=()):
        """Returns what the client printed, and the last request that it made."""
        requests.write_text("\n")
        model = [sys.executable, ROOT / "tests/e2e/servers/model.py", json.dumps(calls), requests]
        command = [*isolate, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *model, client, *words]
        done = subprocess.run(command, env=env, cwd=examples, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout, max(requests.read_text().splitlines(), key=len)

    return run


def session(claude, calls):
    tools = ",".join({name for name, _ in calls} | {"Skill"})
    out, request = claude("-p", "Go.", "--output-format", "stream-json", "--verbose", "--allowedTools", tools, calls=calls)
    events = [json.loads(line) for line in out.splitlines()]
    return next(event for event in events if event.get("subtype") == "init"), request


def test_installed_from_the_marketplace_everything_is_wired(claude):
    claude("plugin", "validate", "--strict", PLUGIN)
    claude("plugin", "validate", "--strict", ROOT)
    claude("plugin", "marketplace", "add", ROOT)
    claude("plugin", "install", "ckit@ckit")

    calls = [("Skill", {"skill": f"ckit:{skill}"}) for skill in SKILLS]
    calls += [(f"mcp__plugin_ckit_ckit__{tool}", {"request": "tile gemm m=128 n=128 k=64"}) for tool in ("build", "test", "check")]
    start, request = session(claude, calls)

    assert [server["status"] for server in start["mcp_servers"]] == ["connected"] * 4
    assert "Kernels run here on the simulator" in request
    for skill in SKILLS:
        title = next(line for line in (PLUGIN / "skills" / skill / "SKILL.md").read_text().splitlines() if line.startswith("# "))
        assert title in request
    blocks = [block for message in json.loads(request)["messages"] for block in message["content"] if isinstance(block, dict)]
    built, tested, checked = [json.dumps(block["content"]).replace("\\", "") for block in blocks if block["type"] == "tool_result"][-3:]
    assert '"ok":true' in built
    assert '"verdict":"pass"' in tested
    assert '"findings":[]' in checked


def test_setup_makes_the_client_load_the_plugin(ckit, claude):
    ckit("setup")
    start, request = session(claude, [])
    assert "ckit:ck-debug" in start["skills"]
    assert [server["status"] for server in start["mcp_servers"]] == ["connected"] * 4
    assert "Kernels run here" in request


def hook(plugin, folder, ckit, path):
    env = {"PATH": path, "HOME": str(ckit.home)}
    return subprocess.check_output([plugin / "scripts/session-start.sh"], cwd=folder, env=env, text=True)


def test_the_hook_is_short_silent_elsewhere_and_tells_of_a_missing_program(ckit, examples, tmp_path):
    with_ckit = f"{ckit.program.parent}:/usr/bin:/bin"
    assert len(json.loads(hook(PLUGIN, examples, ckit, with_ckit))["hookSpecificOutput"]["additionalContext"]) < 3000
    assert hook(PLUGIN, tmp_path, ckit, with_ckit) == ""

    subprocess.run(["cp", "-r", PLUGIN, tmp_path], check=True)
    assert "./dev install" in hook(tmp_path / "plugin", examples, ckit, "/usr/bin:/bin")
    assert hook(tmp_path / "plugin", ckit.home, ckit, "/usr/bin:/bin") == ""
