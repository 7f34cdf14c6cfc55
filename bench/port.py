#!/usr/bin/env python3
"""`ckit port` of a repository's last commits, beside plain format-patch and am. The repository is only read."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

PREFIX = "projects/composablekernel"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--ckit", default=str(Path(__file__).resolve().parents[1] / "build/bin/ckit"))
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        identity = {f"GIT_{role}_{key}": "bench" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
        base = f"HEAD~{args.commits}"
        env = {**os.environ, **identity, "XDG_STATE_HOME": f"{folder}/state", "SOURCE": str(args.source.resolve())}

        def run(*command: str) -> str:
            return subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True, text=True).stdout

        run("git", "init", "-q", "mono")
        run("sh", "-c", f'git -C "$SOURCE" archive --prefix=mono/{PREFIX}/ {base} | tar x')
        run("sh", "-c", "cd mono && git add -f . && git commit -q -m Import")

        start = time.perf_counter()
        gather = ["port", "gather", "-C", env["SOURCE"], "--range", f"{base}..HEAD", "--to", f"{folder}/mono"]
        plan = json.loads(run(args.ckit, *gather, "--json"))["plan"]
        result = json.loads(run(args.ckit, "port", "apply", plan, "--yes", "--json"))
        ours = time.perf_counter() - start

        start = time.perf_counter()
        run("sh", "-c", f'git -C "$SOURCE" format-patch --stdout {base} | git -C mono am -3 --keep-cr --directory={PREFIX}')
        plain = time.perf_counter() - start

    print(f"{result['ported']} commits, identical: {result['identical']}")
    print(f"gather and apply {ours:.1f} s, format-patch and am {plain:.1f} s: ratio {ours / plain:.2f} (target: 1.5)")


if __name__ == "__main__":
    main()
