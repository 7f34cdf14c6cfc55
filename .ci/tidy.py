"""Runs clang-tidy on every source of a build tree, and skips those that passed before with the same headers.

usage: tidy.py CLANG_TIDY BUILD_FOLDER
"""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "ckit-dev" / "tidy"


@cache
def includes(path: Path) -> list[Path]:
    names = re.findall(r'^\s*#\s*include "([^"]+)"', path.read_text(), re.MULTILINE)
    places = [folder / name for name in names for folder in (path.parent, ROOT / "src", ROOT / "tests" / "unit")]
    return [place.resolve() for place in places if place.is_file()]


def fingerprint(source: Path, tool: str) -> str:
    files = [source]
    for file in files:
        files += [header for header in includes(file) if header not in files]
    return hashlib.sha256(tool.encode() + b"".join(file.read_bytes() for file in [ROOT / ".clang-tidy", *files])).hexdigest()


def check(source: Path, tool: str, build: str) -> bool:
    mark = PASSED / fingerprint(source, tool)
    if mark.exists():
        return True
    done = subprocess.run([tool, "-p", build, "--quiet", source], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
        return False
    mark.touch()
    return True


def main(tool: str, build: str) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    compiled = {Path(entry["file"]).resolve() for entry in json.loads(Path(build, "compile_commands.json").read_text())}
    sources = sorted(source for source in compiled if not source.is_relative_to(Path(build).resolve()))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda source: check(source, tool, build), sources))
    print(f"clang-tidy: {results.count(False)} of {len(sources)} sources have findings")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
