"""Each rule of review, on a change that it must flag and on a sound twin."""

import pytest

KERNEL = "__global__ void kernel(float* p) {\n    block_sync_lds();\n    s_waitcnt<0>();\n}\n"
FILE = "include/ck_tile/ops/my kernel.hpp"
SWAP = "    __builtin_amdgcn_permlane32_swap(a, b, 0, 0);\n"
MULTIPLY = '    asm volatile("v_pk_mul_f32 %0, %1, %2" : "=v"(c) : "v"(a), "v"(b));\n'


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
        ("sync-removed", KERNEL.replace("    block", "    if(i > 0)\n        block"), KERNEL.replace("    block", "        block")),
        ("offset-32bit", added("    if(M * N * K == 0) return;\n"), added("    auto flop = std::size_t(2) * M * N * K;\n")),
        ("wave-size", "#define WARP_SIZE 64\n" + KERNEL, "#define WARP_SIZE warpSize\n" + KERNEL),
        ("unguarded-instruction", added(MULTIPLY), added(f"#if defined(__gfx9__)\n{MULTIPLY}#endif\n")),
        ("layering", added("    ck::index_t i = 0;\n"), added("    ck_tile::index_t i = block::size;\n")),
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


@pytest.mark.parametrize(
    "kind, before, after",
    [
        ("offset-32bit", "    int64_t offset = (int64_t)row * cols;\n", "    int64_t offset = row * cols;\n"),
        ("offset-32bit", "    long_index_t stride_a;\n", "    index_t stride_a;\n"),
        ("wave-size", "    int waves = size / get_warp_size();\n", "    int waves = size / 64;\n"),
        ("unguarded-instruction", f"#if defined(__gfx950__)\n{SWAP}#else\n    a = b;\n#endif\n", SWAP),
        ("sync-removed", "    end_sync<ngpus>(signals, rank);\n", ""),
    ],
)
def test_a_fix_passes_and_its_reverse_is_flagged(ckit, git, repository, kind, before, after):
    for text, kinds in ((after, None), (before, []), (after, [kind])):
        (repository / FILE).write_text(added(text))
        assert kinds is None or [each["kind"] for each in ckit.json("-C", repository, "review")["findings"]] == kinds
        git(repository, "commit", "-q", "-a", "--allow-empty", "-m", "Change")


def test_a_range_and_an_untracked_file(ckit, git, repository):
    (repository / FILE).write_text(added("    p[0] += 1;\n" * 12 + "    p[tid % 64] = 0;\n"))
    (repository / "test_kernel.hip").write_text("int lane = threadIdx.x & 63;\n")
    assert [each["line"] for each in ckit.json("-C", repository, "review")["findings"]] == [16, 1]
    git(repository, "commit", "-q", "-a", "-m", "More")
    for revisions in ("HEAD", "HEAD~1..HEAD"):
        assert [each["kind"] for each in ckit.json("-C", repository, "review", revisions)["findings"]] == ["wave-size", "no-test"]
