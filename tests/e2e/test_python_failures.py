"""The Python package against servers that refuse, stall or talk nonsense."""

import asyncio
import math
import pickle
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import grpc
import lanewise
import numpy as np
import pytest
from lanewise import Request
from python_clients import PATIENCE, Stall, assert_same, eventually, mock

LARGE = "np.broadcast_to(np.float32(1), 1 << 26)"
CALLS = {
    "unary": "client.evaluate('1')",
    "batch": "client.evaluate_many([lanewise.Request('1')] * 2)",
    "chunked": f"client.evaluate('x', x={LARGE})",
    "stream": "stream.evaluate('1')",
    "upload": f"stream.put({LARGE})",
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def run(call, client, stream=None):
    return eval(call, globals(), {"client": client, "stream": stream or client.stream()})


def failure_of(call, client):
    try:
        return run(call, client)[0]
    except lanewise.Error as error:
        return error


def refusing(code, pushback=None, calls=None):
    def refuse(request, context):
        if calls is not None:
            calls.append(request)
        if pushback is not None:
            context.set_trailing_metadata([("grpc-retry-pushback-ms", pushback)])
        context.abort(code, "the server's words")

    return dict.fromkeys(["Evaluate", "EvaluateBatch", "EvaluateStream"], refuse)


@pytest.fixture
def waits(monkeypatch):
    """The waits between attempts, which are recorded instead of slept."""
    recorded = []

    async def sleep(self, seconds):
        recorded.append(seconds)

    monkeypatch.setattr(lanewise._blocking.BlockingTransport, "sleep", sleep)
    monkeypatch.setattr(lanewise._suspending.AsyncTransport, "sleep", sleep)
    return recorded


@pytest.mark.parametrize("code", list(grpc.StatusCode)[1:], ids=lambda code: code.name)
def test_an_exception_for_each_status(wire, code):
    kind = getattr(lanewise, code.name.title().replace("_", ""), lanewise.Error)
    with mock(wire, **refusing(code)) as target, lanewise.Client(target, retries=0) as client:
        error = pickle.loads(pickle.dumps(failure_of(CALLS["unary"], client)))
    assert (type(error), error.code) == (kind, code)
    assert str(error) == "the server's words" or kind is lanewise.DeadlineExceeded


@each_call
def test_retries_honour_pushback(connect, wire, waits, call):
    calls = []
    with mock(wire, **refusing(grpc.StatusCode.UNAVAILABLE, "7000", calls)) as target:
        error = failure_of(call, connect(target, retries=2))
    assert isinstance(error, lanewise.Unavailable) and str(error) == "the server's words"
    assert len(calls) == 3 and len(waits) == 2 and all(7 <= wait < 8 for wait in waits)


def test_an_aborted_stream_is_opened_again_if_nothing_kept_is_needed(connect, wire, waits):
    calls = []
    with mock(wire, **refusing(grpc.StatusCode.ABORTED, calls=calls)) as target:
        client = connect(target, retries=1)
        for name in ("chunked", "stream", "upload"):
            assert isinstance(failure_of(CALLS[name], client), lanewise.Unavailable)
    assert len(calls) == 6


def test_a_refusal_during_an_upload_keeps_its_status(connect, wire):
    with mock(wire, **refusing(grpc.StatusCode.PERMISSION_DENIED)) as target:
        client = connect(target)
        kinds = {type(failure_of(CALLS["upload"], client)) for _ in range(40)}
    assert kinds == {lanewise.PermissionDenied}


@pytest.mark.parametrize(
    ("code", "pushback"), [("UNAVAILABLE", "-1"), ("UNAVAILABLE", "90000"), ("INTERNAL", None)]
)
def test_what_is_not_retried(connect, wire, waits, code, pushback):
    with mock(wire, **refusing(grpc.StatusCode[code], pushback)) as target:
        assert failure_of(CALLS["unary"], connect(target)).code.name == code
    assert not waits


def echo_or_refuse(wire, request, seen):
    """Refuses an expression that starts with "busy", the first time."""
    seen.append(request.expression)
    if request.expression.startswith("busy") and seen.count(request.expression) == 1:
        return wire.Result(status={"code": 14, "message": "full", "retry_after_millis": 3000})
    return wire.Result(response={"outputs": [request.inputs["x"]]})


def test_only_the_refused_part_of_a_batch_is_sent_again(connect, wire, waits):
    seen, sizes = [], []

    def batch(message, context):
        sizes.append(len(message.requests))
        results = [echo_or_refuse(wire, request, seen) for request in message.requests]
        return wire.EvaluateBatchResponse(results=results)

    names = ["a", "busy1", "b", "c", "busy2"]
    with mock(wire, EvaluateBatch=batch) as target:
        outcomes = connect(target).evaluate_many(Request(n, x=[i]) for i, n in enumerate(names))
    assert_same(np.concatenate(outcomes), np.arange(5))
    assert seen == [*names, "busy1", "busy2"] and sizes == [3, 2, 2]
    assert len(waits) == 1 and waits[0] >= 3


def test_a_refused_operation_is_sent_again_on_its_stream(connect, wire, waits):
    def serve(messages, context):
        seen = []
        for message in messages:
            result = echo_or_refuse(wire, message.evaluate.request, seen)
            yield wire.EvaluateStreamResponse(id=message.id, result=result)

    with mock(wire, EvaluateStream=serve) as target, connect(target).stream() as stream:
        assert_same(stream.evaluate("busy", x=[4]), [4])
    assert len(waits) == 1 and waits[0] >= 3


def test_a_closed_port(connect, waits):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        client = connect(f"127.0.0.1:{closed.getsockname()[1]}")
        for call in CALLS.values():
            error = failure_of(call, client)
            assert isinstance(error, lanewise.Unavailable) and "refused" in str(error)
    assert len(waits) == 8 * len(CALLS) and waits[0] < waits[2] < waits[4]


@each_call
def test_deadlines(connect, wire, call):
    with mock(wire, **Stall().methods()) as target:
        error = failure_of(call, connect(target, timeout=0.2))
    assert isinstance(error, TimeoutError) and "within 0.2 s" in str(error)


def test_odd_timeouts(client):
    with client.stream() as stream:
        for caller in (client, stream):
            assert caller.evaluate("1", timeout=math.inf) == caller.evaluate("1", timeout=1e18) == 1
            with pytest.raises(lanewise.DeadlineExceeded):
                caller.evaluate("1", timeout=0)
            with pytest.raises(ValueError, match="zero or more"):
                caller.evaluate("1", timeout=math.nan)


def test_a_late_reply_is_passed_over_and_what_it_kept_is_dropped(connect, wire):
    late, dropped = threading.Event(), []

    def serve(messages, context):
        for message in messages:
            if message.HasField("drop"):
                dropped.append(message.drop.name)
            elif message.evaluate.keep:
                dropped.append(message.evaluate.keep[0])
                late.wait(PATIENCE)
            result = echo_or_refuse(wire, message.evaluate.request, [])
            yield wire.EvaluateStreamResponse(id=message.id, result=result)

    with mock(wire, EvaluateStream=serve) as target, connect(target).stream() as stream:
        assert_same(stream.evaluate("x", x=[0]), [0])
        with pytest.raises(lanewise.DeadlineExceeded):
            stream.keep("x", x=[1], timeout=0.5)
        late.set()
        assert_same(stream.evaluate("x", x=[2]), [2])
    assert len(dropped) == 2 and dropped[0] == dropped[1]


@each_call
def test_cancelling_a_task_ends_its_call(wire, call):
    async def main(target):
        async with lanewise.AsyncClient(target) as client:
            async with client.stream() as stream:
                task = asyncio.create_task(run(call, client, stream))
                assert await asyncio.to_thread(stall.started.wait, PATIENCE)
                task.cancel()
                with pytest.raises(asyncio.CancelledError):
                    await task
            assert await asyncio.to_thread(stall.ended.wait, PATIENCE)
        eventually(lambda: asyncio.all_tasks() == {asyncio.current_task()})

    stall = Stall()
    with mock(wire, **stall.methods()) as target:
        asyncio.run(main(target))


INTERRUPTED = """
import signal, sys, threading, time, lanewise, numpy as np
signal.signal(signal.SIGINT, signal.default_int_handler)
client = lanewise.Client(sys.argv[1], timeout=600)
try:
    with client.stream() as stream:
        {call}
except KeyboardInterrupt:
    input()
    while threading.active_count() > 1:
        time.sleep(0.01)
    print(client.info().limits["batch_requests"])
"""


@each_call
def test_ctrl_c_ends_the_call_and_leaves_the_client_usable(wire, call):
    stall = Stall()
    with mock(wire, **stall.methods()) as target:
        child = subprocess.Popen(
            [sys.executable, "-c", INTERRUPTED.format(call=call), target],
            cwd=Path(lanewise.__file__).parents[1],
            **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
        )
        try:
            assert stall.started.wait(PATIENCE)
            # gRPC loses hold of a call that is interrupted before it is waited for.
            eventually(lambda: ") S " in Path(f"/proc/{child.pid}/stat").read_text())
            child.send_signal(signal.SIGINT)
            assert stall.ended.wait(PATIENCE)
            assert child.communicate(b"\n", PATIENCE) == (b"3\n", b"")
        finally:
            child.kill()


HEADER = {"header": {"outputs": [{"dtype": "DTYPE_UINT8", "shape": [4]}]}}


@pytest.mark.parametrize(
    "replies",
    [
        [HEADER, {"chunk": {"data": b"123"}}],
        [HEADER, {"chunk": {"data": b"12345"}}],
        [HEADER, {"chunk": {"output": 1, "data": b"1234"}}],
        [{"chunk": {"data": b"1234"}}],
        [{"result": {"response": HEADER["header"]}}],
        [b"\xff" * 40_000],
    ],
)
def test_replies_that_make_no_sense(connect, wire, replies):
    def serve(messages, context):
        number = next(messages).id
        for reply in [*replies, {"result": {}}]:
            is_raw = isinstance(reply, bytes)
            yield reply if is_raw else wire.EvaluateStreamResponse(id=number, **reply)

    with mock(wire, EvaluateStream=serve) as target:
        assert isinstance(failure_of(CALLS["stream"], connect(target)), lanewise.Internal)


def test_bad_connection_options(tmp_path):
    (tmp_path / "words").write_text("two words\n")
    for options, kind, words in [
        ({"target": "50051"}, ValueError, "HOST:PORT"),
        ({"token_file": tmp_path / "missing"}, FileNotFoundError, "missing"),
        ({"token_file": tmp_path / "words"}, ValueError, "one token"),
        ({"tls_ca": tmp_path / "words"}, ValueError, "no PEM certificate"),
        ({"retries": -1}, ValueError, "retries"),
    ]:
        with pytest.raises(kind, match=words):
            lanewise.AsyncClient(**options)
