"""ckit lint on a small repository with one fault of each kind, each beside a look-alike."""

import json

import pytest

SKILL = ".claude/skills/tune/SKILL.md"
FILES = {
    "pkg/__init__.py": "from .ops import *\nfrom . import native\nimport pkg._built\n",
    "pkg/ops.py": "def load_tile(x):\n    local_name = 1\n",
    "pkg/native.py": "from elsewhere import *\n",
    "use.py": "import pkg\npkg.native.seen_in_use()\n",
    "include/lib.hpp": "#define LIB_ONE 1\n#define LIB_TWO 2\n#define LIB_THREE 3\nnamespace lib {\nstruct tile_window;\n}\n",
    "CMakeLists.txt": "project(p CXX)\nforeach(t fp8 fp16)\n  add_executable(test_${t}_gemm a.cpp)\nendforeach()\n",
    "tools/first.sh": "echo one\n",
    ".gitignore": "tools/out/\n",
    ".claude/skills/code-cleanup/SKILL.md": "---\nname: code-cleanup\ndescription: Tidies.\n---\n",
    ".claude/skills/tune/scripts/run.py": "",
}
# Each line of the skill, and what must be said of it.
LINES = [
    ("---", None),
    ("name: tuning", ("frontmatter", "tuning")),
    ("description: Tunes é.", None),
    ("tools: Bash", ("frontmatter", "tools")),
    ("---", None),
    ("Use the **my-own** skill, then the `code-cleanup` skill.", None),
    ("See the **pkg-code-cleanup** skill.", ("xref", "pkg-code-cleanup")),
    ("Run `scripts/run.py`; it fills `tools/out/`. Create `tools/mine.sh`.", None),
    ("Größe: run `tools/first.sh`.", ("path", "tools/first.sh")),
    ("A [guide](../../../guide.md).", ("path", "../../../guide.md")),
    ("A [guide](../../../guide.md). <!-- api-check: ignore -->", None),
    ("Call `lib::tile_window`, `std::absent` and `LIB_ONE`; `lib::gone` does not exist.", None),
    ("Call `lib::tilewindow`.", ("symbol", "lib::tilewindow")),
    ("Set `LIB_FOUR`.", ("symbol", "LIB_FOUR")),
    ("gfx942 has 64 KB of LDS; gfx942 does not have 160 KB LDS per CU.", None),
    ("The MI300X has 160 KB of LDS.", ("hardware", "160")),
    ("On gfx942 the wave size is 32.", ("hardware", "32")),
    ("`s_wait_loadcnt` is not on gfx950.", None),
    ("On gfx950, use `s_wait_loadcnt`.", ("hardware", "s_wait_loadcnt")),
    ("Use `v_mfma_f32_64x64x8_f16`.", ("hardware", "v_mfma_f32_64x64x8_f16")),
    ("Call mcp__plugin_ckit_ckit__biuld.", ("symbol", "biuld")),
    ("```python", None),
    ("import pkg as p", None),
    ("p.load_tile(p.native.seen_in_use, p._built.anything, p.foo)", None),
    ("p.loadtile(1)", ("symbol", "p.loadtile")),
    ("p.ops.local_name", ("symbol", "p.ops.local_name")),
    ("from pkg import buffers", ("symbol", "from pkg import buffers")),
    ("x = = 1", ("syntax", "x = = 1")),
    ("```", None),
    ("```bash", None),
    ("ninja test_fp8_gemm && cd /home/user/src", None),
    ("ninja test_fp4_gemm", ("symbol", "test_fp4_gemm")),
    ('ckit test "gemm --odd" --filter x -- --own', None),
    ("ckit test --afected", ("symbol", "--afected")),
    ("ckit port collect", ("symbol", "collect")),
    ("cd /home/jdoe/src", ("environment", "/home/jdoe")),
    ("rocm-smi --showuse", ("environment", "rocm-smi")),
    ("```", None),
]
TEXT = "".join(line + "\n" for line, _ in LINES)


