"""Sessions, sync, files and jobs over Debian's real sshd."""

import os
import pty
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import script, wait_for
from servers import AWKWARD, Family, pretend_rocminfo, probe_project
from servers.sshd import Sshd


@pytest.fixture(scope="module")
def sshd(tmp_path_factory):
    server = Sshd(tmp_path_factory.mktemp("sshd"))
    yield server
    server.stop()


class Project:
    """A repository whose default host is the SSH session `node`."""

    def __init__(self, ckit, root):
        self.ckit, self.root = ckit, root

    def __call__(self, *words, **options):
        return self.ckit("-C", self.root, *words, **options)

    def json(self, *words, **options):
        return self.ckit.json("-C", self.root, *words, **options)

    def start(self, *words, **options):
        return self.ckit.start("-C", self.root, *words, **options)

    def write(self, name, text="text"):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def sync(self, *words):
        answer = self.json("remote", "sync", *words)
        self.there = Path(answer["tree"])
        return answer["sent"], answer["deleted"]

    def files_there(self):
        return {str(p.relative_to(self.there)) for p in self.there.rglob("*") if p.is_symlink() or p.is_file()}


@pytest.fixture
def project(ckit, sshd, git, tmp_path):
    ckit("remote", "add", "node", *sshd.options())
    project = Project(ckit, tmp_path / "my 'project'")
    project.write(".ckit.toml", 'host = "node"\n')
    project.write(".gitignore", "*.o\n")
    project.write("src/a.cpp", "one")
    git(project.root, "init", "-q")
    git(project.root, "add", ".")
    git(project.root, "commit", "-qm", "Start")
    return project


def test_sessions_are_added_by_many_at_once_and_comments_stay(ckit):
    file = ckit.home / ".config/ckit/hosts.toml"
    file.parent.mkdir(parents=True)
    original = '# lab machines\nversion = 1\n\n[sessions.old]\nssh = "old.invalid" # the loud one\n'
    file.write_text(original)
    names = [f"s{number}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: ckit("remote", "add", name, "--ssh", "a.invalid", "--setup", "a 'b'\n\"c\""), names))
        sessions = ckit.json("remote", "list")["sessions"]
        list(pool.map(lambda name: ckit("remote", "remove", name), names))
    assert [session["name"] for session in sessions] == ["old", *names]
    assert sessions[1]["settings"] == {"ssh": "a.invalid", "setup": "a 'b'\n\"c\""}
    assert file.read_text() == original


@pytest.mark.parametrize(
    "words, cause",
    [
        (["remote", "add", "a"], "does not say where"),
        (["remote", "add", "a b", "--ssh", "a.invalid"], "cannot name a session"),
        (["remote", "add", "local", "--ssh", "a.invalid"], "built in"),
        (["remote", "add", "a", "--ssh=-v"], "no SSH destination"),
        (["remote", "add", "a", "--container=--help"], "cannot name a container"),
        (["remote", "add", "a", "--image", "i", "--partition", "p"], "both"),
        (["remote", "remove", "a"], "no session named 'a'"),
        (["remote", "run", "--on", "a", "true"], "no session named 'a'"),
        (["job", "follow", "../../etc"], "no job's id"),
        (["job", "cancel", "local-0000000"], "no job local-0000000"),
    ],
)
def test_bad_usage_names_its_cause(ckit, words, cause):
    assert cause in ckit(*words, status=2).stderr


def test_a_default_host_that_is_missing_can_be_added(ckit, tmp_path):
    (tmp_path / ".ckit.toml").write_text('host = "lab"\n')
    assert "no session named 'lab'" in ckit("remote", "run", "true", cwd=tmp_path, status=2).stderr
    assert "* lab" in ckit("remote", "add", "lab", "--ssh", "lab.invalid", cwd=tmp_path).stdout


def test_arguments_streams_and_status_arrive_verbatim(project):
    program = 'printf "<%s>" "$@" "$V"; echo oops >/dev/stderr; echo again >/dev/stderr; exit 255'
    done = project("remote", "run", "-e", "V=$x 'y'", "sh", "-c", program, "sh", *AWKWARD, "", status=255)
    assert done.stdout == "".join(f"<{word}>" for word in [*AWKWARD, "", "$x 'y'"])
    assert done.stderr.endswith("oops\nagain\n")
    assert project.json("remote", "run", "cat src/a.cpp | tr a-z A-Z")["output"] == "ONE"
    assert project.json("remote", "run", "no-such-program", "x", status=127)["exit_status"] == 127


def test_one_connection_serves_all_commands_and_login_noise_is_dropped(project, sshd):
    project.sync()
    before = sshd.relay.connections
    (sshd.home / ".bashrc").write_text("echo Welcome; echo Maintenance at noon >&2; touch ~/greeted\n")
    try:
        done = project("remote", "run", "echo", "hello")
    finally:
        (sshd.home / ".bashrc").unlink()
    assert (done.stdout, done.stderr, sshd.relay.connections) == ("hello\n", "", before)
    assert (sshd.home / "greeted").exists()


