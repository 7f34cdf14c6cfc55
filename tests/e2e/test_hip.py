"""The stand-in HIP library and the code object helper, under programs that a real compiler and linker made."""

import fnmatch
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, FIXTURES, HIP_LIBRARY, Ckit

LIBRARIES = BUILD / "lib" / "ckit"
SOURCES = FIXTURES / "hip"
ABORTED = 134


def line_of(text):
    return next(n for n, line in enumerate((SOURCES / "api.hip").read_text().splitlines(), 1) if text in line)


@pytest.fixture(scope="module")
def built(tmp_path_factory, cache):
    """A folder with api (compressed, for two GPUs), libscale.so, and the library's bundle as scale.co."""
    folder = tmp_path_factory.mktemp("hip")
    compiler = Ckit(folder, cache).json("doctor", status=None)["compiler"]
    common = [compiler, "-x", "hip", "-std=c++17", "-O1", "-gline-tables-only", "--offload-arch=gfx942", "-lamdhip64"]
    for command in (
        [*common, SOURCES / "api.hip", "--offload-arch=gfx950", "--offload-compress", "-pthread", "-ldl", "-o", "api"],
        [*common, SOURCES / "scale.hip", "-mprintf-kind=buffered", "-shared", "-fPIC", "-o", "libscale.so"],
        ["objcopy", "--dump-section", ".hip_fatbin=scale.co", "libscale.so", "unused.so"],
    ):
        subprocess.run(command, cwd=folder, check=True)
    return folder


@pytest.fixture
def simulate(tmp_path):
    """Runs a program on the stand-in library. The result also has `records(kind)` and `findings`."""

    def run(*words, status=0, **env):
        env = {**os.environ, "LD_LIBRARY_PATH": LIBRARIES, "CKIT_SIM_RECORDS": tmp_path, **env}
        result = subprocess.run(words, env=env, capture_output=True, text=True, timeout=120)
        assert result.returncode == status, result.stdout + result.stderr
        records = [json.loads(line) for file in tmp_path.glob("*.jsonl") for line in file.read_text().splitlines()]
        result.records = lambda kind: [record[kind] for record in records if kind in record]
        last_versions = {finding["id"]: finding for finding in result.records("finding")}
        result.findings = [finding for finding in last_versions.values() if not finding["withdrawn"]]
        return result

    return run


def helper(*words):
    return json.loads(subprocess.run([LIBRARIES / "ckit-codeobj", *words], capture_output=True, timeout=60).stdout)


@pytest.mark.parametrize("gpu", ["gfx942", "gfx950"])
@pytest.mark.parametrize("scenario", ["memory", "streams", "symbols", "dynamic_lds", "host_threads", "device_malloc"])
def test_ordinary_use(built, simulate, scenario, gpu):
    result = simulate(built / "api", scenario, CKIT_SIM_GPU=gpu)
    assert (result.stdout, result.stderr) == ("done\n", "")


def test_refusals_have_hips_codes_and_say_why(built, simulate):
    result = simulate(built / "api", "errors")
    assert "a block of 512 threads exceeds its launch bounds of 256" in result.stderr
    assert result.records("dispatch") == []
    assert result.findings == []


def test_a_refusal_is_a_finding_only_if_the_program_never_learns_of_it(built, simulate):
    findings = simulate(built / "api", "ignored_errors").findings
    assert {finding["kind"] for finding in findings} == {"refused-call"}
    times = {}
    for finding in findings:
        times[finding["line"]] = times.get(finding["line"], 0) + finding["count"]
    assert times == {line_of("// never checked"): 3, line_of("// too long"): 1, line_of("// twice"): 1}
    assert findings[0]["kernel"] == "add(int*, int)" and "not 2048" in findings[0]["message"]
    assert findings[-1]["message"].startswith("hipFree returned hipErrorInvalidValue")


