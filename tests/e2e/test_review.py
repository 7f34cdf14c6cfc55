"""Each rule of review, on a change that it must flag and on a sound twin."""

import pytest

KERNEL = "__global__ void kernel(float* p) {\n    block_sync_lds();\n    s_waitcnt<0>();\n}\n"
FILE = "include/ck_tile/ops/my kernel.hpp"
SWAP = "    __builtin_amdgcn_permlane32_swap(a, b, 0, 0);\n"


def added(line):
    return KERNEL.replace("}\n", line + "}\n")


@pytest.fixture
def repository(git, tmp_path):
    git(tmp_path, "init", "-q")
    (tmp_path / FILE).parent.mkdir(parents=True)
    (tmp_path / FILE).write_text(KERNEL)
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-q", "-m", "Start")
    return tmp_path


@pytest.mark.parametrize(
    "kind, flagged, sound",
    [
        ("sync-removed", KERNEL.replace("    block", "    // block"), KERNEL.replace("    block_sync_lds();\n", "").replace("}\n", "block_sync_lds();\n}\n")),
        ("sync-removed", KERNEL.replace("    s_waitcnt<0>();\n", ""), KERNEL.replace("\n", "\r\n")),
        (
            "offset-32bit",
            added("    long_index_t offset =\n        i_batch * kargs.batch_stride_q;\n"),
            added("    long_index_t offset = static_cast<long_index_t>(i_batch) *\n        kargs.batch_stride_q;\n"),
        ),
        ("wave-size", added("    int lane = threadIdx.x % 64;\n"), added("    int lane = threadIdx.x % get_warp_size(); // tid % 64\n")),
        ("unguarded-instruction", added(SWAP), added(f"#if defined(__gfx950__)\n{SWAP}#endif\n")),
        ("layering", '#include "ck/ck.hpp"\n' + KERNEL, '#include "ck_tile/core.hpp"\n' + KERNEL),
        ("no-test", added("    p[0] += 1;\n" * 12), added("    // a comment\n" * 12)),
    ],
)
def test_a_rule(ckit, repository, kind, flagged, sound):
    (repository / FILE).write_text(flagged)
    assert [(each["kind"], each["file"]) for each in ckit.json("-C", repository, "review")["findings"]] == [(kind, FILE)]
    (repository / FILE).write_bytes(sound.encode())
    assert ckit.json("-C", repository, "review")["findings"] == []


def test_a_range_and_an_untracked_file(ckit, git, repository):
    (repository / FILE).write_text(added("    p[0] += 1;\n" * 12 + "    p[tid % 64] = 0;\n"))
    (repository / "test_kernel.hip").write_text("int lane = threadIdx.x & 63;\n")
    assert [each["line"] for each in ckit.json("-C", repository, "review")["findings"]] == [16, 1]
    git(repository, "commit", "-q", "-a", "-m", "More")
    for revisions in ("HEAD", "HEAD~1..HEAD"):
        assert [each["kind"] for each in ckit.json("-C", repository, "review", revisions)["findings"]] == ["wave-size", "no-test"]