def test_a_jump_host_and_setup_lines(project, sshd):
    project("remote", "add", "inner", *sshd.options("inner"), "--setup", "echo loading; export FROM=module")
    assert project("remote", "run", "--on", "inner", "cat src/a.cpp; echo $FROM").stdout == "onemodule\n"


@pytest.mark.parametrize("host", ["stranger", "behind-stranger"])
def test_an_unknown_host_key_is_refused_without_a_prompt(project, sshd, tmp_path, host):
    script(tmp_path / "ask", f"touch {tmp_path}/asked; echo no")
    project("remote", "add", "new", *sshd.options(host))
    env = {"SSH_ASKPASS": str(tmp_path / "ask"), "DISPLAY": ":none"}
    error = project.json("remote", "run", "--on", "new", "true", env=env, status=3)["error"]
    assert "cannot start a shell on new" in error["cause"] and "check the host's key" in error["next_step"]
    assert not (tmp_path / "asked").exists()


def test_a_user_at_a_terminal_is_asked_about_the_host_key(project, sshd):
    project("remote", "add", "new", *sshd.options("stranger"))
    pid, terminal = pty.fork()
    if pid == 0:
        words = [project.ckit.program, "-C", project.root, "remote", "run", "--on", "new", "true"]
        os.execve(words[0], words, project.ckit.env)
    seen = b""
    while b"(yes/no" not in seen:
        seen += os.read(terminal, 4096)
    os.write(terminal, b"no\n")
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 3


def test_sync_sends_the_working_tree_and_no_more(project, git, tmp_path):
    library = tmp_path / "library"
    library.mkdir()
    (library / "lib.hpp").write_text("lib")
    (library / ".gitignore").write_text("*.tmp\n")
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        git(library, *words)
    git(project.root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "third")
    for name in ["src/a.cpp", "src/a.o", "third/new.hpp", "third/x.tmp", "out/CMakeCache.txt", "out/bin/x", "-", *AWKWARD]:
        project.write(name, name)
    script(project.root / "tool.sh", "true")
    (project.root / "link").symlink_to("src")

    project.sync()
    expected = {".ckit.toml", ".gitignore", ".gitmodules", "src/a.cpp", "tool.sh", "link", "-", *AWKWARD}
    assert project.files_there() == expected | {"third/lib.hpp", "third/.gitignore", "third/new.hpp"}
    assert all((project.there / name).read_text() == name for name in ["src/a.cpp", *AWKWARD])
    assert os.access(project.there / "tool.sh", os.X_OK) and os.readlink(project.there / "link") == "src"
    assert project.sync() == (0, 0)
    for name in AWKWARD:
        (project.root / name).unlink()
    assert project.sync() == (0, len(AWKWARD)) and not project.files_there() & set(AWKWARD)


def test_ignore_rules_hold_outside_a_repository(project):
    shutil.rmtree(project.root / ".git")
    project.write("src/a.o")
    project.sync()
    assert project.files_there() == {".ckit.toml", ".gitignore", "src/a.cpp"}


def test_only_changed_files_get_a_new_time(project):
    project.write("b.cpp", "two")
    project.sync()
    times = lambda: [(project.there / name).stat().st_mtime_ns for name in ("src/a.cpp", "b.cpp")]
    before = times()
    project.write("src/a.cpp", "one")
    project.write("b.cpp", "TWO")
    os.utime(project.root / "b.cpp", (1000, 1000))
    assert project.sync() == (1, 0)
    assert times()[0] == before[0] and times()[1] > before[1] and (project.there / "b.cpp").read_text() == "TWO"


def test_sync_deletes_only_its_own_and_restores_what_is_missing(project, cache):
    project.write("old/gone.cpp")
    project.write("kept/gone.cpp")
    project.sync()
    (project.there / "kept/result.csv").write_text("theirs")
    (project.there / "src/a.cpp").unlink()
    for folder in (project.root / "old", project.root / "kept", cache / "ckit/sync"):
        shutil.rmtree(folder)
    assert project.sync() == (1, 2)
    assert project.files_there() == {".ckit.toml", ".gitignore", "src/a.cpp", "kept/result.csv"}
    assert not (project.there / "old").exists()


def test_files_links_and_folders_trade_places(project):
    project.write("was-file")
    project.write("was-folder/inside")
    (project.root / "was-link").symlink_to("src")
    project.sync()
    (project.root / "was-file").unlink()
    (project.root / "was-link").unlink()
    shutil.rmtree(project.root / "was-folder")
    for name in ("was-file/inside", "was-folder", "was-link/a.cpp"):
        project.write(name, "one")
    project.sync()
    assert {name for name in project.files_there() if "was" in name} == {"was-file/inside", "was-folder", "was-link/a.cpp"}


