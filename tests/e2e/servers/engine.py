"""A stand-in for Docker's Engine API, enough for the real client's run, exec, ps, inspect, start, stop, rm and info.

It really runs each command, with bubblewrap: the process sees this machine's programs, and the container's mounts.
It does not apply a container's user, groups or devices; tests read those from the request.
"""

import fcntl
import json
import os
import pty
import re
import secrets
import socket
import socketserver
import struct
import subprocess
import termios
import threading
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlsplit

from . import SYSTEM_PATH, end_marked, program

HIDDEN = {"home", "workspace", "trees"}


class Container:
    def __init__(self, name, request):
        self.id, self.name, self.request, self.running = secrets.token_hex(32), name, request, False
        self.mounts = [(mount["Source"], mount["Target"]) for mount in request["HostConfig"].get("Mounts") or []]
        self.mounts += [tuple(bind.split(":")[:2]) for bind in request["HostConfig"].get("Binds") or []]
        self.mark = f"TEST_CONTAINER={self.id}"

    def state(self):
        return "running" if self.running else "exited"

    def summary(self):
        image, status = self.request["Image"], "Up 1 second" if self.running else "Exited (0) 1 second ago"
        return {"Id": self.id, "Names": ["/" + self.name], "Image": image, "State": self.state(), "Status": status}

    def details(self):
        return {
            "Id": self.id,
            "Name": "/" + self.name,
            "State": {"Running": self.running, "Status": self.state()},
            "Config": {key: value for key, value in self.request.items() if key != "HostConfig"},
            "HostConfig": self.request["HostConfig"],
            "Mounts": [{"Type": "bind", "Source": source, "Destination": target} for source, target in self.mounts],
        }

    def spawn(self, words, path, **streams):
        line = ["bwrap"]
        for name in sorted(set(os.listdir("/")) - HIDDEN):
            link = os.path.islink(f"/{name}")
            line += ["--symlink", os.readlink(f"/{name}"), f"/{name}"] if link else ["--dev-bind", *[f"/{name}"] * 2]
        for source, target in self.mounts:
            line += ["--bind", source, target]
        line += ["--chdir", self.request.get("WorkingDir") or "/", "--", *words]
        variables = [f"PATH={path}", *(self.request.get("Env") or []), self.mark]
        return subprocess.Popen(line, env=dict(v.split("=", 1) for v in variables), start_new_session=True, **streams)

    def stop(self):
        self.running = False
        end_marked(self.mark)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def reply(self, status, value=None):
        body = b"" if value is None else json.dumps(value).encode()
        self.send_response(status)
        for header in (("Api-Version", "1.43"), ("Content-Type", "application/json"), ("Content-Length", len(body))):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def route(self):
        url = urlsplit(self.path)
        self.query = parse_qs(url.query)
        self.body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        kind, subject, verb = (re.sub(r"^/(v[\d.]+/)?", "", url.path).split("/") + ["", ""])[:3]
        if kind in ("_ping", "info"):
            self.reply(200, {"SecurityOptions": ["name=seccomp"]} if kind == "info" else None)
        elif kind == "exec":
            getattr(self, "exec_" + verb, lambda _: self.reply(200))(self.server.execs[subject])
        elif kind != "containers":
            self.reply(404, {"message": "pull access denied, repository does not exist"})
        elif subject == "json":
            self.reply(200, [c.summary() for c in self.server.containers.values() if c.running or "all" in self.query])
        elif subject == "create":
            self.create(self.query["name"][0])
        elif container := self.server.find(subject):
            getattr(self, "container_" + (verb or "remove"))(container)
        else:
            self.reply(404, {"message": f"No such container: {subject}"})

    do_GET = do_POST = do_HEAD = do_DELETE = route

    def create(self, name):
        container = Container(name, self.body)
        if "missing" in self.body["Image"]:
            self.reply(404, {"message": "No such image: " + self.body["Image"]})
        elif not all(os.path.exists(device["PathOnHost"]) for device in self.body["HostConfig"].get("Devices") or []):
            self.reply(500, {"message": "error gathering device information: no such file or directory"})
        elif not all(os.path.exists(source) for source, _ in container.mounts):
            self.reply(400, {"message": "bind source path does not exist"})
        elif self.server.containers.setdefault(name, container) is not container:
            self.reply(409, {"message": f'Conflict. The container name "/{name}" is already in use'})
        else:
            self.reply(201, {"Id": container.id, "Warnings": []})

    def container_json(self, container):
        self.reply(200, container.details())

    def container_wait(self, _):
        self.reply(200, {"StatusCode": 0})

    def container_start(self, container):
        if not container.running:
            first = container.spawn((container.request["Entrypoint"] or []) + container.request["Cmd"], self.server.path)
            threading.Thread(target=first.wait, daemon=True).start()
            container.running = True
        self.reply(204)

    def container_stop(self, container):
        container.stop()
        self.reply(204)

    def container_remove(self, container):
        if container.running and "force" not in self.query:
            self.reply(409, {"message": "cannot remove a running container"})
        else:
            self.server.containers.pop(container.name).stop()
            self.reply(204)

    def container_exec(self, container):
        if not container.running:
            self.reply(409, {"message": f"container {container.id} is not running"})
            return
        key = secrets.token_hex(32)
        self.server.execs[key] = {**self.body, "container": container}
        self.reply(201, {"Id": key})

    def exec_json(self, execution):
        self.reply(200, {"Running": False, "ExitCode": execution["status"]})

    def exec_start(self, execution):
        """Takes the connection over. As with the real engine, a client that leaves closes the input and no more."""
        self.close_connection = True
        self.wfile.write(b"HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n")
        container, words = execution["container"], execution["Cmd"]
        if execution["Tty"]:
            outer, inner = pty.openpty()
            streams = dict.fromkeys(("stdin", "stdout", "stderr"), inner)
            control = lambda: fcntl.ioctl(0, termios.TIOCSCTTY)
            process = container.spawn(words, self.server.path, preexec_fn=control, **streams)
            os.close(inner)
            sink, sources = open(os.dup(outer), "wb", 0), {None: open(outer, "rb", 0)}
        else:
            streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            process = container.spawn(words, self.server.path, bufsize=0, **streams)
            sink, sources = process.stdin, {1: process.stdout, 2: process.stderr}
        lock = threading.Lock()
        threading.Thread(target=self.pass_input, args=(sink,), daemon=True).start()
        readers = [threading.Thread(target=self.pass_output, args=(*item, lock), daemon=True) for item in sources.items()]
        for reader in readers:
            reader.start()
        execution["status"] = status if (status := process.wait()) >= 0 else 128 - status
        for reader in readers:
            reader.join(2)
        self.connection.shutdown(socket.SHUT_RDWR)

    def pass_input(self, sink):
        with sink:
            try:
                while data := self.rfile.read1(1 << 16):
                    sink.write(data)
            except (OSError, ValueError):
                pass

    def pass_output(self, stream, source, lock):
        with source:
            try:
                while data := source.read(1 << 16):
                    with lock:
                        self.connection.sendall(data if stream is None else struct.pack(">BxxxI", stream, len(data)) + data)
            except OSError:
                pass


class Engine(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True

    def __init__(self, folder):
        program("bwrap", "bubblewrap")
        super().__init__(str(folder / "engine.sock"), Handler)
        self.address = f"unix://{folder}/engine.sock"
        self.path = SYSTEM_PATH
        self.containers, self.execs = {}, {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request, client_address):
        """A client that a test has killed is no error."""

    def find(self, text):
        by_id = (container for container in self.containers.values() if container.id.startswith(text))
        return self.containers.get(text) or next(by_id, None)

    def stop(self):
        for container in self.containers.values():
            container.stop()
        self.shutdown()
        self.server_close()
