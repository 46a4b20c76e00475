"""Tests that compile, wait or need more tools. They use the end-to-end tests' fixtures."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from tests.e2e.conftest import bin_dir, library, server, start_server  # noqa: F401
