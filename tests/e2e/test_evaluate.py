"""Evaluate, ListOps and GetServerInfo against a real server."""

import json
import math
import shutil
import subprocess

import grpc
import numpy as np
import pytest
from calls import Stub

NUMPY_DTYPES = "? u1 i1 i2 i4 i8 f2 f4 f8 c8 c16 u2 u4 u8".split()  # noqa: SIM905


def test_gives_the_right_values(stub, device):
    x = np.array([[0.5, 1.0, 2.0], [3.0, 10.0, 171.5]])
    request = stub.request(
        "t = lgamma(x); t * scale + n, digamma(1)", device, {"scale": 0.5}, {"n": 2}, x=x
    )
    reply = stub.send(request)
    np.testing.assert_allclose(
        stub.array(reply.outputs[0]), np.vectorize(math.lgamma)(x) / 2 + 2, rtol=1e-15
    )
    assert stub.array(reply.outputs[1]) == pytest.approx(-np.euler_gamma, rel=1e-15)
    assert (reply.execution.device, reply.execution.batch_size) == (device, 1)


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
def test_adds_and_broadcasts_like_numpy(stub, device, dtype):
    a, b = np.arange(600).reshape(200, 3).astype(dtype), np.array([0, 1, 100]).astype(dtype)
    np.testing.assert_array_equal(
        stub.evaluate("a + b", device=device, a=a, b=b), a + b, strict=True
    )


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1,), (5_000_001,)])
def test_keeps_any_shape(stub, device, shape):
    x = np.random.default_rng(0).random(shape, np.float32)
    np.testing.assert_array_equal(
        stub.evaluate("x * x - 1", device=device, x=x), x * x - 1, strict=True
    )


def test_batched_equals_alone_and_bad_requests_touch_no_other(start_server, wire, device):
    # Slower than the client, so that requests queue.
    stub = Stub(wire, start_server("--cpu-threads", "1", "--cpu-target", "portable").target)
    random = np.random.default_rng(1)
    requests = []
    for i in range(400):
        x = random.uniform(0, 20, random.integers(2, 200)).astype(np.float32)
        k = np.full(x.shape, 3, np.int32)
        k[-1] = i % 10  # Every tenth divides by zero.
        requests.append(
            stub.request("polygamma(2, x) * s + 7 // k", device, {"s": i + 0.5}, x=x, k=k)
        )
    sizes = set()
    for _ in range(20):
        calls = [stub.method("Evaluate").future(request, timeout=60) for request in requests]
        sizes |= {call.result().execution.batch_size for call in calls if call.exception() is None}
        if max(sizes) > 1:
            break
    assert max(sizes) > 1
    for i, (request, call) in enumerate(zip(requests, calls, strict=True)):
        if i % 10 == 0:
            assert call.code() == grpc.StatusCode.INVALID_ARGUMENT
            assert "by zero" in call.details()
        else:
            request.device = wire.DEVICE_CPU
            assert call.result().outputs == stub.send(request).outputs


def test_every_cpu_target_gives_the_same_bits(stub, wire, start_server):
    x = np.random.default_rng(2).integers(0, 2**32, 10_001, np.uint32).view(np.float32)
    request = stub.request("digamma(x), lgamma(x), exp(x) * x + log(x)", wire.DEVICE_CPU, x=x)
    other = Stub(
        wire,
        start_server("--cpu-target", "portable", "--cpu-threads", "3", "--device", "cpu").target,
    )
    assert [(found.name, found.workers) for found in other.info().devices] == [("portable", 3)]
    assert other.send(request).outputs == stub.send(request).outputs


def test_typed_values_get_a_typed_reply(stub, wire):
    def reply(expression, **fields):
        return stub.send(stub.request(expression, x=wire.Tensor(**fields))).outputs[0]

    assert reply("x / 2", values=[1, 3]) == wire.Tensor(
        dtype=wire.DTYPE_FLOAT64, shape=[2], values=[0.5, 1.5]
    )
    assert reply("x + 1", int_values=[2**53 + 1]) == wire.Tensor(
        dtype=wire.DTYPE_INT64, int_values=[2**53 + 2]
    )
    assert reply("x * x", dtype=wire.DTYPE_COMPLEX64, values=[0, 1]).values == [-1, 0]
    assert reply("x * 3", dtype=wire.DTYPE_BFLOAT16, shape=[1, 1], int_values=[87]).values == [260]
    assert reply("x + 1", uint_values=[2**63, 1]).uint_values == [2**63 + 1, 2]


def test_lists_ops_and_limits(stub, wire):
    ops = {op.name: op for op in stub.method("ListOps")(b"").ops}
    assert "gammaln" in ops["lgamma"].aliases
    assert ops["digamma"].forms[0].signature == "digamma(input)"
    assert ops["digamma"].forms[0].accuracy.startswith("4 ULP")
    assert len({dtype for form in ops["add"].forms for dtype in form.dtypes}) == 16
    info = stub.info()
    assert info.devices[0].device == wire.DEVICE_CPU
    assert info.limits.message_bytes == min(256 << 20, info.limits.memory_bytes // 4)


def test_reports_health(stub):
    check = stub.channel.unary_unary("/grpc.health.v1.Health/Check")
    name = b"lanewise.v1.TensorService"
    serving = b"\x08\x01"
    assert check(b"") == check(bytes([10, len(name)]) + name) == serving


@pytest.mark.skipif(shutil.which("grpcurl") is None, reason="needs grpcurl")
def test_grpcurl_needs_only_reflection(server):
    body = {"expression": "x * s", "inputs": {"x": {"values": [1, 2]}}, "scalars": {"s": 1.5}}
    command = [
        "grpcurl",
        "-plaintext",
        "-d",
        json.dumps(body),
        server.target,
        "lanewise.v1.TensorService/Evaluate",
    ]
    assert json.loads(subprocess.check_output(command))["outputs"][0]["values"] == [1.5, 3]
    assert b"lanewise.v1.TensorService" in subprocess.check_output(
        ["grpcurl", "-plaintext", server.target, "list"]
    )
