"""What the tools of real hosts do and simpler stand-ins do not: login shells, HIP's library, Podman and rocprofv3."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, FIXTURES, HIP_LIBRARY
from helpers import script
from servers.sshd import Sshd

STAND_INS = FIXTURES / "profile/gpu_host"


def test_setup_lines_have_the_functions_of_a_login_shell(ckit, tmp_path_factory):
    sshd = Sshd(tmp_path_factory.mktemp("sshd"))
    (sshd.home / ".profile").write_text('echo Welcome; cat; module() { [[ $2 == rocm ]] && export LOADED="$2"; }\n')
    try:
        ckit("remote", "add", "node", *sshd.options(), "--setup", "module load rocm # the newest")
        ckit("remote", "add", "typo", *sshd.options(), "--setup", "module load rcom")
        assert ckit("remote", "run", "--on", "node", "--no-sync", "echo $LOADED").stdout == "rocm\n"
        ckit("remote", "write", "--on", "node", "~/file", "the input arrives")
        assert (sshd.home / "file").read_text() == "the input arrives"
        assert "setup lines" in ckit("remote", "run", "--on", "typo", "--no-sync", "true", status=3).stderr
    finally:
        sshd.stop()


def ask_hip(lines):
    """What Python prints that has the simulator's library as `hip`."""
    prelude = f"from ctypes import *\nhip = CDLL('{BUILD}/lib/ckit/libamdhip64.so')\n"
    return subprocess.check_output([sys.executable, "-c", prelude + lines], text=True).splitlines()


def test_every_error_of_the_toolchains_hip_has_its_name(ckit):
    prefix = re.match(r"ROCm in (.*?) \(", ckit.json("doctor")["items"][0]["detail"])[1]
    header = Path(prefix, "include/hip/hip_runtime_api.h").read_text()
    names = {}
    for name, code in re.findall(r"^\s*(hipError\w+) =\s+(\d+)", header, re.MULTILINE):
        names.setdefault(int(code), []).append(name)
    assert len(names) > 60
    answers = ask_hip(f"hip.hipGetErrorName.restype = c_char_p\nfor code in {list(names)}: print(hip.hipGetErrorName(code).decode())")
    assert [(code, answer) for code, answer in zip(names, answers, strict=True) if answer not in names[code]] == []


def test_each_way_to_launch_refuses_a_bad_size_with_hips_code_for_it(ckit, tmp_path):
    (tmp_path / "sizes.hip").write_text("""#include <hip/hip_runtime.h>
        #include <cstdio>
        __global__ void nothing() {}
        extern "C" hipError_t hipGetFuncBySymbol(hipFunction_t*, const void*);
        extern "C" hipError_t hipHccModuleLaunchKernel(hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned,
            unsigned, size_t, hipStream_t, void**, void**, hipEvent_t, hipEvent_t);
        int main() {
            hipFunction_t function;
            void* none[1] = {};
            if (hipGetFuncBySymbol(&function, (const void*)nothing) != hipSuccess) return 1;
            for (const dim3 size : {dim3(0, 64), dim3(1, 0), dim3(1, 1025), dim3(2, 64)}) {
                const unsigned blocks = size.x, threads = size.y;
                std::printf("%u x %u: %d %d\\n", blocks, threads, hipLaunchKernel((const void*)nothing, blocks, threads, none, 0, 0),
                            hipModuleLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, 0, none, nullptr));
            }
            std::printf("hcc: %d\\n", hipHccModuleLaunchKernel(function, 128, 1, 1, 64, 1, 1, 0, 0, none, nullptr, 0, 0));
            return hipDeviceSynchronize();
        }""")
    compiler = ckit.json("doctor")["compiler"]
    subprocess.run([compiler, "sizes.hip", "--offload-arch=gfx942", HIP_LIBRARY, "-o", "sizes"], cwd=tmp_path, check=True)
    answer = ckit.json("run", "--sim", tmp_path / "sizes", status=None)
    value, configuration = 1, 9
    refusals = [f"{size}: {configuration} {value}" for size in ("0 x 64", "1 x 0", "1 x 1025")]
    assert re.findall(r"^(?:\d+ x \d+|hcc): .*", answer["output"], re.MULTILINE) == [*refusals, "2 x 64: 0 0", "hcc: 0"]
    assert answer["launches"] == 3


def test_a_debugger_may_ask_for_the_runtimes_build():
    asked = ask_hip("""hip.amd_dbgapi_get_build_name.restype = hip.amd_dbgapi_get_git_hash.restype = c_char_p
print(hip.amd_dbgapi_get_build_name(), hip.amd_dbgapi_get_git_hash(), hip.amd_dbgapi_get_build_id())""")
    assert asked == ["b'ckit simulator' b'' 0"]


