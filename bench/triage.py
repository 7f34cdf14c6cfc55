#!/usr/bin/env python3
"""Time and peak memory of `ckit triage` on a huge build log whose fault is at the end, beside `grep -E` on the same."""

import argparse
import json
import os
import random
import subprocess
import tempfile
from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build"
TARGET_MB = 100
FAULT = "clang: error: unable to execute command: Killed\n"


def noise(generator: random.Random) -> str:
    """One job of a verbose CK build in CI: a command line, a coloured warning and a long note."""
    number = generator.randrange(10**6)
    sizes = ", ".join(f"ck_tile::sequence<{generator.randrange(256)}, {generator.randrange(64)}>" for _ in range(40))
    lines = [
        f"[{number}/999999] Building CXX object example/ck_tile/01_fmha/fmha_fwd_d128_fp16_{number}.cpp.o",
        f"/opt/rocm/bin/clang++ -DCK_USE_XDL -I/src/ck/include -O3 -Werror --offload-arch=gfx942 -c fmha_{number}.cpp",
        f"In file included from /src/ck/example/fmha_{number}.cpp:5:",
        f"\033[1m/src/ck/include/ck_tile/core/tile.hpp:{number % 900}:5: \033[35mwarning: \033[0munused variable 'i'",
        f"  {number % 900} |     index_t i = 0;",
        f"/src/ck/include/ck_tile/ops/gemm.hpp:12:9: note: in instantiation of 'ck_tile::tuple<{sizes}>' requested here",
        "1 warning generated when compiling for gfx942.",
    ]
    return "".join(f"2026-03-01T10:{number % 60:02}:00.{number:07}Z {line}\n" for line in lines)


def write_log(path: Path, megabytes: int) -> None:
    generator = random.Random(1)
    block = "".join(noise(generator) for _ in range(4000))
    with path.open("w") as log:
        while log.tell() < megabytes << 20:
            log.write(block)
        log.write(FAULT)


def measure(command: list[str | Path]) -> tuple[bytes, float, float]:
    """The command's output, CPU seconds and peak megabytes."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BUILD, help="ckit's build folder")
    parser.add_argument("--megabytes", type=int, default=1024)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "build.log"
        write_log(log, arguments.megabytes)
        output, seconds, peak = measure([arguments.build / "bin/ckit", "--json", "triage", log])
        baseline = measure(["grep", "-c", "-i", "-E", "error:|killed|fault|not supported", log])[1]
    category = json.loads(output)["diagnoses"][0]["category"]
    print(f"{arguments.megabytes} MB: {category} in {seconds:.1f} CPU seconds, {seconds / baseline:.1f} times grep")
    print(f"peak memory {peak:.0f} MB (target: under {TARGET_MB})")
    raise SystemExit(category != "compiler-oom" or peak >= TARGET_MB)


if __name__ == "__main__":
    main()