def test_the_unversioned_library_gives_its_calls_by_name(simulate):
    script = """if True:
        from ctypes import *
        hip, function, value = CDLL("libamdhip64.so"), c_void_p(), c_int()
        find = lambda name: hip.hipGetProcAddress(name, byref(function), 700, c_uint64(0), None)
        assert find(b"hipNoSuchCall") == find(b"printf") == 1 and find(b"hipGetDeviceProperties") == 0
        assert function.value == cast(hip.hipGetDevicePropertiesR0600, c_void_p).value
        for attribute in 92, 10018, 10019, 10020:
            print(hip.hipDeviceGetAttribute(byref(value), attribute, 0), value.value)
        hip.__gnu_h2f_ieee.restype = c_float
        print(hip.__gnu_f2h_ieee(c_float(1.5)) & 0xffff, hip.__gnu_h2f_ieee(0xc000))"""
    assert simulate(sys.executable, "-c", script).stdout == f"0 0\n0 8\n0 512\n0 {0x74a1}\n{0x3e00} -2.0\n"


@pytest.mark.parametrize(
    "gpu, answer",
    [
        ("gfx942", "gfx942:sramecc+:xnack-: 304 CUs, 65536 bytes of LDS, 2 blocks"),
        ("MI300A", "gfx942:sramecc+:xnack-: 228 CUs, 65536 bytes of LDS, 2 blocks"),
        ("gfx950", "gfx950:sramecc+:xnack-: 256 CUs, 163840 bytes of LDS, 5 blocks"),
    ],
)
def test_properties_and_occupancy(built, simulate, gpu, answer):
    assert answer in simulate(built / "api", "queries", CKIT_SIM_GPU=gpu).stdout


def test_a_launch_is_recorded(built, simulate):
    [dispatch] = simulate(built / "api", "dynamic_lds").records("dispatch")
    assert dispatch == {
        "kernel": "reverse(int*)",
        "symbol": "_Z7reversePi",
        "module": str(built / "api"),
        "workgroups": [1, 3, 1],
        "workgroup_size": [200, 1, 1],
        "dynamic_lds_bytes": 800,
    }


def test_device_printf(built, simulate):
    *lines, last = simulate(built / "api", "device_printf").stdout.splitlines()
    tail = " 2.50 0x10000000000  -4%, and a tail that needs more than one packet of the hostcall"
    assert sorted(lines) == [f"hello from {block}.{thread:03}: {tail}" for block in range(3) for thread in (0, 64)]
    assert last == "done"


def test_kernels_of_a_library_that_is_loaded_twice_print_through_a_buffer(built, simulate):
    result = simulate(built / "api", "shared_library", built / "libscale.so")
    assert result.stdout == "buffered: 37, 0.5\n" * 2 + "done\n"


def test_modules(built, simulate, tmp_path):
    bundle = (built / "scale.co").read_bytes()
    (tmp_path / "bare.co").write_bytes(bundle[bundle.index(b"\x7fELF") :])
    for module in built / "scale.co", tmp_path / "bare.co":
        assert simulate(built / "api", "modules", module).stdout == "done\n"


def test_a_bad_module_is_refused_with_its_cause(built, simulate, tmp_path):
    other = simulate(built / "api", "modules", built / "scale.co", CKIT_SIM_GPU="gfx950")
    assert other.stdout.startswith("hipErrorNoBinaryForGpu")
    assert "was built for gfx942" in other.stderr

    (tmp_path / "cut.co").write_bytes((built / "scale.co").read_bytes()[:5000])
    cut = simulate(built / "api", "modules", tmp_path / "cut.co")
    assert cut.stdout.startswith("hipErrorInvalidImage")
    assert "cut.co is truncated or corrupt" in cut.stderr


