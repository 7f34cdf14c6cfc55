#!/usr/bin/env python3
"""What the checkers cost: each kernel of bench/simulator, or a built program, with them beside the same without."""

import argparse
import json
import os
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

BENCH = Path(__file__).resolve().parent
TARGET = 5
KERNELS = {"gemm": 1024, "softmax": 1 << 21, "axpy": 1 << 22, "silu": 1 << 21}


def run(command: list[str], build: Path, check: str) -> tuple[str, float]:
    """The command's output and CPU seconds on the simulator."""
    environment = {**os.environ, "LD_LIBRARY_PATH": str(build / "lib/ckit"), "CKIT_SIM_CHECK": check}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = subprocess.check_output(command, env=environment, text=True)
    return output, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def compile_kernels(build: Path, program: Path) -> None:
    doctor = subprocess.run([build / "bin/ckit", "--json", "doctor"], capture_output=True, check=False)
    options = ["-x", "hip", "--offload-arch=gfx942", "-O3", "-gline-tables-only", "-lamdhip64"]
    source = BENCH / "simulator/kernels.hip"
    subprocess.run([json.loads(doctor.stdout)["compiler"], *options, source, "-o", program], check=True)


def show(name: str, pairs: list[list[float]]) -> float:
    """The two runs of a pair follow each other, so a slow spell of a shared machine meets both."""
    plain, checked = (statistics.median(times) for times in zip(*pairs))
    ratio = statistics.median(with_checks / without for without, with_checks in pairs)
    print(f"{name:<28} {plain:7.3f} s plain {checked:7.3f} s checked {ratio:5.1f} times")
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build", help="ckit's build folder")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("program", nargs="*", help="after --: a built program and its arguments, timed as a whole")
    arguments = parser.parse_args()
    runs = range(arguments.runs)

    ratios = []
    if arguments.program:
        pairs = [[run(arguments.program, arguments.build, check)[1] for check in "01"] for _ in runs]
        ratios.append(show(Path(arguments.program[0]).name, pairs))
    else:
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder) / "kernels"
            compile_kernels(arguments.build, program)
            for name, size in KERNELS.items():
                command = [str(program), name, str(size)]  # prints the kernel's own clock and CPU seconds
                pairs = [[float(run(command, arguments.build, check)[0].split()[1]) for check in "01"] for _ in runs]
                ratios.append(show(f"{name} {size}", pairs))
    print(f"worst: {max(ratios):.1f} times (target: at most {TARGET})")
    raise SystemExit(max(ratios) > TARGET)


if __name__ == "__main__":
    main()
