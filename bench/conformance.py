#!/usr/bin/env python3
"""Runs a seeded, time-boxed sample of other projects' test suites on the simulator, plain and with the checks on.

The folder is a Debian root with ROCm 7 and the suites' packages. A suite that is not installed there, or not built
for a target, is left out.
Its limits are in CPU seconds on one thread, so that a busy machine gets the same sample.
Prints one table, then each wrong result, missing feature and finding. The status is 1 if any result was wrong.
"""

import argparse
import functools
import json
import mmap
import random
import re
import resource
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
TARGETS = ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1151", "gfx1201"]  # one for each instruction set
COLUMNS = ("right", "wrong", "unimplemented", "unfinished", "findings")
LISTINGS: dict[tuple[str, ...], str] = {}
SKIPPED_AS_PASSED = re.compile(r"(?<!\[  )SKIPPED[^[]*\[ +OK \]")  # by rocWMMA
COLOURS = re.compile(r"\x1b\[[0-9;]*m")


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@functools.cache
def missing_libraries(root: Path, libraries: Path) -> list[Path]:
    """Those of this system that ckit's HIP library needs, and the root lacks."""
    needed = subprocess.run(["readelf", "-d", libraries / "libamdhip64.so"], capture_output=True, text=True, check=True)
    found = subprocess.run(["ldd", libraries / "libamdhip64.so"], capture_output=True, text=True, check=True)
    paths = map(Path, re.findall(r"=> (/\S+)", found.stdout))
    return [path for path in paths if path.name in needed.stdout and not any(root.glob(f"usr/lib/*/{path.name}"))]


