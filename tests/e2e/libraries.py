"""Lets one test body drive the C++ library and both Python clients, over many calls."""

import contextlib
import subprocess

import lanewise
import numpy as np
import pytest
from python_clients import PATIENCE, connector

KINDS = ("info", "unary", "batch", "chunked", "put")


class Failed(Exception):
    """Its text is the name of the status, a colon and the message."""


class PythonCaller:
    def __init__(self, connect, target, options):
        try:
            self.client = connect(target, **options)
        except (OSError, ValueError) as error:
            raise Failed(f"INVALID_ARGUMENT: {error}") from None
        self.stream = self.client.stream()

    def __call__(self, kind):
        try:
            for result in self._results(kind):
                if isinstance(result, lanewise.Error):
                    raise result
                assert (result == 7).all()
        except lanewise.Error as error:
            raise Failed(f"{error.code.name}: {error}") from None

    def _results(self, kind):
        x = np.full(600_000 if kind == "chunked" else 1, 6, np.int32)
        if kind == "info":
            self.client.info()
        elif kind == "put":
            self.kept = self.stream.put(x)
        elif kind == "kept":
            yield self.stream.evaluate("x + 1", x=self.kept)
        elif kind == "batch":
            yield from self.client.evaluate_many([lanewise.Request("x + 1", x=x)] * 32)
        else:
            yield self.client.evaluate("x + 1", x=x)


class CppCaller:
    def __init__(self, program, target, options):
        words = [f"{name}={value}" for name, value in {"target": target, **options}.items()]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([program, *words], **pipes)

    def __call__(self, kind):
        print(kind, file=self.process.stdin, flush=True)
        self.check()

    def check(self):
        if (status := self.process.stdout.readline().strip()) != "OK:":
            raise Failed(status)

    def close(self):
        self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 0


@pytest.fixture(params=["c++", "blocking", "asyncio"])
def library(request, bin_dir):
    """`call = library(target, **options)`, with Python's options. `call(kind)` raises Failed.

    The kinds are KINDS, and "kept", which uses what "put" has kept.
    """

    def make(target, **options):
        if request.param != "c++":
            return PythonCaller(connect, target, options)
        caller = CppCaller(bin_dir / "lanewise-remote-client", target, options)
        stack.callback(caller.close)
        caller.check()
        return caller

    with connector(request.param) as connect, contextlib.ExitStack() as stack:
        yield make
