"""EvaluateStream against a real server: chunks, kept tensors, and clients that misbehave."""

import itertools
import os
import signal

import grpc
import numpy as np
import pytest
from admin import measures_memory
from calls import Stream, Stub, wait_until
from harness import resident_mib

INVALID, NOT_FOUND, EXHAUSTED = 3, 5, 8
MIB = 1 << 20
FLOAT32 = 9


@pytest.fixture
def stream(stub):
    opened = Stream(stub)
    yield opened
    opened.close()
    assert list(opened.call) == []
    wait_until(lambda: stub.info().memory_in_use_bytes == 0)


def spec_of(stub, array):
    return {"dtype": stub.tensor(np.zeros(0, array.dtype)).dtype, "shape": array.shape}


def chunks(arrays, size=300_001):
    """In turns, cut in the middle of elements."""
    cuts = [
        [{"chunk": {"input": name, "data": data[i : i + size]}} for i in range(0, len(data), size)]
        for name, data in ((name, array.tobytes()) for name, array in arrays.items())
    ]
    return [chunk for turn in itertools.zip_longest(*cuts) for chunk in turn if chunk]


def evaluate(stub, expression, device=0, chunked=None, kept=None, keep=(), **inputs):
    chunked = chunked or {}
    start = {
        "request": stub.request(expression, device, **inputs),
        "chunked_inputs": {name: spec_of(stub, array) for name, array in chunked.items()},
        "kept_inputs": kept or {},
        "keep": keep,
    }
    return [{"evaluate": start}, *chunks(chunked)]


def put(stub, name, array):
    return [
        {"put": {"name": name, "tensor": spec_of(stub, array), "chunked": True}},
        *chunks({name: array}),
    ]


