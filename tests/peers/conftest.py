"""These tests run Lanewise and PyTorch in one process, by way of the benchmarks' probe.

Those of the Python package use the end-to-end tests' server instead.
"""

import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(TESTS / "bench"), str(TESTS / "e2e")]

import peers  # noqa: E402, F401 (it loads the probe before PyTorch)

from tests.e2e.conftest import bin_dir, server, start_server  # noqa: E402, F401
