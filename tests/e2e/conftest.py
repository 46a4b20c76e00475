"""Fixtures for tests of the built programs, which are in $LANEWISE_BIN_DIR or build/bin."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from calls import Stub

TESTS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TESTS / "bench" / "service"))
sys.path.insert(0, str(TESTS.parent / "client" / "python"))

from harness import Server, load_wire  # noqa: E402
from libraries import library  # noqa: E402, F401


@pytest.fixture(scope="session")
def bin_dir():
    return Path(os.environ.get("LANEWISE_BIN_DIR", TESTS.parent / "build" / "bin")).resolve()


@pytest.fixture(scope="session")
def wire(bin_dir):
    """Message classes and enum values: `wire.Tensor(dtype=wire.DTYPE_FLOAT32)`."""
    return load_wire(bin_dir)


@pytest.fixture(scope="session")
def server(bin_dir):
    """A server with the default settings, shared by all tests."""
    running = Server([bin_dir / "lanewise-server"])
    yield running
    assert running.stop() == 0, running.log()


@pytest.fixture
def start_server(bin_dir):
    """`start_server(*flags, env=...)` gives a Server that lasts until the end of the test."""
    started = []

    def start(*flags, env=None):
        started.append(Server([bin_dir / "lanewise-server", *flags], env))
        return started[-1]

    yield start
    for running in started:
        running.stop()
        print(running.log(), file=sys.stderr)


@pytest.fixture
def complaint(bin_dir):
    """The one line of a server that refuses to start."""

    def start(*flags, **env):
        free = {
            "LANEWISE_LISTEN": "127.0.0.1:0",
            "LANEWISE_ADMIN_LISTEN": "127.0.0.1:0",
            "CUDA_VISIBLE_DEVICES": "",
        }
        done = subprocess.run(
            [bin_dir / "lanewise-server", *flags],
            env=os.environ | free | env,
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert done.returncode in (1, 2)
        assert done.stdout == ""
        assert done.stderr.count("\n") == 1, done.stderr
        return done.stderr

    return start


@pytest.fixture
def lanewise(bin_dir, tmp_path, request):
    """Runs the command in `tmp_path`, against the shared server unless `target` names another."""

    def run(command, *words, target=None, wrapper=(), **options):
        target = target or request.getfixturevalue("server").target
        line = [*wrapper, bin_dir / "lanewise", command, "--target", target, *map(str, words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.run(line, cwd=tmp_path, timeout=120, **pipes | options)

    return run


@pytest.fixture
def refusal(lanewise):
    """Like `lanewise`, for a command that must fail with one line on stderr. Returns the line."""

    def run(*words, **options):
        done = lanewise(*words, **options)
        assert done.returncode in (1, 2) and not done.stdout, done
        assert done.stderr.startswith("lanewise: ") and done.stderr.count("\n") == 1, done
        return done.stderr

    return run


@pytest.fixture
def fake_server(wire):
    """`fake_server(evaluate)` serves Evaluate alone on loopback, and gives its target."""
    started = []

    def start(evaluate):
        handler = grpc.unary_unary_rpc_method_handler(
            evaluate, wire.EvaluateRequest.FromString, wire.EvaluateResponse.SerializeToString
        )
        methods = {"Evaluate": handler}
        service = grpc.method_handlers_generic_handler("lanewise.v1.TensorService", methods)
        fake = grpc.server(ThreadPoolExecutor(8), [service])
        port = fake.add_insecure_port("127.0.0.1:0")
        fake.start()
        started.append(fake)
        return f"127.0.0.1:{port}"

    yield start
    for fake in started:
        fake.stop(0).wait()


@pytest.fixture(scope="session")
def stub(wire, server):
    return Stub(wire, server.target)


@pytest.fixture(scope="session")
def door(server, stub):
    """The shared server's Open Inference Protocol."""
    from open_inference import Door, reflect

    return Door(reflect(stub), server.target)


@pytest.fixture(params=["cpu", "cuda"])
def device(request, wire, stub):
    """Each device's number on the wire. The GPU is skipped if missing, unless it is required."""
    number = getattr(wire, "DEVICE_" + request.param.upper())
    if number not in [found.device for found in stub.info().devices]:
        assert "LANEWISE_REQUIRE_GPU" not in os.environ
        pytest.skip("there is no GPU")
    return number


@pytest.fixture(params=["blocking", "asyncio"])
def connect(request):
    """`connect(target, **options)` gives each Python client in turn, with blocking methods."""
    from python_clients import connector

    with connector(request.param) as make:
        yield make


@pytest.fixture
def client(connect, server):
    return connect(server.target)
