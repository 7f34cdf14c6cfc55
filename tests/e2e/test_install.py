"""Set-up, completion, help, and the two kinds of installation."""

import json
import os
import re
import subprocess
import sysconfig

import pytest
from conftest import BUILD, ROOT


def test_setup_can_be_repeated_and_undone(ckit):
    config = ckit.home / ".cursor/mcp.json"
    config.parent.mkdir()
    original = json.dumps({"z": "é", "mcpServers": {"other": {"command": "x"}}}, indent=4, ensure_ascii=False) + "\n"
    config.write_text(original)
    for _ in range(2):
        ckit("setup", "--client", "cursor")
        ckit("setup", "--project", "--client", "vscode")
        ckit("setup")
    assert json.loads(config.read_text())["mcpServers"] == {"other": {"command": "x"}, **json.loads(ckit("setup", "--print").stdout)["mcpServers"]}
    assert (ckit.home / ".claude/skills/ckit/.claude-plugin/plugin.json").exists()

    ckit("setup", "--client", "cursor", "--undo")
    ckit("setup", "--project", "--client", "vscode", "--undo")
    ckit("setup", "--undo")
    assert config.read_text() == original
    assert not (ckit.home / ".vscode/mcp.json").exists()
    assert not (ckit.home / ".claude/skills/ckit").is_symlink()


@pytest.mark.parametrize("text", ['// mine\n{"mcpServers": {}}', '{"mcpServers": {"ckit": {"command": "other"}}}'])
def test_setup_leaves_alone_what_it_would_damage(ckit, text):
    (ckit.home / "mcp.json").write_text(text)
    ckit("setup", "--file", "mcp.json", status=2)
    assert (ckit.home / "mcp.json").read_text() == text


@pytest.mark.parametrize("typed, offered", [("ckit ex", "explore"), ("ckit port g", "gather"), ("ckit test gemm --af", "--affected"), ("ck-docker sh", "shell")])
def test_completion(ckit, typed, offered):
    ask = f'COMP_WORDS=({typed}); COMP_CWORD={len(typed.split()) - 1}; _ckit; echo "${{COMPREPLY[@]}}"'
    assert subprocess.check_output(["bash", "-c", ckit("completion", "bash").stdout + ask], text=True).split() == [offered]


def test_every_command_has_help_with_an_example_and_the_reference_is_current(ckit):
    reference = ckit("reference").stdout
    assert reference == (ROOT / "docs/reference.md").read_text(), "run: build/bin/ckit reference > docs/reference.md"
    for line in reference.splitlines():
        if line.startswith("## "):
            assert line[3:].split()[-1] in ckit(*line[3:].split(), "--help").stdout.split("Examples:")[1]


def owners_of_libraries(prefix):
    """The packages of the shared libraries that the installed programs name."""
    programs = [prefix / "bin/ckit", *(prefix / "lib/ckit").iterdir()]
    needed = set(re.findall(r"NEEDED +(\S+)", subprocess.check_output(["objdump", "-p", *programs], text=True)))
    patterns = [f"*/lib/{sysconfig.get_config_var('MULTIARCH')}/{name}" for name in needed]
    return {line.split(":")[0] for line in subprocess.check_output(["dpkg", "-S", *patterns], text=True).splitlines()}


@pytest.mark.parametrize("kind", ["prefix", "deb"])
def test_an_installation_stands_alone_and_runs_the_main_job(ckit, examples, tmp_path, kind):
    prefix = tmp_path / "usr"
    if kind == "prefix":
        subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True, capture_output=True)
    else:
        subprocess.run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path], check=True, capture_output=True)
        subprocess.run(["dpkg-deb", "-x", next(tmp_path.glob("*.deb")), tmp_path], check=True)
        depends = subprocess.check_output(["dpkg-deb", "-f", next(tmp_path.glob("*.deb")), "Depends"], text=True)
        assert owners_of_libraries(prefix) <= {each.split()[0] for each in depends.split(",")}
    for path in prefix.rglob("*"):
        assert path.resolve().is_relative_to(prefix.resolve())
    for program in [prefix / "bin/ckit", *(prefix / "lib/ckit").iterdir()]:
        assert os.fsencode(ROOT) not in subprocess.check_output(["ldd", program])

    ckit.program = prefix / "bin/ckit"
    assert ckit.json("doctor")["simulator"] == str(prefix / "lib/ckit")
    assert ckit.json("-C", examples, "test", "tile gemm m=256 n=256 k=256")["verdict"] == "pass"
