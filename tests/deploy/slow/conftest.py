"""These tests take their tools from the PATH, where `./dev test --all` puts them."""

import subprocess
import time
from contextlib import ExitStack

import pytest
from chart import CommandError

PATIENCE_SECONDS = 300


@pytest.fixture(scope="module")
def start_daemon(tmp_path_factory):
    """`start_daemon(*words)` runs a program until the module ends, with its output in a file."""
    logs = tmp_path_factory.mktemp("logs")
    with ExitStack() as stack:

        def start(*words):
            log = stack.enter_context((logs / words[0]).open("w"))
            stack.callback(
                stack.enter_context(subprocess.Popen(words, stdout=log, stderr=log)).kill
            )

        yield start


@pytest.fixture(scope="session")
def eventually():
    """`eventually(attempt)` repeats it until it gives something true, and returns that."""

    def repeat(attempt):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                result = attempt()
                assert result
                return result
            except (AssertionError, CommandError, OSError):
                if time.monotonic() > deadline:
                    raise
            time.sleep(0.5)

    return repeat
