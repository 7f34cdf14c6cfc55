#!/usr/bin/env python3
"""A warm `ckit remote run true` with no change in a tree of 10,000 files, beside plain `rsync -a` followed by `ssh`.

It starts an sshd of its own on loopback, with keys of its own.
"""

import argparse
import getpass
import json
import os
import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

CKIT = Path(__file__).resolve().parents[1] / "build/bin/ckit"
TARGET_RATIO = 0.5


def start_sshd(folder: Path) -> subprocess.Popen[bytes]:
    """The host is `bench` in the file ssh_config."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key"], check=True)
    (folder / "known").write_text("bench " + (folder / "key.pub").read_text())
    (folder / "ssh_config").write_text(
        f"HostName 127.0.0.1\nPort {port}\nUser {getpass.getuser()}\nHostKeyAlias bench\n"
        f"IdentityFile {folder}/key\nIdentitiesOnly yes\nUserKnownHostsFile {folder}/known\nControlPersist 5\n"
    )
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/key\nAuthorizedKeysFile {folder}/key.pub\n"
        f"StrictModes no\nPasswordAuthentication no\nPidFile none\nSetEnv HOME={folder}\n"
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    server = subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", folder / "sshd_config", "-E", folder / "log"])
    while server.poll() is None and not ((folder / "log").exists() and "listening" in (folder / "log").read_text()):
        time.sleep(0.05)
    return server


def make_tree(tree: Path, files: int) -> None:
    for number in range(files):
        path = tree / f"library/op_{number // 1000}/group_{number // 20}/device_instance_{number}.cpp"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"// instance {number}\n" * 50)
    subprocess.run(["git", "init", "-q"], cwd=tree, check=True)
    subprocess.run(["git", "add", "."], cwd=tree, check=True)


def seconds(commands: list[list[str]], folder: Path) -> float:
    env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")} | {"HOME": str(folder)}
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command, cwd=folder / "tree", env=env, check=True, capture_output=True)
    return time.perf_counter() - start


def measure(folder: Path, rounds: int) -> dict[str, float]:
    config = str(folder / "ssh_config")
    ours = [[str(CKIT), "remote", "run", "--on", "bench", "true"]]
    plain = [
        ["rsync", "-a", "--exclude=.git", "-e", f"ssh -F {config}", "./", "bench:" + str(folder / "plain")],
        ["ssh", "-F", config, "bench", "true"],
    ]
    seconds([[str(CKIT), "remote", "add", "bench", "--ssh", "bench", "--ssh-config", config], *plain, *ours], folder)
    pairs = [(seconds(ours, folder), seconds(plain, folder)) for _ in range(rounds)]
    own, baseline = (statistics.median(times) for times in zip(*pairs))
    return {"ckit_seconds": own, "rsync_and_ssh_seconds": baseline, "ratio": own / baseline, "target": TARGET_RATIO}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_tree(folder / "tree", arguments.files)
        server = start_sshd(folder)
        try:
            figures = measure(folder, arguments.rounds)
        finally:
            server.terminate()
            server.wait()
    print(json.dumps({key: round(value, 3) for key, value in figures.items()}))
    return 0 if figures["ratio"] <= TARGET_RATIO else 1


if __name__ == "__main__":
    raise SystemExit(main())
