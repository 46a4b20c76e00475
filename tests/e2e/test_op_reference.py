"""docs/ops.md states the op table as it is built."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def tree(tmp_path, bin_dir):
    """A copy of the page with its sources."""
    if not (ROOT / "tools").exists():
        pytest.skip("this is a bundle, without the page's sources")
    if not (bin_dir / "lanewise-probe.so").exists():
        pytest.skip("this build has no lanewise-probe")
    for folder in ("docs", "tools", "tests/bench"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


@pytest.fixture
def check(tree, bin_dir):
    """Gives the generator's complaint, if any."""

    def run():
        line = [sys.executable, "-m", "tools.op_reference", "--check"]
        env = os.environ | {"LANEWISE_BIN_DIR": str(bin_dir)}
        done = subprocess.run(line, cwd=tree, env=env, capture_output=True, text=True, timeout=60)
        assert bool(done.stderr) == (done.returncode != 0), done
        return done.stderr

    return run


def drop_lines(path, word):
    path.write_bytes(b"".join(x for x in path.read_bytes().splitlines(True) if word not in x))


def test_the_page_is_current(check):
    assert check() == ""


def test_a_stale_page_is_noticed(tree, check):
    drop_lines(tree / "docs/ops.md", b"`digamma(input)`")
    assert "out of date" in check()


@pytest.mark.parametrize("file", ["accuracy.tsv", "pytorch_accuracy.tsv"])
def test_a_missing_figure_is_noticed(tree, check, file):
    drop_lines(tree / "docs/data" / file, b"Digamma\tfloat64")
    assert "Digamma<float64>" in check()
