"""Requests in an aiter checkout, on a stand-in whose builds only print."""

import shutil

import pytest

PREFILL = "op_tests/test_batch_prefill.py"


@pytest.fixture
def aiter(fixtures, tmp_path):
    return shutil.copytree(fixtures / "aiter", tmp_path / "aiter")


def builds(ckit, aiter, gpu="gfx942", **env):
    """The words of each line by which the stand-in says that it builds a module."""
    result = ckit.json("test", "--sim", "--gpu", gpu, "batch prefill", cwd=aiter, env=env)
    assert result["verdict"] == "pass"
    return [line.split()[1:] for line in result["output"].splitlines() if line.startswith("build ")]


def test_a_request_names_a_script_and_its_modules(ckit, aiter):
    answer = ckit.json("resolve", "mha batch prefill in bf16, seqlen 512", cwd=aiter / "csrc")
    assert (answer["target"], answer["kind"]) == (PREFILL, "script")
    assert answer["modules"] == ["module_mha_batch_prefill", "module_norm"]
    assert answer["args"] == ["--dtype", "bf16", "--seqlen", "512"]
    for text, script in [
        ("module_mha_batch_prefill", PREFILL),
        ("layer norm", "op_tests/test_layernorm2d.py"),
        ("triton layernorm", "op_tests/triton_tests/test_layernorm2d.py"),
    ]:
        assert ckit.json("resolve", text, cwd=aiter)["target"] == script
    assert ckit.json("resolve", "moe", cwd=aiter, status=2)["target"] is None


def test_only_the_stale_module_is_rebuilt(ckit, aiter):
    ck = aiter / "3rdparty" / "composable_kernel"
    users_own = aiter / "aiter" / "jit" / "module_norm.so"
    users_own.touch()
    assert builds(ckit, aiter) == [["module_norm", "gfx942", str(ck)], ["module_mha_batch_prefill", "gfx942", str(ck)]]
    assert builds(ckit, aiter) == []
    for header, module in [(aiter / "csrc/include/norm.h", "module_norm"), (ck / "include/fmha.hpp", "module_mha_batch_prefill")]:
        header.write_text("// edited\n")
        assert [words[0] for words in builds(ckit, aiter)] == [module]
    assert users_own.exists()


def test_each_gpu_and_each_ck_has_its_own_modules(ckit, aiter, tmp_path):
    other = shutil.copytree(aiter / "3rdparty" / "composable_kernel", tmp_path / "ck")
    builds(ckit, aiter)
    assert builds(ckit, aiter, "gfx90a", CK_DIR=str(other))[0] == ["module_norm", "gfx90a", str(other)]
    assert builds(ckit, aiter) == []


def test_a_missing_ck_is_named_before_any_build(ckit, aiter):
    shutil.rmtree(aiter / "3rdparty")
    assert "git submodule update" in ckit("test", "--sim", "batch prefill", cwd=aiter, status=3).stderr


def test_a_changed_header_affects_the_scripts_of_its_module(ckit, aiter, git):
    git(aiter, "init", "-q")
    git(aiter, "add", ".")
    git(aiter, "commit", "-qm", "Start")
    (aiter / "csrc/kernels/prefill.cu").write_text("// edited\n")
    assert ckit.json("test", "--affected", "--list", cwd=aiter)["targets"] == [PREFILL]
