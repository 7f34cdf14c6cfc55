#!/usr/bin/env python3
"""From a program's start to the end of a trivial kernel, with 1,000 kernels in it beside the same with one."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build"
TARGET_SECONDS = 0.2
SOURCE = """
#include <hip/hip_runtime.h>
template <int number> __global__ void mark(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = number; }
INSTANCES
int main() {
    int* out;
    if (hipMallocManaged(&out, 64 * sizeof(int)) != hipSuccess) return 1;
    mark<1><<<1, 64>>>(out);
    return hipDeviceSynchronize() != hipSuccess || out[63] != 1;
}
"""


def compile_program(compiler: str, folder: Path, kernels: int) -> Path:
    instances = "\n".join(f"template __global__ void mark<{number + 1}>(int*);" for number in range(kernels))
    program = folder / f"kernels_{kernels}"
    options = ["-x", "hip", "--offload-arch=gfx942", "--offload-compress", "-O1", "-gline-tables-only", "-lamdhip64"]
    source = program.with_suffix(".hip")
    source.write_text(SOURCE.replace("INSTANCES", instances))
    subprocess.run([compiler, *options, str(source), "-o", str(program)], check=True)
    return program


def seconds(program: Path, libraries: Path) -> float:
    start = time.perf_counter()
    subprocess.run([program], env={**os.environ, "LD_LIBRARY_PATH": str(libraries)}, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BUILD, help="ckit's build folder")
    parser.add_argument("--runs", type=int, default=15)
    arguments = parser.parse_args()
    doctor = subprocess.run([arguments.build / "bin/ckit", "--json", "doctor"], capture_output=True, check=False)
    compiler = json.loads(doctor.stdout)["compiler"]

    with tempfile.TemporaryDirectory() as folder:
        programs = [compile_program(compiler, Path(folder), kernels) for kernels in (1, 1000)]
        rounds = [[seconds(program, arguments.build / "lib/ckit") for program in programs] for _ in range(arguments.runs)]
    one, many = (statistics.median(times) for times in zip(*rounds))
    print(f"1 kernel       {one:.3f} s")
    print(f"1,000 kernels  {many:.3f} s, {many / one:.2f} times as long (target: {TARGET_SECONDS} s)")


if __name__ == "__main__":
    main()
