"""The op reference, docs/ops.md, and the measurements in it."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The op table comes from the benchmarks' probe.
sys.path.insert(0, str(ROOT / "tests" / "bench"))

import probe  # noqa: E402, F401 (it must be loaded before NumPy and PyTorch)