def test_podman_without_a_terminal_takes_the_default_image_and_a_short_name_gets_advice(ckit, tmp_path):
    """This Podman has no container, and notes the image that it would have pulled."""
    script(tmp_path / "bin/podman", f"""case $1 in
        info) echo '{{}}';;
        container) echo 'Error: no such container' >&2; exit 125;;
        run) while [ "$1" != -- ]; do shift; done
            case ${{2%%/*}} in *.*) echo "$2" >{tmp_path}/pulled;;
            *) echo 'Error: short-name resolution enforced but cannot prompt without a TTY' >&2; exit 125;; esac;;
        esac""")
    (tmp_path / "CMakeLists.txt").write_text("project(mine)\n")
    ckit.env["CKIT_CONTAINER_ENGINE"] = str(tmp_path / "bin/podman")
    refused = ckit("docker", "start", cwd=tmp_path, env={"CK_DOCKER_IMAGE": "rocm/dev:7"}, status=None)
    assert "write docker.io/ before its name" in refused.stderr and not (tmp_path / "pulled").exists()
    ckit("docker", "start", cwd=tmp_path, status=None)
    assert (tmp_path / "pulled").read_text().startswith("docker.io/rocm/")


def test_rootless_podman_under_selinux_gets_crun_and_no_labels(ckit, tmp_path):
    info = {"host": {"security": {"rootless": True, "selinuxEnabled": True}, "ociRuntime": {"name": "runc"}}}
    script(tmp_path / "bin/crun", "exit 1")
    script(tmp_path / "bin/podman", f"""case $1 in
        info) echo '{json.dumps(info)}';;
        container) echo 'Error: no such container' >&2; exit 125;;
        run) echo "$@" >{tmp_path}/words;;
        esac""")
    (tmp_path / "CMakeLists.txt").write_text("project(mine)\n")
    ckit.env.update(CKIT_CONTAINER_ENGINE=str(tmp_path / "bin/podman"), PATH=f"{tmp_path}/bin:{ckit.env['PATH']}")
    ckit("docker", "start", cwd=tmp_path, status=None)
    words = set((tmp_path / "words").read_text().split())
    assert {"--runtime=crun", "--group-add=keep-groups", "--security-opt=label=disable"} <= words


@pytest.mark.parametrize("info, advice", [('{"SecurityOptions": ["name=rootless"]}', "setfacl"), ("{}", "usermod")])
def test_only_an_engine_that_keeps_groups_gets_the_advice_to_join_one(ckit, tmp_path, info, advice):
    """Its container is this machine, with a rocminfo that may not open the GPU."""
    script(tmp_path / "inside/rocminfo", "echo 'Unable to open /dev/kfd read-write: Permission denied'; exit 1")
    engine = script(tmp_path / "docker", f"""case $1 in
        info) echo '{info}';;
        container) echo '[{{"Name": "/mine", "State": {{"Running": true}}}}]';;
        exec) shift 3; PATH={tmp_path}/inside:$PATH exec "$@";;
        esac""")
    ckit("remote", "add", "box", "--container", "mine")
    checkup = ckit.json("doctor", "--on", "box", env={"CKIT_CONTAINER_ENGINE": str(engine)}, status=3)
    assert advice in {item["name"]: item["remedy"] for item in checkup["items"]}["GPU"]


@pytest.fixture
def profile(ckit, tmp_path):
    """Profiles a program on a pretend GPU. `before` is run by sh before the stand-in rocprofv3, with its arguments."""
    rows = ["Dispatch_ID,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp"]
    rows += [f"1,_Z4copyPDF16_,{counter},1,2" for counter in ("SQ_WAVES,4", "SQ_INSTS_LDS,0")]
    (tmp_path / "recording.csv").write_text("\n".join(rows) + "\n")
    ckit.env["PATH"] = f"{tmp_path}/bin:{STAND_INS}:{ckit.env['PATH']}"
    ckit.env.update(STAND_IN_RECORDING=str(tmp_path / "recording.csv"), STAND_IN_LOG=str(tmp_path / "calls"))

    def run(*words, before="", **options):
        script(tmp_path / "bin/rocprofv3", f'{before}\nexec {STAND_INS}/rocprofv3 "$@"')
        return ckit.json("profile", "--counters", "SQ_WAVES,SQ_INSTS_LDS", *words, "/bin/true", **options)

    return run