@pytest.mark.parametrize(
    "scenario, gpu, kind, kernel, source, words",
    [
        ("failed_assert", "gfx942", "trap", "insist(unsigned int)", "assert(threadIdx.x", "`threadIdx.x < limit'"),
        ("wild_address", "gfx942", "memory", "add(int*, int)", "+= amount", "past the end"),
        ("missing_call", "gfx942", "unimplemented", "", None, "hipFreeArray is not implemented"),
        ("memory", "gfx90a", "wrong-gpu", "add(int*, int)", None, "gfx942, gfx950, and the simulated GPU is gfx90a"),
    ],
)
def test_a_fault_names_kernel_and_cause(built, simulate, scenario, gpu, kind, kernel, source, words):
    result = simulate(built / "api", scenario, status=ABORTED, CKIT_SIM_GPU=gpu)
    [fault] = result.records("fault")
    assert (fault["kind"], fault["kernel"]) == (kind, kernel)
    assert words in fault["message"] and words in result.stderr and kernel in result.stderr
    assert "done" not in result.stdout
    if source:
        assert (Path(fault["file"]).name, fault["line"]) == ("api.hip", line_of(source))


def test_output_before_a_fault_is_kept(built, simulate):
    assert simulate(built / "api", "failed_assert", status=ABORTED).stdout == "the first launch passed\n"


def test_a_program_with_damaged_gpu_code_is_stopped(built, simulate, tmp_path):
    program = bytearray((built / "api").read_bytes())
    program[program.index(b"CCOB") + 1000] ^= 0xFF
    (tmp_path / "api").write_bytes(program)
    (tmp_path / "api").chmod(0o755)
    [fault] = simulate(tmp_path / "api", "memory", status=ABORTED).records("fault")
    assert fault["kind"] == "code-object" and "truncated or corrupt" in fault["message"]


@pytest.mark.parametrize("variable", ["CKIT_SIM_GPU", "CKIT_SIM_THREADS", "CKIT_SIM_DEVICES", "CKIT_SIM_SHAKE"])
def test_a_bad_option_is_named(built, simulate, variable):
    assert f"{variable} is 'many'" in simulate(built / "api", "memory", status=2, **{variable: "many"}).stderr


@pytest.mark.parametrize("release, last_error", [(6, 0), (7, 101)])
def test_programs_linked_against_newer_rocm(simulate, tmp_path, release, last_error):
    (tmp_path / "versions").write_text(
        "hip_4.2 { hip*; }; hip_5.2 { hipMemset_spt; } hip_4.2; hip_6.0 { hipGetDevicePropertiesR0600; } hip_5.2;"
    )
    stub = ["-DLINK_STUB", "-shared", "-fPIC", f"-Wl,-soname,libamdhip64.so.{release},--version-script=versions"]
    subprocess.run(["cc", SOURCES / "newer_rocm.c", *stub, "-o", "stub.so"], cwd=tmp_path, check=True)
    subprocess.run(["cc", SOURCES / "newer_rocm.c", "stub.so", "-Wl,-z,now", "-o", "client"], cwd=tmp_path, check=True)
    result = simulate(tmp_path / "client")
    assert (result.stdout, result.stderr) == (f"gfx942:sramecc+:xnack- wave=64 units=304 type=2 last={last_error}\n", "")


def test_the_docs_list_the_implemented_calls():
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", HIP_LIBRARY], text=True)
    implemented = {name for name in re.findall(r" T hip(\w+)", symbols) if not name.endswith("_spt")}
    exported = [name for name in re.findall(r" [TW] hip(\w+)", symbols) if not re.search("_spt|External|Graphics", name)]
    table = (FIXTURES.parents[1] / "docs" / "hip.md").read_text().split("## Calls")[1].split("\n## ")[0]
    patterns = re.findall(r"`([\w*]+)`", "".join(line for line in table.splitlines() if line.startswith("|")))
    assert {name for pattern in patterns for name in fnmatch.filter(exported, pattern)} == implemented
    assert {name + "_spt" for name in implemented}.isdisjoint(re.findall(r" W hip(\w+)", symbols))


