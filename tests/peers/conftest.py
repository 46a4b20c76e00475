"""These tests run Lanewise and PyTorch in one process, by way of the benchmarks' probe."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench"))

import peers  # noqa: F401 (it loads the probe before PyTorch)
