"""Fixtures for tests of the deployment files. Those in slow/ need the tools of environment.yml."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from chart import Helm

from tests.e2e.conftest import bin_dir, lanewise, start_server  # noqa: F401


@pytest.fixture(scope="session")
def helm(tmp_path_factory):
    """A helm that knows of no cluster."""
    return Helm(tmp_path_factory.mktemp("helm"))