@dataclass(frozen=True)
class Machine:
    """The root, with ckit's libraries in place of ROCm's, for one target."""

    root: Path
    build: Path
    target: str
    scratch: Path  # /tmp/scratch inside

    def run(self, command: list[str], seconds: int, check: bool = False) -> "Outcome":
        with tempfile.TemporaryDirectory() as folder:
            variables = {
                "HOME": "/tmp",
                "PATH": "/tmp/ckit/bin:/usr/bin:/bin",
                "LD_LIBRARY_PATH": "/tmp/ckit:/tmp/lib",
                "OMP_NUM_THREADS": "1",
                "CKIT_SIM_THREADS": "1",
                "CKIT_SIM_GPU": self.target,
                "CKIT_SIM_RECORDS": "/tmp/records",
                "CKIT_SIM_CHECK": str(int(check)),
            }
            sandbox = ["bwrap", "--ro-bind", str(self.root), "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
            sandbox += ["--ro-bind", str(self.build / "lib/ckit"), "/tmp/ckit", "--bind", folder, "/tmp/records"]
            sandbox += ["--ro-bind", str(self.scratch), "/tmp/scratch"]
            for library in missing_libraries(self.root, self.build / "lib/ckit"):
                sandbox += ["--ro-bind", str(library), f"/tmp/lib/{library.name}"]
            sandbox += ["--unshare-net", "--die-with-parent", "--chdir", "/tmp", "--clearenv"]
            sandbox += [word for pair in variables.items() for word in ("--setenv", *pair)]
            limits = ["timeout", str(20 * seconds), "prlimit", "--core=0", f"--cpu={seconds}:{2 * seconds}"]
            limited = [*limits, "stdbuf", "-oL", *command]
            done = subprocess.run(sandbox + limited, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
            timed_out = done.returncode in (124, 128 + signal.SIGXCPU)
            outcome = Outcome(COLOURS.sub("", done.stdout.decode(errors="replace")), done.returncode, timed_out)
            for file in Path(folder).glob("*.jsonl"):
                outcome.read_records(file.read_text(errors="replace"))
            return outcome

    def listing(self, *command: str) -> str:
        """What a program prints when asked for its cases, which are the same for each target."""
        if command not in LISTINGS:
            LISTINGS[command] = self.run(list(command), 60).output
        return LISTINGS[command]

    def programs(self, pattern: str) -> list[str]:
        found = (path for path in self.root.glob(pattern) if path.is_file() and path.stat().st_mode & 0o111)
        return sorted(f"/{path.relative_to(self.root)}" for path in found)


@dataclass
class Outcome:
    output: str
    status: int
    timed_out: bool
    launches: int = 0
    fault: dict[str, str] = field(default_factory=dict)
    findings: dict[str, dict[str, Any]] = field(default_factory=dict)

    def read_records(self, text: str) -> None:
        for line in text.split("\n")[:-1]:  # a kill may cut the last line short
            record = json.loads(line)
            self.launches += "dispatch" in record
            self.fault = record.get("fault", self.fault)
            if (finding := record.get("finding")) and finding["kind"] != "note":
                self.findings[finding["id"]] = finding
                if finding["withdrawn"]:
                    del self.findings[finding["id"]]


@dataclass(frozen=True)
class GoogleTests:
    """A sample is a few tests of one program."""

    programs: str
    arguments: tuple[str, ...] = ()
    wanted: str = ""  # a pattern for the tests' names
    start_seconds: int = 0
    passed = re.compile(r"^\[ +OK \]", re.M)
    failed = re.compile(r"^\[ +FAILED +\] (.*) \(\d+ ms\)$", re.M)

    def samples(self, machine: Machine, chance: random.Random) -> Iterator[list[str]]:
        programs = machine.programs(self.programs)
        for program in chance.sample(programs, len(programs)) * 100:
            tests, suite = [], ""
            for line in machine.listing(program, *self.arguments, "--gtest_list_tests").splitlines():
                if re.match(r"\S+\.(\s|$)", line):
                    suite = line.split()[0]
                elif suite and re.match(r"  \w", line) and "DISABLED_" not in suite + line:
                    tests.append(suite + line.split()[0])
            tests = [test for test in tests if re.search(self.wanted, test)]
            chosen = chance.sample(tests, min(len(tests), 4))
            yield [program, *self.arguments, "--gtest_filter=" + ":".join(chosen)] if chosen else []


@dataclass(frozen=True)
class LlamaOperations:
    """A sample is all cases of one operation, against the CPU back end."""

    programs: str = "usr/libexec/*/llama.cpp-tests/test-backend-ops"
    start_seconds = 0
    passed = re.compile(r"^ +\w+\(.*\): OK$", re.M)
    failed = re.compile(r"^.*?(\w+\(.*\)): .*FAIL$", re.M)

    def samples(self, machine: Machine, chance: random.Random) -> Iterator[list[str]]:
        [program] = machine.programs(self.programs)
        operations = re.findall(r"^ +([A-Z][A-Z_0-9]+)$", machine.listing(program, "--list-ops"), re.M)
        for operation in chance.sample(operations, len(operations)):
            yield [program, "test", "-b", "ROCm0", "-o", operation]


@dataclass(frozen=True)
class RocblasTests:
    """A sample is a file of some of the suite's quick cases: it takes minutes to read all 1.5 million."""

    programs: str = "usr/libexec/rocm/librocblas*-tests/rocblas-test"
    start_seconds = 15  # it loads all of Tensile's libraries
    passed = GoogleTests.passed
    failed = GoogleTests.failed

    def samples(self, machine: Machine, chance: random.Random) -> Iterator[list[str]]:
        [program] = machine.programs(self.programs)
        if not any(machine.root.glob(f"usr/lib/*/rocblas/*/library/*_{machine.target}*")):
            return
        [file] = machine.root.glob("usr/share/librocblas*-tests/data/rocblas_gtest.data")
        with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as data:
            size = data.find(b"ROCblas\0") - 8  # the header is one case between two marks
            starts = range(size + 16, len(data), size)
            while True:
                cases = [data[start : start + size] for start in chance.sample(starts, 1500)]
                quick = [case for case in cases if b"\0quick\0" in case]
                (machine.scratch / "cases.data").write_bytes(data[: size + 16] + b"".join(quick))
                shuffle = ["--gtest_shuffle", f"--gtest_random_seed={chance.randint(1, 99999)}"]
                yield ["env", "GTEST_LISTENER=PASS_LINE_IN_LOG", program, "--data", "/tmp/scratch/cases.data", *shuffle]


Suite = GoogleTests | LlamaOperations | RocblasTests
SUITES: dict[str, Suite] = {
    "rocRAND": GoogleTests("usr/libexec/rocm/librocrand*-tests/test_*"),
    "rocWMMA": GoogleTests("usr/libexec/rocm/librocwmma-tests/*_*"),
    "rocPRIM": GoogleTests("usr/libexec/rocm/librocprim-tests/test_*"),
    "hipCUB": GoogleTests("usr/libexec/rocm/libhipcub-tests/test_*"),
    "rocFFT": GoogleTests(
        "usr/libexec/rocm/librocfft*-tests/rocfft-test",
        ("--seed", "1", "--test_prob", "0.001", "--skip_runtime_fails", "0"),
        r"accuracy_test.*_len_(\d{1,4}|\d{1,2}_\d{1,2})_[a-z].*_batch_\d{1,2}_",
        8,  # it compiles each case's kernels
    ),
    "MIOpen": GoogleTests("usr/libexec/rocm/libmiopen*-tests/*gtest*", (), "^Smoke/GPU", 4),
    "rocBLAS": RocblasTests(),
    "llama.cpp": LlamaOperations(),
}


def judge(suite: Suite, outcome: Outcome) -> tuple[Counter[str], list[str]]:
    """The counts of one sample, and a line for each thing to look into. A pass that ran no kernel is not counted."""
    notes = [f"wrong: {case}" for case in suite.failed.findall(outcome.output)]
    passes = suite.passed.findall(SKIPPED_AS_PASSED.sub("", outcome.output))
    counts = Counter(right=len(passes) if outcome.launches else 0, wrong=len(notes))
    if outcome.fault:
        column = "unimplemented" if outcome.fault["kind"] == "unimplemented" else "wrong"
        counts[column] += 1
        notes.append(f"{column}: {outcome.fault['kind']} fault: {outcome.fault['message']}")
    elif outcome.timed_out:
        counts["unfinished"] += 1
    elif outcome.status != 0 and not notes:
        counts["wrong"] += 1
        notes.append(f"wrong: status {outcome.status} after: {outcome.output.strip().rpartition(chr(10))[2][:200]}")
    return counts, notes


def kind_and_kernel(finding: dict[str, Any]) -> str:
    """The instances of a template, and Tensile's variants, count as one kernel."""
    kernel = re.sub(r"(_MT\d|[<(]).*", "", finding["kernel"].replace("(anonymous namespace)::", ""))
    return f"{finding['kind']} in {kernel.removeprefix('void ') or 'host code'}"


def measure(suite: Suite, machine: Machine, check: bool, options: argparse.Namespace) -> tuple[Counter[str], list[str]]:
    """The same seed gives the plain and the checked row the same samples, as far as each gets."""
    totals: Counter[str] = Counter()
    notes: list[str] = []
    findings: set[str] = set()
    spent = 0.0
    for command in suite.samples(machine, random.Random(f"{options.seed} {machine.target}")):
        started = cpu_seconds()
        if command:
            outcome = machine.run(command, options.sample_seconds + suite.start_seconds, check)
            if outcome.fault.get("kind") == "wrong-gpu":
                return totals, [*notes, f"not built for it: {outcome.fault['message']}"]
            counts, found = judge(suite, outcome)
            totals += counts
            for finding in outcome.findings.values():
                if (name := kind_and_kernel(finding)) not in findings:
                    findings.add(name)
                    found.append(f"finding: {name}: {finding['message']}")
            totals["findings"] = len(findings)
            if options.log:
                sample = {"target": machine.target, "check": check, "command": command, **vars(outcome)}
                sample["seconds"] = round(cpu_seconds() - started, 1)
                print(json.dumps(sample), file=options.log, flush=True)
            notes += [f"{note}\n      {' '.join(command)[:600]}" for note in found]
        spent += max(cpu_seconds() - started, 0.1)
        if spent > options.seconds:
            break
    return totals, notes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="the Debian root")
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build", help="ckit's build folder")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=8, help="after which a row starts no further sample")
    parser.add_argument("--sample-seconds", type=int, default=3, help="after which a sample is unfinished")
    parser.add_argument("--targets", nargs="+", default=TARGETS)
    parser.add_argument("--suites", nargs="+", default=list(SUITES), choices=list(SUITES))
    parser.add_argument("--modes", nargs="+", default=["plain", "check"], choices=["plain", "check"])
    parser.add_argument("--log", type=argparse.FileType("a"), help="gets each sample's output and findings, as JSON")
    options = parser.parse_args()
    scratch = tempfile.TemporaryDirectory()
    root, build = options.root.resolve(), options.build.resolve()
    machines = [Machine(root, build, target, Path(scratch.name)) for target in options.targets]
    if not options.root.joinpath("usr/libexec").is_dir():
        parser.error(f"{options.root} has no usr/libexec: name a Debian root with ROCm's test packages")

    print(f"{'suite':<10}{'target':<9}{'mode':<6}" + "".join(f"{column:>14}" for column in COLUMNS))
    details = []
    wrong = 0
    for name in options.suites:
        if not machines[0].programs(SUITES[name].programs):
            details.append(f"{name} is not installed")
            continue
        for machine in machines:
            for mode in options.modes:
                counts, notes = measure(SUITES[name], machine, mode == "check", options)
                if counts.total():
                    figures = "".join(f"{counts[column]:>14}" for column in COLUMNS)
                    print(f"{name:<10}{machine.target:<9}{mode:<6}{figures}", flush=True)
                details += [f"{name} {machine.target} {mode}: {note}" for note in notes]
                wrong += counts["wrong"]
    print("", *details, sep="\n")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
