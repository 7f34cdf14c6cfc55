#!/usr/bin/env python3
"""From a server's start to its answer to tools/list: `ckit mcp` beside an empty server on the Node SDK."""

import json
import statistics
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RUNS = 15
EMPTY_SERVER = """
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
const server = new Server({ name: "empty", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [] }));
await server.connect(new StdioServerTransport());
"""
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=ROOT / "tests/clients") as server:
        assert server.stdin and server.stdout
        for method, parameters in (("initialize", HELLO), ("tools/list", {})):
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": parameters}
            print(json.dumps(request), file=server.stdin, flush=True)
            assert '"result"' in server.stdout.readline()
        return time.perf_counter() - start


def main() -> None:
    ours = statistics.median(seconds([str(ROOT / "build/bin/ckit"), "mcp"]) for _ in range(RUNS))
    node = statistics.median(seconds(["node", "--input-type=module", "-e", EMPTY_SERVER]) for _ in range(RUNS))
    print(f"ckit {ours * 1000:.1f} ms, Node {node * 1000:.1f} ms: {node / ours:.1f} times quicker (target: 5)")


if __name__ == "__main__":
    main()
