#!/usr/bin/env python3
"""Measures how fast `ckit profile --from` reads a million dispatches, and what the simulated counters cost.

usage: bench/profiling.py [--rows N] [-- PROGRAM ARGUMENT...]
Without a program it measures reading, against Python's csv module merely reading the same file. With one it measures
`ckit profile --sim` against `ckit run --sim`. Times are CPU seconds, the least of three runs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MERELY_READ = "import csv, sys\nfor row in csv.reader(open(sys.argv[1], newline='')): pass"
NAMES = [f'"void ck_tile::kentry<256, {n}, ck_tile::Kernel<ck_tile::half_t, 128, 128, 32> >(Kargs)"' for n in range(50)]

TRACE_HEADER = (
    "Kind,Agent_Id,Queue_Id,Stream_Id,Thread_Id,Dispatch_Id,Kernel_Id,Kernel_Name,Correlation_Id,Start_Timestamp,"
    "End_Timestamp,LDS_Block_Size,Scratch_Size,VGPR_Count,Accum_VGPR_Count,SGPR_Count,Workgroup_Size_X,"
    "Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z\n"
)
COUNTER_HEADER = (
    "Correlation_Id,Dispatch_Id,Agent_Id,Queue_Id,Process_Id,Thread_Id,Grid_Size,Kernel_Id,Kernel_Name,Workgroup_Size,"
    "LDS_Block_Size,Scratch_Size,VGPR_Count,Accum_VGPR_Count,SGPR_Count,Counter_Name,Counter_Value,Start_Timestamp,"
    "End_Timestamp\n"
)


def timestamps(n: int) -> str:
    start = 8324222165690736 + 20000 * n
    return f"{start},{start + 11025}"


def trace_row(n: int) -> str:
    return f'"KERNEL_DISPATCH","Agent 2",1,0,37,{n},11,{NAMES[n % 50]},{n},{timestamps(n)},4096,0,36,4,32,256,1,1,1024,1,1\n'


def counter_row(n: int) -> str:
    return f'{n},{n},"Agent 2",1,37,37,1024,11,{NAMES[n % 50]},256,4096,0,36,4,32,"SQ_WAVES",16.000000,{timestamps(n)}\n'


def cost(command: list[str]) -> tuple[float, float]:
    """CPU seconds and peak megabytes of the command and its children."""
    runs = []
    for _ in range(3):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"{' '.join(command)} ended with status {process.returncode}")
        runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(runs)


def measure_reading(ckit: str, name: str, header: str, row: Callable[[int], str], rows: int) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write(header)
        file.writelines(map(row, range(rows)))
        file.flush()
        seconds, megabytes = cost([ckit, "profile", "--from", file.name])
        baseline, _ = cost([sys.executable, "-c", MERELY_READ, file.name])
    print(f"{name}: {seconds:.2f} s and {megabytes:.0f} MB; Python's csv {baseline:.2f} s; {baseline / seconds:.1f}x as fast")


def measure_counting(ckit: str, program: list[str]) -> None:
    plain, _ = cost([ckit, "run", "--sim", program[0], "--", *program[1:]])
    counted, _ = cost([ckit, "profile", "--sim", program[0], "--", *program[1:]])
    print(f"{Path(program[0]).name}: run {plain:.2f} s, profile {counted:.2f} s; {counted / plain:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", nargs="*")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--ckit", default=str(ROOT / "build/bin/ckit"))
    options = parser.parse_args()
    if options.program:
        measure_counting(options.ckit, options.program)
    else:
        measure_reading(options.ckit, "kernel trace", TRACE_HEADER, trace_row, options.rows)
        measure_reading(options.ckit, "counters", COUNTER_HEADER, counter_row, options.rows)


if __name__ == "__main__":
    main()