def upload(count):
    """The messages of x * 2, for `count` MiB of float32."""
    spec = {"dtype": FLOAT32, "shape": [count * MIB // 4]}
    yield {"evaluate": {"request": {"expression": "x * 2"}, "chunked_inputs": {"x": spec}}}
    data = np.arange(MIB // 4, dtype=np.float32).tobytes()
    yield from itertools.repeat({"chunk": {"input": "x", "data": data}}, count)


@pytest.mark.parametrize(
    "expression",
    [
        "digamma(x) * k + row, x > 0.5",
        "transpose(x, 0, 1)",
        "sum(x * k), mean(x, -1)",
        "row + arange(3), x",
        "x + flip(x, 0)",
    ],
)
def test_chunked_equals_whole(stub, stream, wire, device, expression):
    random = np.random.default_rng(4)
    arrays = {
        "x": random.random((400_003, 3), np.float32),
        "k": random.integers(0, 9, (400_003, 3), np.int8),
        "row": np.array([1.0, 2.0, 3.0]),
    }
    result = stream.ask(*evaluate(stub, expression, device, chunked=arrays))
    assert result.response.execution.device == device, result.status
    assert (
        result.response.outputs
        == stub.send(stub.request(expression, wire.DEVICE_CPU, **arrays)).outputs
    )


def test_keeps_uses_fetches_and_drops(stub, stream, wire, device):
    counts = np.arange(1_000_000)
    assert stream.ask(*put(stub, "k", counts)).status.code == 0
    kept = stream.ask(*evaluate(stub, "a * 2, a % 3", device, kept={"a": "k"}, keep=["k", "rest"]))
    assert [(list(output.shape), output.data) for output in kept.response.outputs] == [
        ([1_000_000], b"")
    ] * 2
    assert stream.values(
        *evaluate(stub, "sum(a - b)", device, kept={"a": "k", "b": "rest"})
    ) == sum(counts * 2 - counts % 3)
    assert stub.info().memory_in_use_bytes in range(16_000_000, 16_100_000)
    np.testing.assert_array_equal(stream.values({"fetch": {"name": "k"}}), counts * 2, strict=True)
    assert stream.ask({"drop": {"name": "k"}}).status.code == 0
    assert stream.ask({"drop": {"name": "k"}}).status.code == NOT_FOUND
    assert "'k'" in stream.ask({"fetch": {"name": "k"}}).status.message
    other = Stream(stub)
    assert other.ask({"fetch": {"name": "rest"}}).status.code == NOT_FOUND
    other.close()


def test_kept_tensors_live_on_a_gpu_if_there_is_one(stub, stream):
    stream.ask({"put": {"name": "t", "tensor": {"values": [1, 2]}}})
    result = stream.ask(*evaluate(stub, "t + 1", kept={"t": "t"}))
    assert result.response.execution.device == stub.info().devices[-1].device
    assert stub.array(result.response.outputs[0]).tolist() == [2, 3]


def test_operations_are_pipelined_in_order(stub, stream):
    stream.send({"put": {"name": "n", "tensor": stub.tensor(np.int64(0))}})
    for _ in range(100):
        stream.send(
            *evaluate(stub, "n + 1", kept={"n": "n"}, keep=["n"]),
            *evaluate(stub, "n * n", kept={"n": "n"}),
        )
    results = [stream.receive() for _ in range(201)]
    assert [stub.array(result.response.outputs[0]) for result in results[2::2]] == [
        n * n for n in range(1, 101)
    ]


def test_a_failed_operation_leaves_the_stream_and_its_tensors(stub, stream):
    x = np.ones(2_000_000, np.int32)
    x[-5] = 0
    stream.ask(*put(stub, "t", np.arange(3)))
    short = evaluate(stub, "x", chunked={"x": x})[:-1]
    long = [
        {"put": {"name": "t", "tensor": spec_of(stub, x[:2]), "chunked": True}},
        *chunks({"t": x}),
    ]
    cases = [
        (evaluate(stub, "7 // x", chunked={"x": x}), INVALID, "by zero"),
        (evaluate(stub, "7 // x", chunked={"x": x}, keep=["t"]), INVALID, "by zero"),
        (evaluate(stub, "x +", chunked={"x": x}), INVALID, "expected a value"),
        (evaluate(stub, "1, 2", keep=["t"]), INVALID, "1 names for 2 outputs"),
        (evaluate(stub, "x", kept={"x": "missing"}), NOT_FOUND, "'missing'"),
        (long, INVALID, "more than its 8 bytes"),
        ([*short, {"chunk": {"input": "y", "data": b"1"}}], INVALID, "no chunked input named 'y'"),
        (short, INVALID, "ended before"),
        (
            [
                {
                    "put": {
                        "name": "t",
                        "tensor": {"dtype": FLOAT32, "shape": [2**36]},
                        "chunked": True,
                    }
                }
            ],
            EXHAUSTED,
            "memory limit",
        ),
        ([{}], INVALID, "no operation"),
    ]
    for messages, code, cause in cases:
        status = stream.ask(*messages, {"fetch": {"name": "t"}}).status
        assert (status.code, cause in status.message) == (code, True), status
        assert stream.values().tolist() == [0, 1, 2]


def test_a_stray_chunk_ends_the_stream(stub):
    with pytest.raises(grpc.RpcError, match="operation 5 expects no more chunks"):
        Stream(stub, iter([{"id": 5, "chunk": {"input": "x", "data": b"1"}}])).receive()


@measures_memory
def test_three_gibibytes_pass_in_constant_memory(wire, start_server):
    server = start_server("--memory-limit", "512MiB", "--device", "cpu")
    expected, received = (np.arange(MIB // 4, dtype=np.float32) * 2).tobytes(), 0
    for reply in Stream(Stub(wire, server.target), upload(3072)).call:
        if reply.HasField("chunk"):
            assert reply.chunk.data == expected
            received += 1
    assert (received, reply.result.status.code) == (3072, 0)
    assert resident_mib(server, "VmHWM") < 200


def test_a_client_that_stops_reading_or_vanishes_harms_nobody(wire, start_server):
    server = start_server("--memory-limit", "256MiB", "--device", "cpu")
    stub = Stub(wire, server.target)
    deaf = Stream(Stub(wire, server.target, ("grpc.http2.bdp_probe", 0)), upload(100_000))
    leaving = Stream(stub)
    leaving.ask(*put(stub, "t", np.ones(1_000_000)))
    leaving.send(*put(stub, "u", np.ones(1_000_000))[:-3])
    wait_until(lambda: stub.info().memory_in_use_bytes > 16_000_000 + MIB)
    for _ in range(200):
        assert stub.evaluate("sum(x)", x=np.ones(10_000)) == 10_000
    assert stub.info().memory_in_use_bytes < 32 * MIB
    assert resident_mib(server, "VmHWM") < 150 or "ASAN_OPTIONS" in os.environ
    for stream in (deaf, leaving):
        stream.call.cancel()
        stream.close()
    wait_until(lambda: stub.info().memory_in_use_bytes == 0)


def test_idle_streams_are_aborted(wire, start_server):
    target = start_server("--stream-timeout", "300ms", "--device", "cpu").target
    stub = Stub(wire, target)
    idle = Stream(stub)
    idle.send(*put(stub, "t", np.ones(10)))
    deaf = Stream(Stub(wire, target, ("grpc.http2.bdp_probe", 0)), upload(100_000))
    with pytest.raises(grpc.RpcError, match="idle for 300ms"):
        list(idle.call)
    assert idle.call.code() == grpc.StatusCode.ABORTED
    idle.close()
    wait_until(lambda: stub.info().memory_in_use_bytes == 0)
    deaf.call.cancel()


def test_an_open_stream_does_not_hold_up_a_stop(wire, start_server):
    server = start_server("--device", "cpu")
    stream = Stream(Stub(wire, server.target))
    stream.ask(*put(stream.stub, "t", np.ones(10)))
    server.process.send_signal(signal.SIGTERM)
    with pytest.raises(grpc.RpcError, match="the server is stopping"):
        stream.receive()
    stream.close()
    assert server.process.wait(15) == 0
