"""Debian's sshd, behind a relay that a test can cut as a network would."""

import getpass
import os
import select
import socket
import subprocess
import threading
from pathlib import Path

from helpers import wait_for

from . import SYSTEM_PATH, end_marked, free_port, program


class Relay:
    def __init__(self, target):
        self.target = target
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.sockets = []
        self.connections = 0
        self.bytes_until_cut = None
        self.acceptor = threading.Thread(target=self.accept, daemon=True)
        self.acceptor.start()

    def accept(self):
        while True:
            try:
                client, _ = self.listener.accept()
            except OSError:
                return
            self.connections += 1
            server = socket.create_connection(("127.0.0.1", self.target))
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.sockets += [client, server]
            threading.Thread(target=self.pump, args=(client, server), daemon=True).start()

    def pump(self, client, server):
        with client, server:
            try:
                while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                    (server if source is client else client).sendall(data)
                    if self.bytes_until_cut is not None:
                        self.bytes_until_cut -= len(data)
                        if self.bytes_until_cut < 0:
                            self.cut()
            except OSError:
                pass

    def stop(self):
        # A close alone leaves the thread in accept(), where it can take a connection that is meant for a later relay.
        self.listener.shutdown(socket.SHUT_RDWR)
        self.acceptor.join()
        self.listener.close()
        self.cut()

    def cut(self):
        self.bytes_until_cut = None
        while self.sockets:
            try:
                self.sockets.pop().shutdown(socket.SHUT_RDWR)
            except OSError:
                pass


class Sshd:
    """The config file has `node`, `inner` (the same, by way of the jump host `gate`) and `stranger` (key unknown)."""

    def __init__(self, folder, path=SYSTEM_PATH, **variables):
        sshd = program("sshd", "openssh-server")
        self.home, self.bin, self.config = folder / "home", folder / "bin", folder / "ssh_config"
        self.home.mkdir()
        self.bin.mkdir()
        self.port = free_port()
        self.mark = f"TEST_SSHD={folder}"
        for key in ("host_key", "user_key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        variables = {"HOME": self.home, "PATH": f"{self.bin}:{path}", "CKIT_LOCK_DIR": folder, **variables}
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/host_key\nPidFile none\nUsePAM no\n"
            f"AuthorizedKeysFile {folder}/user_key.pub\nStrictModes no\nPasswordAuthentication no\n"
            f"KbdInteractiveAuthentication no\nPermitOpen 127.0.0.1:{self.port}\nPermitUserRC no\n"
            f"SetEnv {self.mark} {' '.join(f'{name}={value}' for name, value in variables.items())}\n"
        )
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)  # its service would make this empty folder
        log = folder / "sshd.log"
        self.process = subprocess.Popen([sshd, "-D", "-f", folder / "sshd_config", "-E", log])
        wait_for(lambda: log.exists() and "listening" in log.read_text(), "sshd")
        self.relay = Relay(self.port)
        (folder / "known_hosts").write_text("test " + (folder / "host_key.pub").read_text())
        self.config.write_text(
            f"Host inner\n Port {self.port}\n ProxyJump gate\nHost direct\n Port {self.port}\n"
            f"Host stranger\n HostKeyAlias stranger\nHost behind-stranger\n Port {self.port}\n ProxyJump stranger\n"
            f"Host *\n HostName 127.0.0.1\n Port {self.relay.port}\n User {getpass.getuser()}\n HostKeyAlias test\n"
            f" IdentityFile {folder}/user_key\n IdentitiesOnly yes\n IdentityAgent none\n"
            f" UserKnownHostsFile {folder}/known_hosts\n GlobalKnownHostsFile /dev/null\n"
        )

    def options(self, host="node"):
        return ["--ssh", host, "--ssh-config", self.config]

    def stop(self):
        self.relay.stop()
        end_marked(self.mark)
        # The servers of open connections end too, and with them the clients that were kept for reuse.
        for child in Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text().split():
            for pid in [*Path(f"/proc/{child}/task/{child}/children").read_text().split(), child]:
                subprocess.run(["kill", pid], stderr=subprocess.DEVNULL, check=False)
        self.process.terminate()
        self.process.wait()