@pytest.mark.parametrize("name, local", [("src/a.cpp", "one"), ("src/a.cpp", "new"), ("src/a.cpp", None), ("b", "new")])
def test_an_edit_on_the_host_is_never_lost(project, name, local):
    project.sync()
    (project.there / name).write_text("won")
    project.write("other")
    if local is None:
        (project.root / name).unlink()
    elif local != "one":
        project.write(name, local)
    assert f"edited on node: {name}" in project("remote", "run", "true", status=1).stderr
    assert (project.there / name).read_text() == "won" and not (project.there / "other").exists()

    answer = project.json("remote", "sync", "--force")
    assert answer["replaced"] == [name] and (Path(answer["backup"]) / name).read_text() == "won"
    assert (project.there / name).read_text() == local if local else not (project.there / name).exists()


def test_a_cut_in_mid_sync_leaves_the_tree_as_it_was(project, sshd):
    project.sync()
    project.write("src/a.cpp", "two")
    (project.root / "zz.bin").write_bytes(os.urandom(4 << 20))
    sshd.relay.bytes_until_cut = 2 << 20
    assert "run the command again" in project("remote", "sync", status=3).stderr
    assert (project.there / "src/a.cpp").read_text() == "one" and not (project.there / "zz.bin").exists()
    project.write("src/a.cpp", "three")
    assert project.sync() == (2, 0)
    assert (project.there / "zz.bin").read_bytes() == (project.root / "zz.bin").read_bytes()
    assert not list(project.there.parent.glob(project.there.name + ".sync/stage*"))


def test_two_clients_at_once(project):
    for number in range(200):
        project.write(f"many/{number}", str(number))
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(lambda _: project("remote", "run", "ls many | wc -l").stdout, range(2)))
    assert answers == ["200\n"] * 2 and project.sync() == (0, 0)


def test_a_job_survives_a_cut_and_no_output_is_lost_or_doubled(project, sshd, tmp_path):
    client = project.start("remote", "run", f"seq 3; until [ -e {tmp_path}/go ]; do sleep 0.1; done; seq 4 6; exit 7")
    assert [client.stdout.readline() for _ in range(3)] == ["1\n", "2\n", "3\n"]
    sshd.relay.cut()
    (tmp_path / "go").touch()
    out, err = client.communicate()
    assert (out, client.returncode) == ("4\n5\n6\n", 7) and "reconnecting" in err


@pytest.mark.parametrize("host", ["node", "local"])
def test_a_job_outlives_its_client_and_is_listed_followed_and_cancelled(project, tmp_path, host):
    family = Family(tmp_path)
    client = project.start("remote", "run", "--on", host, family.command)
    assert client.stdout.readline() == "started\n"
    client.kill()
    client.communicate()

    (job,) = [job for job in project.ckit.json("job", "list")["jobs"] if str(tmp_path) in job["title"]]
    assert job["state"] == "running" and len(family.survivors()) == 4
    followed = project.ckit.json("job", "follow", job["job"], "--wait", "0")
    assert (followed["state"], followed["output"]) == ("running", "started\n")
    assert project.ckit.json("job", "cancel", job["job"])["state"] == "cancelled"
    assert family.survivors() == []
    assert project.json("job", "follow", job["job"], status=1)["state"] == "cancelled"


def test_a_timeout_ends_the_process_tree(project, tmp_path):
    family = Family(tmp_path)
    assert project.json("remote", "run", "--timeout", "2", family.command, status=1)["state"] == "timed-out"
    assert family.survivors() == []


def test_an_interrupt_ends_the_process_tree(project, tmp_path):
    family = Family(tmp_path)
    client = project.start("remote", "run", family.command)
    family.pids()
    client.send_signal(signal.SIGINT)
    client.communicate()
    assert client.returncode == 130 and family.survivors() == []


def test_long_output_is_cut_and_can_be_paged(project):
    answer = project.json("remote", "run", "seq", "4000")
    assert len(answer["output"]) < 9000 and answer["output"].endswith("3999\n4000\n") and "left out" in answer["output"]
    pages = [{"more": True, "next_offset": 0, "output": ""}]
    while pages[-1]["more"]:
        pages.append(project.json("job", "follow", answer["job"], "--offset", pages[-1]["next_offset"]))
    assert "".join(page["output"] for page in pages) == "".join(f"{n}\n" for n in range(1, 4001))


def test_compiler_errors_have_local_paths_in_a_later_follow_too(project):
    project.write("src/a.cpp", "int x = ;\n")
    line = 'pwd; g++ -fsyntax-only -fdiagnostics-color=always "$PWD/a.cpp"'
    job = project.ckit.json("remote", "run", "--detach", line, cwd=project.root / "src")["job"]
    answer = project.ckit.json("job", "follow", job, status=1)
    assert f"{project.root}/src/a.cpp:1:9" in answer["errors"]
    assert "/.ckit/trees/" in answer["output"] and answer["output"].endswith("/src\n")


