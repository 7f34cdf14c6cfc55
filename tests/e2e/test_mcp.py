"""The MCP servers, through the official clients and through raw messages."""

import json
import signal
import subprocess

import pytest
from conftest import ROOT
from helpers import is_alive, wait_for


def drive(ckit, kind, calls, *server):
    command = ["node", ROOT / "tests/clients/drive.js", kind, json.dumps(calls), ckit.program, "mcp", *server]
    return json.loads(subprocess.check_output(command, env=ckit.env, cwd=ckit.home))


class Wire:
    def __init__(self, ckit):
        self.process = ckit.start("mcp")

    def send(self, message):
        self.process.stdin.write((message if isinstance(message, str) else json.dumps(message)) + "\n")
        self.process.stdin.flush()

    def request(self, id, method, **params):
        self.send({"jsonrpc": "2.0", "id": id, "method": method, "params": params})

    def receive(self):
        return json.loads(self.process.stdout.readline())


@pytest.fixture
def wire(ckit):
    wire = Wire(ckit)
    yield wire
    wire.process.terminate()
    wire.process.wait()


def start_hang(ckit, wire):
    """Calls `run` on a program that never ends, and returns its process id."""
    pid_file = ckit.home / "pid"
    script = f"echo $$ > {pid_file}.new; mv {pid_file}.new {pid_file}; exec sleep 600"
    wire.request("hang", "tools/call", name="run", arguments={"request": "/bin/sh", "args": ["-c", script]})
    wait_for(pid_file.exists, "the program to start")
    return int(pid_file.read_text())


@pytest.mark.parametrize("kind", ["sdk", "client", "stateless"])
def test_an_official_client_builds_and_tests(ckit, examples, kind):
    calls = [
        {"name": "test", "arguments": {"directory": str(examples), "request": "tile gemm m=128 n=128 k=64"}},
        {"name": "test", "arguments": {"directory": str(examples), "request": "tile transpose example"}},
        {"name": "doctor", "arguments": {"colour": True}},
    ]
    answer = drive(ckit, kind, calls)
    passed, ambiguous, misused = answer["results"]
    assert passed["structuredContent"]["verdict"] == "pass"
    assert "PASS" in passed["content"][0]["text"]
    assert passed["progress"]
    assert ambiguous["isError"] and "tile_example_transpose_xor" in ambiguous["content"][0]["text"]
    assert misused["isError"] and "colour" in misused["content"][0]["text"]

    tools = {tool["name"]: tool for tool in answer["tools"]}
    assert tools["doctor"]["annotations"]["readOnlyHint"]
    assert "verdict" in tools["test"]["outputSchema"]["properties"]


@pytest.mark.parametrize(
    "server, has, lacks",
    [
        ("remote-dev", "run sync read_remote write_remote download upload sessions add_session remove_session list_containers", "build"),
        ("rocm-profiler", "profile profile_counters", "run"),
        ("remote-executor", "run job_list job_follow job_cancel", "sync"),
    ],
)
def test_a_subset_has_its_tools(ckit, server, has, lacks):
    names = {tool["name"] for tool in drive(ckit, "sdk", [], server)["tools"]}
    assert set(has.split()) <= names
    assert lacks not in names


def test_a_job_outlives_the_clients_timeout(ckit):
    drive(ckit, "sdk", [{"name": "run", "arguments": {"request": "/bin/sleep", "args": ["600"]}, "timeout": 1500}])
    (job,) = ckit.json("job", "list")["jobs"]
    assert job["state"] == "running"
    ckit("job", "cancel", job["job"])


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_a_known_revision_is_agreed_to(wire, revision):
    wire.request(1, "initialize", protocolVersion=revision)
    assert wire.receive()["result"]["protocolVersion"] == revision


def test_bad_messages_get_errors_and_the_server_goes_on(wire):
    for message, code in [
        ("{not json", -32700),
        ("7", -32600),
        ("[" * 100_000, -32600),
        ('"' + "x" * 40_000_000 + '"', -32600),
        ({"jsonrpc": "2.0", "id": 1, "method": "nothing"}, -32601),
        ({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "nothing"}}, -32602),
        ({"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": {"name": "run", "arguments": 1}}, -32602),
    ]:
        wire.send(message)
        assert wire.receive()["error"]["code"] == code
    wire.send([{"jsonrpc": "2.0", "id": "a", "method": "ping"}])
    assert wire.receive() == [{"jsonrpc": "2.0", "id": "a", "result": {}}]


def test_a_long_result_is_cut_and_its_log_is_paged(wire):
    wire.request(1, "tools/call", name="run", arguments={"request": "/usr/bin/seq", "args": ["20000"]})
    line = wire.process.stdout.readline()
    assert len(line) < 20_000
    result = json.loads(line)["result"]["structuredContent"]
    assert next(iter(result)) == "verdict"

    text, offset = "", 0
    while offset is not None:
        wire.request(2, "tools/call", name="read_log", arguments={"path": result["log"], "offset": offset})
        page = wire.receive()["result"]["structuredContent"]
        text, offset = text + page["text"], page["next_offset"]
    assert text.split() == [str(n) for n in range(1, 20001)]


@pytest.mark.parametrize("ending", ["cancel", "end of input", "interrupt"])
def test_calls_run_side_by_side_and_are_cleaned_up(ckit, wire, ending):
    pid = start_hang(ckit, wire)
    wire.request("quick", "tools/call", name="sessions")
    assert wire.receive()["id"] == "quick"
    if ending == "cancel":
        wire.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "hang"}})
    elif ending == "end of input":
        wire.process.stdin.close()
    else:
        wire.process.send_signal(signal.SIGINT)
    wait_for(lambda: not is_alive(pid), "the program to end")
