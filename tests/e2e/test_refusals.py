"""A bad request gets its status and its cause, and the server goes on."""

import grpc
import numpy as np
import pytest
from admin import metrics
from calls import SERVICE, Stub, silent_calls, wait_until

INVALID, EXHAUSTED = "INVALID_ARGUMENT", "RESOURCE_EXHAUSTED"
MIB = 1 << 20
FLOAT32 = 9


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        (
            {"dtype": FLOAT32, "shape": [2, 3], "data": bytes(20)},
            INVALID,
            "needs 24 bytes of data, but has 20",
        ),
        ({"dtype": FLOAT32, "data": bytes(8)}, INVALID, "shape [] needs 4 bytes"),
        ({"shape": [1], "data": bytes(4)}, INVALID, "dtype is missing"),
        ({"dtype": 99, "shape": [0]}, INVALID, "unknown dtype number 99"),
        ({"dtype": FLOAT32, "shape": [-1]}, INVALID, "negative"),
        ({"dtype": FLOAT32, "shape": [2**32, 2**32]}, INVALID, "overflows"),
        ({"dtype": FLOAT32, "shape": [2**62]}, EXHAUSTED, "limit of 68719476736 elements"),
        ({"dtype": FLOAT32, "shape": [1] * 17, "data": bytes(4)}, EXHAUSTED, "rank 17"),
        ({"dtype": FLOAT32, "data": bytes(4), "values": [1]}, INVALID, "only one of"),
        ({"shape": [3], "values": [1, 2]}, INVALID, "needs 3 values, but has 2"),
        ({"dtype": 3, "int_values": [1, 200]}, INVALID, "int8 cannot hold 200"),
        ({"dtype": 5, "values": [1.5]}, INVALID, "int32 cannot hold 1.5"),
        ({"dtype": FLOAT32, "values": [1e39]}, INVALID, "float32 cannot hold 1e+39"),
    ],
)
def test_a_bad_tensor_is_named(stub, wire, fields, status, cause):
    code, message = stub.refusal(stub.request("x", x=wire.Tensor(**fields)))
    assert code == status
    assert message.startswith("input 'x': ")
    assert cause in message


def test_a_bad_request_is_explained(stub):
    x = np.ones(3)
    column, row = np.ones((100_000, 1)), np.ones(100_000)
    cases = [
        (stub.request("digama(x)", x=x), INVALID, "did you mean 'digamma'?"),
        (
            stub.request("x + y", x=x, y=np.ones(4)),
            INVALID,
            "'x' of shape [3] with 'y' of shape [4]",
        ),
        (stub.request("x", device=7, x=x), INVALID, "unknown device number 7"),
        (stub.request("x", scalars={"x": 1}, x=x), INVALID, "two inputs are named 'x'"),
        (stub.request("x0", **{f"x{i}": x for i in range(65)}), EXHAUSTED, "64 inputs"),
        (stub.request("x" + " " * 20_000, x=x), EXHAUSTED, "16384 bytes"),
        (stub.request("a + b", a=column, b=row), EXHAUSTED, "bytes in a message"),
        (b"\x12\xff\xff", INVALID, "not a valid lanewise.v1.EvaluateRequest"),
        (b"\x12\x00" * MIB, EXHAUSTED, "fields"),
        (
            stub.request("x", x=stub.wire.Tensor(int_values=bytes(5 * MIB))),
            EXHAUSTED,
            "typed values",
        ),
    ]
    for request, status, cause in cases:
        code, message = stub.refusal(request)
        assert code == status, message
        assert cause in message
    assert stub.evaluate("x + 1", x=x).tolist() == [2, 2, 2]


def test_compressed_requests_are_refused(stub):
    code, _ = stub.refusal(stub.request("x", x=np.zeros(10_000)), compression=grpc.Compression.Gzip)
    assert code == "UNIMPLEMENTED"


def test_cuda_without_a_gpu_is_a_failed_precondition(wire, start_server):
    stub = Stub(wire, start_server("--device", "cpu").target)
    code, message = stub.refusal(stub.request("1", wire.DEVICE_CUDA))
    assert (code, "--device cpu" in message) == ("FAILED_PRECONDITION", True)


def test_the_memory_limit_bounds_messages_and_temporaries(wire, start_server):
    stub = Stub(wire, start_server("--memory-limit", "16MiB").target)
    code, message = stub.refusal(stub.request("sum(x)", x=np.zeros(5 * MIB, np.uint8)))
    assert (code, "larger than max" in message) == (EXHAUSTED, True)
    code, message = stub.refusal(stub.request("take(arange(3e6), 5)"))
    assert (code, "memory limit of 16777216" in message) == (EXHAUSTED, True)
    assert stub.evaluate("take(arange(1e6), 5)") == 5
    wait_until(lambda: stub.info().memory_in_use_bytes == 0)


def test_unsent_replies_count_until_their_calls_end(wire, start_server):
    target = start_server("--memory-limit", "64MiB").target
    stub = Stub(wire, target)
    request = stub.request("arange(2e6)")
    # As a stream whose reply is never read, through a window that does not grow.
    deaf = grpc.insecure_channel(target, [("grpc.http2.bdp_probe", 0)]).unary_stream(
        SERVICE + "Evaluate"
    )
    calls = [deaf(request.SerializeToString(), timeout=60) for _ in range(4)]
    wait_until(lambda: stub.info().memory_in_use_bytes == 64_000_000)
    with pytest.raises(grpc.RpcError) as caught:
        stub.send(request)
    assert caught.value.code() == grpc.StatusCode.UNAVAILABLE
    assert "grpc-retry-pushback-ms" in dict(caught.value.trailing_metadata())
    assert stub.evaluate("1 + 1") == 2
    for call in calls:
        call.cancel()
    wait_until(lambda: stub.info().memory_in_use_bytes == 0)


def test_calls_that_never_send_lose_their_read_slots(wire, start_server):
    flags = ("--memory-limit", "16MiB", "--read-timeout", "200ms", "--max-queue-time", "1h")
    stub = Stub(wire, start_server(*flags).target)
    with silent_calls(SERVICE + "Evaluate", [stub] * 8) as calls:
        assert {call.details() for call in calls} == {"the request did not arrive within 200ms"}
        assert stub.evaluate("1 + 1") == 2


def test_one_client_cannot_take_every_read_slot(wire, start_server):
    server = start_server("--memory-limit", "16MiB", "--read-timeout", "1h")
    stalling = Stub(wire, server.target)
    with silent_calls(SERVICE + "Evaluate", [stalling] * 8) as calls:
        wait_until(lambda: sum(call.done() for call in calls) == 6)
        assert metrics(server)["reads_in_progress"] == 2
        assert stalling.refusal(stalling.request("1"))[0] == "UNAVAILABLE"
        assert Stub(wire, server.target).evaluate("1 + 1") == 2