def test_a_kernel_is_chosen_by_ckits_name_for_it_though_rocprofv3_leaves_it_mangled(profile):
    assert profile("--kernel", r"(?i)^COPY\b")["kernels"][0]["counters"]["SQ_WAVES"] == 4


def test_all_passes_have_one_gpu(profile, fixtures, tmp_path):
    script(tmp_path / "bin/amd-smi", f'echo $1 >>{tmp_path}/asked; cat "{fixtures}/hosts/amd-smi-$1.json"')
    profile(before=f"echo $ROCR_VISIBLE_DEVICES >>{tmp_path}/gpus", env={"CKIT_LOCK_DIR": str(tmp_path)})
    assert (tmp_path / "gpus").read_text().split() == ["GPU-00000000000000c3"] * 2
    assert (tmp_path / "asked").read_text().split() == ["list", "metric"]


def test_a_run_is_given_the_runtimes_uuid_where_amd_smi_has_another(ckit, fixtures, tmp_path):
    script(tmp_path / "bin/amd-smi", f'cat "{fixtures}/hosts/amd-smi-$1.json"')
    agent = "Agent 1\\n Name: gfx942\\n Uuid: GPU-%s\\n Device Type: GPU\\n BDFID: %d\\n Compute Unit: 304\\n"
    script(tmp_path / "bin/rocminfo", f"printf '{agent}' 5b 0x2600 5c 0x4600 5a 0x0500")
    ckit.env.update(PATH=f"{tmp_path}/bin:{ckit.env['PATH']}", CKIT_LOCK_DIR=str(tmp_path))
    shown = ckit.json("run", script(tmp_path / "show", "echo $ROCR_VISIBLE_DEVICES"))
    assert (shown["device"], shown["output"]) == ("gpu", "GPU-000000000000005c\n")


@pytest.mark.parametrize("flag, release", [("--pmc", "6.3"), ("--att", "7.0")])
def test_an_older_rocprofv3_is_told_which_release_has_the_flag(profile, flag, release):
    older = f'case $* in *{flag}*) echo "rocprofv3: error: unrecognized arguments: {flag}" >&2; exit 2;; esac'
    assert f"ROCm {release}" in profile("--att", before=older, status=3)["error"]["next_step"]


def test_a_rocprofv3_without_csv_is_asked_for_its_database(profile):
    newer = """[ $2 = rocpd ] || { echo "error: argument --output-format: invalid choice: '$2'" >&2; exit 2; }
        shift 2; set -- --output-format csv "$@" """
    assert profile(before=newer)["kernels"][0]["counters"]["SQ_WAVES"] == 4


def test_a_radeons_zeros_are_not_believed_unless_its_clock_is_fixed(profile):
    assert profile()["kernels"][0]["counters"] == {"SQ_WAVES": 4, "SQ_INSTS_LDS": 0}
    radeon = profile(env={"STAND_IN_TARGET": "gfx1100"})
    assert radeon["kernels"][0]["counters"] == {"SQ_WAVES": 4} and "STABLE_STD" in json.dumps(radeon["notices"])


@pytest.mark.parametrize("shares, is_part", [((60.0, 15.5), True), ((80.0, 20.0), False), ((0.8, 0.2), False)])
def test_a_part_of_a_statistics_file_is_named_as_one(ckit, tmp_path, shares, is_part):
    rows = [f"kernel{n},1,{100 - n},{share}" for n, share in enumerate(shares)]
    (tmp_path / "kernel_stats.csv").write_text("\n".join(["Name,Calls,TotalDurationNs,Percentage", *rows, ""]))
    notices = ckit.json("profile", "--from", tmp_path / "kernel_stats.csv")["notices"]
    assert any("% of the run" in notice for notice in notices) == is_part


@pytest.mark.parametrize("limit", [{"SLURM_MEM_PER_NODE": "4000"}, {"SLURM_MEM_PER_CPU": "500", "SLURM_CPUS_ON_NODE": "8"}])
def test_a_build_keeps_within_the_memory_of_its_slurm_job(ckit, tmp_path, limit):
    script(tmp_path / "bin/ninja", f'echo "$@" >{tmp_path}/words; exit 1')
    (tmp_path / "kernel.hip").write_text("int main() {}\n")
    job = {"PATH": f"{tmp_path}/bin:{ckit.env['PATH']}", "SLURM_CPUS_PER_TASK": "8", **limit}
    ckit("run", "--sim", tmp_path / "kernel.hip", env=job, status=1)
    words = (tmp_path / "words").read_text().split()
    assert words[words.index("-j") + 1] == "1"