def test_the_helper_reads_programs_libraries_objects_and_archives(built, tmp_path):
    kernels = helper("kernels", built / "api")["answer"]
    assert {(k["target"], k["lds_bytes"], k["workgroup_size"]) for k in kernels if k["name"] == "reverse(int*)"} == {
        ("gfx942", 1024, 256),
        ("gfx950", 1024, 256),
    }
    # Two bundles in one section, as the linker lays them out.
    subprocess.run(["objcopy", "--dump-section", ".hip_fatbin=api.co", built / "api", "unused"], cwd=tmp_path, check=True)
    (tmp_path / "both").write_bytes((tmp_path / "api.co").read_bytes() + bytes(99) + (built / "scale.co").read_bytes())
    wrap = ["objcopy", "-I", "binary", "-O", "elf64-little", "--rename-section", ".data=.hip_fatbin", "both", "both.o"]
    subprocess.run(wrap, cwd=tmp_path, check=True)
    subprocess.run(["ar", "rcS", "both.a", "both.o"], cwd=tmp_path, check=True)
    expected = kernels + helper("kernels", built / "libscale.so")["answer"]
    assert expected[-1]["name"] == "scale"
    assert helper("kernels", tmp_path / "both.o")["answer"] == expected
    assert helper("kernels", tmp_path / "both.a")["answer"] == expected
    assert "is not a program" in helper("kernels", SOURCES / "api.hip")["error"]["cause"]


def test_the_debuggers_watch_of_the_heap_leaves_out_the_simulators_arrays(built, simulate, tmp_path):
    sizes = " ".join(str(120 << doublings) for doublings in range(3, 11))  # its tables grow through these
    simulate(built / "api", "dynamic_lds", LD_PRELOAD=LIBRARIES / "libckit-heap-watch.so", CKIT_HEAP_FOLDER=tmp_path, CKIT_HEAP_SIZES=sizes)
    assert list(tmp_path.glob("heap-*")) == []


def test_records_hold_no_command_from_outside_the_run(built, simulate):
    [process] = simulate("setsid", "--wait", "sh", "-c", f"{built}/api memory; true").records("process")
    assert [command[-1].split()[-1] for command in process["commands"]] == ["memory", "true"]


def test_damaged_line_tables_cost_only_the_lines(built, tmp_path):
    bundle = (built / "scale.co").read_bytes()
    image = bundle[bundle.index(b"\x7fELF") :]
    file = tmp_path / "damaged.co"
    file.write_bytes(image)
    sections = subprocess.check_output(["readelf", "-SW", file], text=True, stderr=subprocess.DEVNULL)
    start = int(re.search(r"\.debug_line +\w+ +\w+ (\w+)", sections)[1], 16)
    sound = [one["text"] for one in helper("listing", file, "gfx942", "scale")["answer"]["instructions"]]
    for offset in range(start + 4, start + 36):
        file.write_bytes(image[:offset] + b"\x01" + image[offset + 1 :])
        assert [one["text"] for one in helper("listing", file, "gfx942", "scale")["answer"]["instructions"]] == sound


@pytest.mark.parametrize(("signature", "kinds"), [(b"clang version", ["out-of-bounds"]), (b"other program", [])])
def test_only_assembly_may_load_zeros_from_beyond_lds(simulate, tmp_path, cache, signature, kinds):
    source = """extern "C" __attribute__((global)) void clear() {
        int zero;
        asm volatile("ds_read_b32 %0, %1\\n s_waitcnt lgkmcnt(0)" : "=v"(zero) : "v"(0xf00000));
    }"""
    compiler = Ckit(tmp_path, cache).json("doctor", status=None)["compiler"]
    flags = "-x hip -O1 --offload-arch=gfx942 --cuda-device-only --no-gpu-bundle-output".split()
    image = tmp_path / "clear.co"
    subprocess.run([compiler, *flags, "-", "-o", image], input=source, text=True, check=True)
    image.write_bytes(image.read_bytes().replace(b"clang version", signature))
    script = f"""from ctypes import *
hip, module, kernel = CDLL("libamdhip64.so"), c_void_p(), c_void_p()
assert hip.hipModuleLoad(byref(module), b"{image}") == hip.hipModuleGetFunction(byref(kernel), module, b"clear") == 0
assert hip.hipModuleLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, None, byref(c_void_p()), None) == 0"""
    assert [found["kind"] for found in simulate(sys.executable, "-c", script, CKIT_SIM_CHECK="1").findings] == kinds
