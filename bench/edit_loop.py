#!/usr/bin/env python3
"""The time from a changed header to a verdict: `ckit test`, beside ninja followed by the same run.

It changes only the header's time, and turns ccache off. The launched kernels' machine code is compared with ninja's.
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path
from statistics import median
from typing import Any


def main() -> None:
    root = Path(__file__).resolve().parents[1]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("header", type=Path, help="from the checkout")
    parser.add_argument("request", nargs=argparse.REMAINDER, help="as for `ckit test`")
    parser.add_argument("--ckit", default=str(root / "build/bin/ckit"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--patience", type=float, default=10, help="stops ninja after this many times ckit's time")
    options = parser.parse_args()
    environment = {**os.environ, "CCACHE_DISABLE": "1"}

    def output(*command: object) -> str:
        return subprocess.run([*map(str, command)], env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout

    def test(*flags: str) -> Any:
        return json.loads(output(options.ckit, "-C", options.checkout, "--json", "--sim", "test", *flags, *options.request))

    def code(program: str, symbol: str) -> list[str]:
        """Without the distance to a variable, which follows s_getpc."""
        listing = json.loads(output(options.ckit, "--json", "explore", "isa", program, "--all", "--kernel", symbol))
        texts = [line["text"] for line in listing["lines"]]
        return [text for before, text in zip(["", *texts], texts) if not before.startswith("s_getpc")]

    target = test()["target"]
    ours, theirs = [], []
    for _ in range(options.rounds):
        (options.checkout / options.header).touch()
        start = time.perf_counter()
        quick = test()["program"]
        middle = time.perf_counter()
        limit = options.patience * (middle - start)
        ninja = ["timeout", "--signal=INT", f"{limit:.0f}", "ninja", "-C", options.checkout / "build", target]
        status = subprocess.run(ninja, env=environment, stdout=subprocess.PIPE, check=False).returncode
        if status == 124:
            print(f"{target}: ckit {middle - start:.1f} s; ninja was stopped, unfinished, after {limit:.0f} s")
            return
        if status != 0:
            raise SystemExit(f"ninja ended with status {status}")
        plain = test("--no-build")["program"]
        ours.append(middle - start)
        theirs.append(time.perf_counter() - middle)
    ratio = median(other / one for one, other in zip(ours, theirs))
    print(f"{target}: ckit {median(ours):.1f} s, ninja and the run {median(theirs):.1f} s: {ratio:.2f} times sooner")
    for symbol in Path(quick).with_name("kernels").read_text().split():
        ours_code, ninjas_code = code(quick, symbol), code(plain, symbol)
        if ours_code != ninjas_code:
            raise SystemExit(f"the machine code of {symbol} differs")
        print(f"a launched kernel has ninja's {len(ours_code):,} instructions")


if __name__ == "__main__":
    main()
