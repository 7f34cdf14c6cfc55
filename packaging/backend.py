"""The build backend (PEP 517) behind `pip install .`: it runs `./dev wheel`."""

import io
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import Optional

from pack import ROOT, Project


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: Optional[str] = None) -> str:
    if status := subprocess.call([ROOT / "dev", "wheel"]):
        sys.exit(status)  # it has said why
    [wheel] = (ROOT / "build").glob(f"ckit-{Project.read().version}-*-manylinux_*.whl")
    shutil.copy(wheel, wheel_directory)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    project = Project.read()
    stem = f"ckit-{project.version}"
    with tarfile.open(Path(sdist_directory, f"{stem}.tar.gz"), "w:gz") as archive:
        for name in subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")[:-1]:
            archive.add(ROOT / name, f"{stem}/{name}")
        about = tarfile.TarInfo(f"{stem}/PKG-INFO")
        about.size = len(project.metadata())
        archive.addfile(about, io.BytesIO(project.metadata()))
    return f"{stem}.tar.gz"