@pytest.fixture
def repository(git, tmp_path):
    for name, text in {**FILES, SKILL: TEXT}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-q", "-m", "Start")
    git(tmp_path, "mv", "tools/first.sh", "tools/second.sh")
    git(tmp_path, "commit", "-q", "-m", "Rename")
    return tmp_path


def findings(ckit, repository, *words):
    return [(each["line"], each["kind"], each["token"]) for each in ckit.json("-C", repository, "lint", *words, status=1)["findings"]]


def as_windows(text):
    return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()


@pytest.mark.parametrize("saved", [str.encode, as_windows])
def test_each_fault_is_found_and_no_look_alike(ckit, repository, saved):
    (repository / SKILL).write_bytes(saved(TEXT))
    assert findings(ckit, repository) == [(number, *said) for number, (_, said) in enumerate(LINES, 1) if said]


def test_fix_applies_only_what_is_certain_and_keeps_the_other_bytes(ckit, repository):
    (repository / SKILL).write_bytes(as_windows(TEXT))
    assert ckit.json("-C", repository, "lint", "--fix", status=1)["fixed"] == 5
    expected = TEXT.replace("tools:", "allowed-tools:").replace("pkg-code-cleanup", "code-cleanup").replace("first.sh", "second.sh")
    assert (repository / SKILL).read_bytes() == as_windows(expected.replace("tilewindow", "tile_window").replace("loadtile", "load_tile"))


def test_a_project_that_adds_to_cks_namespace_does_not_own_it(ckit, repository):
    (repository / SKILL).write_text("---\nname: tune\ndescription: Tunes.\n---\nCall `ck_tile::load_tile`.\n")
    (repository / "include/policy.hpp").write_text("namespace ck_tile {\nstruct MyPolicy;\n}\n")
    assert ckit.json("-C", repository, "lint")["findings"] == []
    (repository / "include/ck_tile").mkdir()
    (repository / "include/ck_tile/core.hpp").write_text("")
    assert findings(ckit, repository) == [(5, "symbol", "ck_tile::load_tile")]


def test_docs_settings_and_sarif(ckit, repository, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    (other / "more.hpp").write_text("namespace lib {\nstruct in_other_root;\n}\n")
    (repository / ".ckit-lint.toml").write_text(f'roots = ["{other}"]\nallow = ["LIB_F*"]\nexclude = [".claude/*"]\n[aliases]\no = "pkg.ops"\n')
    (repository / "a guide.rst").write_text("``lib::in_other_root``, ``LIB_FOUR``\n\n.. code-block:: python\n\n   o.absent()\n")
    assert ckit.json("-C", repository, "lint")["findings"] == []
    assert findings(ckit, repository, "--include-docs") == [(5, "symbol", "o.absent")]
    (result,) = json.loads(ckit("-C", repository, "lint", "--include-docs", "--format", "sarif", status=1).stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {"artifactLocation": {"uri": "a%20guide.rst"}, "region": {"startLine": 5}}


def test_escaped_links_and_an_empty_alias(ckit, tmp_path):
    (tmp_path / "100% sure.md").write_text("")
    (tmp_path / "AGENTS.md").write_text("[there](100%25%20sure.md) [not there](99%25%20sure.md) `fx.name`\n")
    (tmp_path / ".ckit-lint.toml").write_text('[aliases]\nfx = ""\n')
    report = ckit.json("-C", tmp_path, "lint", status=1)
    assert [finding["token"] for finding in report["findings"]] == ["99%25%20sure.md"]


def test_invalid_yaml_an_alias_bomb_and_a_loop_of_links(ckit, repository):
    skill = repository / SKILL
    skill.write_text("---\nname: tune\ndescription: Tunes. Usage: /tune\n---\n")
    assert findings(ckit, repository) == [(3, "frontmatter", "Usage: ")]
    bomb = "".join(f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]\n" for n in range(1, 12))
    skill.write_text(f"---\nk0: &k0 [x]\n{bomb}---\n")
    assert findings(ckit, repository) == [(1, "frontmatter", "---")]
    skill.unlink()
    skill.symlink_to("SKILL.md")
    assert "loop" in ckit("-C", repository, "lint", status=2).stderr
