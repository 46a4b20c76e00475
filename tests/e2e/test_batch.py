"""EvaluateBatch against a real server."""

import grpc
import numpy as np
import pytest
from calls import Stub

INVALID, EXHAUSTED = 3, 8


def results_of(stub, requests):
    return stub.method("EvaluateBatch")(
        stub.wire.EvaluateBatchRequest(requests=requests), timeout=60
    ).results


def test_each_request_has_its_own_status_and_the_bits_of_a_lone_one(stub, wire, device):
    random = np.random.default_rng(3)
    requests = [
        stub.request(
            "digamma(x) + 9 // k",
            device,
            x=random.random(i + 1, np.float32),
            k=np.full(i + 1, i % 50, np.int8),
        )
        for i in range(200)
    ]
    requests[7].expression = "digama(x)"
    results_of(stub, requests)  # Once a GPU has the kernel, no request waits for it.
    results = results_of(stub, requests)
    assert [i for i, result in enumerate(results) if result.status.code == INVALID] == [
        0,
        7,
        50,
        100,
        150,
    ]
    assert not results[7].HasField("response")
    assert max(result.response.execution.batch_size for result in results) > 20
    for request, result in zip(requests, results, strict=True):
        request.device = wire.DEVICE_CPU
        assert result.status.code or result.response.outputs == stub.send(request).outputs


def test_takes_from_none_to_its_limit(stub):
    request = stub.request("x * s", scalars={"s": 2}, x=np.ones((2, 2)))
    assert len(results_of(stub, [])) == 0
    assert [result.status.code for result in results_of(stub, [request] * 4096)] == [0] * 4096
    with pytest.raises(grpc.RpcError, match="limit of 4096 requests"):
        results_of(stub, [request] * 4097)


def test_replies_share_the_message_limit(wire, start_server):
    stub = Stub(wire, start_server("--memory-limit", "16MiB").target)
    results = results_of(stub, [stub.request("arange(2e5)")] * 3 + [stub.request("1")])
    assert [result.status.code for result in results] == [0, 0, EXHAUSTED, 0]
