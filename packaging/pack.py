"""Packs a built tree as a wheel, a tarball and a .deb, which all hold the same files.

usage: pack.py BUILD_FOLDER OUTPUT_FOLDER

Only a tree that `./dev wheel` built is self-contained. Any other gives files for the machine that built it.
"""

from __future__ import annotations  # pip imports this file, with a Python as old as 3.8

import base64
import csv
import hashlib
import io
import json
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GLIBC = (2, 28)
GLIBC_LIBRARY = re.compile(r"(lib(c|m|dl|rt|pthread|util)|ld-linux[\w-]*)\.so\.\d")
DEBIAN_MACHINES = {"x86_64": "amd64", "aarch64": "arm64"}

# A wheel holds no links, and the program goes by the name that it was called by.
CK_DOCKER = b'#!/usr/bin/env bash\nexec -a ck-docker "$(dirname "$(readlink -f "$0")")/ckit" "$@"\n'


@dataclass(frozen=True)
class Project:
    version: str
    summary: str

    @staticmethod
    def read() -> "Project":
        found = re.search(r'project\(ckit VERSION (\S+) DESCRIPTION "(.*?)"', (ROOT / "CMakeLists.txt").read_text())
        assert found, "CMakeLists.txt names no version"
        return Project(found[1], found[2])

    def metadata(self) -> bytes:
        head = f"Metadata-Version: 2.1\nName: ckit\nVersion: {self.version}\nSummary: {self.summary}\nLicense: MIT\n"
        return (head + "Description-Content-Type: text/markdown\n\n").encode() + (ROOT / "README.md").read_bytes()


def cached(build: Path, name: str) -> str:
    found = re.search(rf"^{name}:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


def files_of(tree: Path) -> list[Path]:
    return sorted(path for path in tree.rglob("*") if path.is_file())


def add_licences(conda: Path, folder: Path) -> None:
    for name in re.findall(r"^[\w-]+", (ROOT / "packaging/conda/libraries.txt").read_text(), re.MULTILINE):
        records = (json.loads(path.read_text()) for path in (conda / "conda-meta").glob(f"{name}-[0-9]*.json"))
        record = next(record for record in records if record["name"] == name)
        texts = Path(record["extracted_package_dir"]) / "info/licenses"
        if name.startswith(("libgcc", "libstdcxx")):
            texts = conda / "share/licenses/gcc-libs"
        if record["license"] in ("blessing", "Unlicense"):  # the public domain has no text
            (folder / name).mkdir(parents=True)
        else:
            shutil.copytree(texts, folder / name)
        (folder / name / "ABOUT").write_text(f"{name} {record['version']}, under {record['license']}\n")


def require_only_glibc(tree: Path, conda: Path) -> None:
    """Holds the programs to what the wheel's name promises."""
    own = {path.name for path in files_of(tree)}
    for path in files_of(tree):
        if not path.read_bytes().startswith(b"\x7fELF"):
            continue
        facts = subprocess.check_output([conda / "bin/objdump", "-p", path], text=True)
        foreign = [name for name in re.findall(r"NEEDED +(\S+)", facts) if name not in own and not GLIBC_LIBRARY.fullmatch(name)]
        foreign += [f"glibc 2.{minor}" for minor in re.findall(r"GLIBC_2\.(\d+)", facts) if int(minor) > GLIBC[1]]
        if foreign:
            sys.exit(f"pack.py: {path.relative_to(tree)} is not self-contained: it needs {', '.join(foreign)}")


def write_wheel(tree: Path, project: Project, system: str, output: Path) -> Path:
    stem, tag = f"ckit-{project.version}", f"py3-none-{system}"
    entries: dict[str, tuple[bytes, int]] = {}
    for path in files_of(tree):
        name = path.relative_to(tree).as_posix()
        # The program itself is the script, so no Python starts before it. It finds lib/ and share/ beside its bin/.
        place = "scripts/" + path.name if path.parent == tree / "bin" else "data/" + name
        entries[f"{stem}.data/{place}"] = (CK_DOCKER if name == "bin/ck-docker" else path.read_bytes(), path.stat().st_mode)
    about = {
        "METADATA": project.metadata(),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: ckit\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
        "LICENSE": (ROOT / "LICENSE").read_bytes(),
    }
    entries.update({f"{stem}.dist-info/{name}": (data, 0o100644) for name, data in about.items()})

    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    for name, (data, _) in entries.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(data)])
    rows.writerow([f"{stem}.dist-info/RECORD", "", ""])
    entries[f"{stem}.dist-info/RECORD"] = (record.getvalue().encode(), 0o100644)

    wheel = output / f"{stem}-{tag}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, (data, mode) in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = mode << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel


def tar_of(folder: Path, name: str) -> bytes:
    def as_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "root", "root"
        entry.mode = 0o755 if entry.mode & 0o100 else 0o644
        return entry

    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz", compresslevel=6, format=tarfile.GNU_FORMAT) as archive:
        archive.add(folder, name, filter=as_root)
    return data.getvalue()


def write_tarball(tree: Path, project: Project, output: Path) -> Path:
    tarball = output / f"ckit-{project.version}-linux-{platform.machine()}.tar.gz"
    tarball.write_bytes(tar_of(tree, f"ckit-{project.version}"))
    return tarball


def write_deb(tree: Path, project: Project, output: Path) -> Path:
    """The format is that of deb(5). `tree` is the usr/ of an otherwise empty folder."""
    machine = DEBIAN_MACHINES[platform.machine()]
    fields = {
        "Package": "ckit",
        "Version": project.version,
        "Architecture": machine,
        "Maintainer": "The ckit authors",
        "Installed-Size": sum(path.lstat().st_size for path in files_of(tree)) // 1024,
        "Depends": "libc6 (>= {}.{})".format(*GLIBC),
        "Recommends": "cmake, ninja-build, git, python3, ccache, rsync, openssh-client",
        "Section": "devel",
        "Priority": "optional",
        "Description": project.summary,
    }
    with tempfile.TemporaryDirectory() as control:
        Path(control, "control").write_text("".join(f"{key}: {value}\n" for key, value in fields.items()))
        members = {"debian-binary": b"2.0\n", "control.tar.gz": tar_of(Path(control), "."), "data.tar.gz": tar_of(tree.parent, ".")}
    deb = output / f"ckit_{project.version}_{machine}.deb"
    with deb.open("wb") as archive:
        archive.write(b"!<arch>\n")
        for name, data in members.items():
            archive.write(f"{name:<16}{0:<12}{0:<6}{0:<6}{100644:<8}{len(data):<10}`\n".encode())
            archive.write(data + b"\n" * (len(data) % 2))
    return deb


def pack(build: Path, output: Path) -> list[Path]:
    project, conda = Project.read(), cached(build, "CKIT_CONDA")
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as staging:
        tree = Path(staging, "usr")
        install = [cached(build, "CMAKE_COMMAND"), "--install", str(build), "--prefix", str(tree)]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        for folder in list(tree.rglob("__pycache__")):
            shutil.rmtree(folder)
        if conda:
            add_licences(Path(conda), tree / "share/doc/ckit/licences")
            require_only_glibc(tree, Path(conda))
        system = ("manylinux_{}_{}_".format(*GLIBC) if conda else "linux_") + platform.machine()
        return [write_wheel(tree, project, system, output), write_tarball(tree, project, output), write_deb(tree, project, output)]


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for made in pack(Path(sys.argv[1]), Path(sys.argv[2])):
        print(f"{made} ({made.stat().st_size / 1e6:.0f} MB)")
