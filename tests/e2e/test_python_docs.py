"""The Python package's manual page and its worked example."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def test_the_manuals_examples(server):
    page = (ROOT / "docs" / "python.md").read_text().replace("localhost:50051", server.target)
    examples = doctest.DocTestParser().get_doctest(page, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0 and failed == 0


@pytest.mark.parametrize(("mu", "r"), [(40, 2.5), (0.8, 0.3), (25_000, 12)])
def test_the_negative_binomial_fit_recovers_its_parameters(server, mu, r):
    pytest.importorskip("scipy")
    script = ROOT / "client" / "examples" / "negative_binomial.py"
    flags = [f"--target={server.target}", "--counts=200000", f"--mu={mu}", f"--r={r}"]
    env = {**os.environ, "PYTHONPATH": str(ROOT / "client" / "python")}
    printed = subprocess.check_output([sys.executable, script, *flags], env=env, text=True)
    fitted = re.search(r"fitted +mu = (\S+), r = (\S+)", printed).groups()
    assert list(map(float, fitted)) == pytest.approx([mu, r], rel=0.02)
