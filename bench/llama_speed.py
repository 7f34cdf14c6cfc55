#!/usr/bin/env python3
"""llama.cpp's kernels on the simulator, beside its own CPU back end, by its `test-backend-ops perf`.

The folder is a Debian root with that program and its HIP back end, as for conformance.py.
"""

import argparse
import os
import re
import tempfile
from pathlib import Path
from statistics import median

from conformance import LlamaOperations, Machine

CASES = {
    "ADD": r"ne=\[4096,1,1,1\],nr=\[1,512,1,1\]",
    "MUL_MAT": "type_a=q4_0,type_b=f32,m=4096,n=1,k=14336",
}


def microseconds(machine: Machine, back_end: str, operation: str) -> float:
    [program] = machine.programs(LlamaOperations.programs)
    threads = [f"{name}={len(os.sched_getaffinity(0))}" for name in ("CKIT_SIM_THREADS", "OMP_NUM_THREADS")]
    command = ["env", *threads, program, "perf", "-b", back_end, "-o", operation, "-p", CASES[operation]]
    output = machine.run(command, 1800).output
    found = re.search(r"([\d.]+) us/run", output)
    if not found:
        raise SystemExit(f"{operation} on {back_end} gave no time:\n{output}")
    return float(found[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    scratch = tempfile.TemporaryDirectory()
    machine = Machine(options.root.resolve(), options.build.resolve(), "gfx90a", Path(scratch.name))
    for operation in CASES:
        pairs = [[microseconds(machine, each, operation) for each in ("ROCm0", "CPU")] for _ in range(options.rounds)]
        simulated, native = (median(times) for times in zip(*pairs))
        ratio = median(one / other for one, other in pairs)
        print(f"{operation:<8} {ratio:5.1f} times native   {simulated:,.0f} us, {native:,.0f} us", flush=True)


if __name__ == "__main__":
    main()