def test_files_are_read_written_uploaded_and_downloaded(project, tmp_path):
    project.sync()
    for name in AWKWARD:
        path = f"data/{name}"
        project("remote", "write", path, "x" + name)
        project("remote", "download", path, f"{tmp_path}/down/")
    assert {p.name: p.read_text() for p in (tmp_path / "down").iterdir()} == {name: "x" + name for name in AWKWARD}
    assert "--force" in project("remote", "download", "data/*", tmp_path / "down", status=2).stderr
    assert project("remote", "read", "data/*").stdout == "x*"
    project("remote", "read", "data/absent", status=2)

    project("remote", "upload", tmp_path / "down", "up $(here)")
    assert sorted(os.listdir(project.there / "up $(here)")) == sorted(AWKWARD)
    project("remote", "download", "up $(here)", tmp_path / "back")
    assert sorted(os.listdir(tmp_path / "back")) == sorted(AWKWARD)

    project("remote", "write", "~/long", "a" + "é" * 6000)
    first = project.json("remote", "read", "~/long")
    second = project.json("remote", "read", "~/long", "--offset", first["next_offset"])
    assert (first["content"] + second["content"], second["next_offset"]) == ("a" + "é" * 6000, None)


@pytest.fixture
def three_gpus(sshd, fixtures):
    """amd-smi shows one busy GPU and two idle ones."""
    script(sshd.bin / "amd-smi", f'cat "{fixtures}/hosts/amd-smi-$1.json"')
    yield
    (sshd.bin / "amd-smi").unlink()


def test_each_run_locks_an_idle_gpu_for_as_long_as_its_job_lasts(project, three_gpus):
    hold = ["remote", "run", "--with-gpu", "--detach", "echo $ROCR_VISIBLE_DEVICES; sleep 300"]
    jobs = [project.json(*hold)["job"] for _ in range(2)]
    gpu_of = lambda job: wait_for(lambda: project.json("job", "follow", job, "--wait", "0")["output"], "output")
    assert [gpu_of(job) for job in jobs] == ["GPU-00000000000000c3\n", "GPU-00000000000000b2\n"]
    assert "busy or locked" in project("remote", "run", "--with-gpu", "--timeout", "0.1", "true", status=3).stderr

    waiting = project.start("remote", "run", "--with-gpu", "echo $ROCR_VISIBLE_DEVICES")
    assert "waiting for an idle GPU" in waiting.stderr.readline()
    project("job", "cancel", jobs[1])
    assert waiting.communicate()[0] == "GPU-00000000000000b2\n"
    project("job", "cancel", jobs[0])


def test_build_and_test_work_on_the_host_and_answer_with_local_paths(project, sshd, three_gpus, fixtures, git, tmp_path):
    root = probe_project(fixtures, git, tmp_path / "probe")
    on_node = lambda *words, **options: project.ckit.json("--on", "node", *words, cwd=root, **options)
    assert "simulator needs ckit installed on node" in on_node("test", "test_echo", status=3)["error"]["cause"]

    pretend_rocminfo(sshd.bin, "gfx90a")
    try:
        answer = on_node("test", "test_echo", "--", *AWKWARD)
        (root / "probe.c").write_text("int x = ;\n")
        broken = on_node("build", "test_echo", status=1)
    finally:
        (sshd.bin / "rocminfo").unlink()
    assert (answer["verdict"], answer["device"], answer["gpu"]) == ("pass", "gpu", "gfx90a")
    assert answer["output"].startswith("".join(f"<{word}>" for word in AWKWARD) + f"\n{root}/probe.c:")
    assert "ROCR_VISIBLE_DEVICES=GPU-00000000000000c3" in answer["output"] and not (root / "build").exists()
    assert f"{root}/probe.c:1:9" in Path(broken["log"]).read_text()


def test_the_hosts_own_ckit_simulates_and_findings_have_local_paths(project, sshd):
    project.write(
        "past_end.hip",
        "#include <hip/hip_runtime.h>\n"
        "__global__ void fill(int* to) { to[threadIdx.x] = 1; }\n"
        "int main() { int* to; (void)hipMalloc(&to, 16); fill<<<1, 64>>>(to); return hipDeviceSynchronize(); }\n",
    )
    (sshd.bin / "ckit").symlink_to(project.ckit.program)
    try:
        finding = project.json("check", "past_end.hip", status=1)["findings"][0]
    finally:
        (sshd.bin / "ckit").unlink()
    assert (finding["kind"], finding["file"], finding["line"]) == ("out-of-bounds", f"{project.root}/past_end.hip", 2)
