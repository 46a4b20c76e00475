"""Lets one test body drive both Python clients, and gives them servers that misbehave."""

import asyncio
import contextlib
import inspect
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import lanewise
import numpy as np

PATIENCE = 30


class Blocking:
    """An AsyncClient or an AsyncStream whose methods wait for a loop in another thread."""

    def __init__(self, inner, loop):
        self.inner, self.loop = inner, loop

    def __getattr__(self, name):
        def call(*arguments, **named):
            result = getattr(self.inner, name)(*arguments, **named)
            if inspect.iscoroutine(result):
                return asyncio.run_coroutine_threadsafe(result, self.loop).result()
            return Blocking(result, self.loop)

        return call

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


@contextlib.contextmanager
def connector(kind):
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    def make(target, **options):
        if kind == "blocking":
            return clients.enter_context(lanewise.Client(target, **options))
        return clients.enter_context(Blocking(lanewise.AsyncClient(target, **options), loop))

    try:
        with contextlib.ExitStack() as clients:
            yield make
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@contextlib.contextmanager
def mock(wire, **methods):
    """Serves `methods` on loopback, and gives its target. A batch may have three requests."""
    limits = wire.Limits(message_bytes=4 << 20, batch_requests=3)
    methods.setdefault("GetServerInfo", lambda *_: wire.GetServerInfoResponse(limits=limits))
    handlers = {}
    for name, method in methods.items():
        kind = "stream_stream" if name == "EvaluateStream" else "unary_unary"
        handlers[name] = getattr(grpc, f"{kind}_rpc_method_handler")(
            method, getattr(wire, name + "Request").FromString, _serialized
        )
    service = grpc.method_handlers_generic_handler("lanewise.v1.TensorService", handlers)
    with ThreadPoolExecutor(8) as pool:
        server = grpc.server(pool, [service])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            yield f"127.0.0.1:{port}"
        finally:
            server.stop(0).wait()


def _serialized(reply):
    return reply if isinstance(reply, bytes) else reply.SerializeToString()


class Stall:
    """Methods for `mock` that never answer, and tell when a call has come and gone."""

    def __init__(self):
        self.started, self.ended = threading.Event(), threading.Event()

    def unary(self, request, context):
        ended = threading.Event()
        if context.add_callback(ended.set):
            self.started.set()
            assert ended.wait(PATIENCE)
        self.ended.set()
        return b""

    def stream(self, requests, context):
        yield self.unary(None, context)

    def methods(self):
        return {"Evaluate": self.unary, "EvaluateBatch": self.unary, "EvaluateStream": self.stream}


def eventually(condition):
    end = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.01)


def assert_same(result, expected):
    """The same dtype, shape and bits, in an array that is the caller's own."""
    expected = np.asarray(expected)
    assert type(result) is np.ndarray and result.flags.writeable and result.flags.aligned
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    assert np.array_equal(*(np.frombuffer(a.tobytes(), np.uint8) for a in (result, expected)))
