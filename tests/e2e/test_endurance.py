"""What must not build up or pass from one request to the next."""

import itertools
import resource

import numpy as np
from admin import in_use, measures_memory, metrics
from calls import SERVICE, Stream, Stub, wait_until
from harness import resident_mib
from limits import MEMORY_LIMIT, excesses

MIX = [
    "digamma(x)",
    "x * x + 1",
    "sum(exp(x))",
    "to(x, int8), flip(x, [0])",
    "x +",
    "1 // to(x, int8)",
]


def mixed_rounds(wire, stub):
    """Each is 50,000 requests: batched, plain and streamed, with new and bad ones among them."""
    usual = [stub.request(MIX[i % len(MIX)], x=np.zeros(i % 40 + 1)) for i in range(4000)]
    batch = wire.EvaluateBatchRequest(requests=usual).SerializeToString()
    send_batch = stub.channel.unary_unary(SERVICE + "EvaluateBatch")
    for start in itertools.count(step=1900):
        for _ in range(12):
            send_batch(batch, timeout=60)
        new = [{"expression": f"arange(3) + {start + i}"} for i in range(1900)]
        send_batch(wire.EvaluateBatchRequest(requests=new).SerializeToString(), timeout=60)
        for call in [stub.method("Evaluate").future(each, timeout=60) for each in usual[:90]]:
            call.exception()
        for i in range(10):
            stream = Stream(stub)
            stream.ask({"put": {"name": "k", "tensor": stub.tensor(np.ones(1000))}})
            if i % 2:
                stream.call.cancel()
            stream.close()
        yield


@measures_memory
def test_a_million_requests_leave_memory_where_it_was(wire, start_server):
    server = start_server("--device", "cpu")
    rounds = mixed_rounds(wire, Stub(wire, server.target))

    def resident_after(count):
        for _ in range(count):
            next(rounds)
        wait_until(lambda: not in_use(server))
        return resident_mib(server)

    # The allocator's caches fill at no fixed pace, so the warm-up may take longer. A leak would
    # show in every million.
    sizes = [resident_after(10), resident_after(20)]
    while sizes[-1] >= 1.05 * sizes[-2]:
        assert len(sizes) < 4, sizes
        sizes.append(resident_after(20))
    print("resident MiB:", sizes)
    assert metrics(server)['requests_total{status="OK"}'] > 1_000_000


@measures_memory
def test_each_limit_is_refused_before_it_costs_memory(wire, start_server):
    server = start_server("--device", "cpu", "--cpu-threads", "1", "--memory-limit", MEMORY_LIMIT)
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    stub = Stub(wire, server.target)
    for excess in excesses(wire):
        call = stub.channel.unary_unary(SERVICE + excess.method).future(excess.message, timeout=60)
        assert (call.code().name, excess.cause in call.details()) == ("RESOURCE_EXHAUSTED", True), (
            call.details()
        )
    assert resident_mib(server, "VmHWM") < 80
    assert stub.evaluate("6 * 7") == 42


def test_no_reply_holds_bytes_of_an_earlier_request(stub, wire, device):
    def soil(count):
        secret = np.full(count, 0xA5, np.uint8)
        for _ in range(3):
            stub.evaluate("x, x + 0", x=secret, device=device)

    for count in (7, 1000, 70_001, 3_000_001):
        zeros, none = np.zeros(count, np.uint8), np.zeros(count, bool)
        for expression, inputs in [
            ("x * x", {"x": zeros}),
            ("take(x, to(x, int64), mask=m, other=0)", {"x": zeros, "m": none}),
            ("sum(x, dim=-1)", {"x": np.zeros((count // 8 + 1, 0), np.float64)}),
            ("any(x, dim=-1)", {"x": np.zeros((count, 0), bool)}),
            ("interleave(x, x)", {"x": zeros}),
            ("transpose(x, 0, 1)", {"x": zeros[: count // 7 * 7].reshape(7, -1)}),
        ]:
            soil(count)
            assert not stub.evaluate(expression, device=device, **inputs).view(np.uint8).any()
        # A tensor that has come only in part is never kept or computed on.
        stream = Stream(stub)
        spec = {"dtype": wire.DTYPE_UINT8, "shape": [count]}
        stream.send({"put": {"name": "k", "tensor": spec, "chunked": True, "device": device}})
        stream.send({"chunk": {"input": "k", "data": b"\0"}}, {"fetch": {"name": "k"}})
        stream.send({"evaluate": {"request": {"expression": "x"}, "chunked_inputs": {"x": spec}}})
        stream.send({"chunk": {"input": "x", "data": b"\0"}})
        stream.close()
        replies = list(stream.call)
        assert [each.result.status.code for each in replies if each.HasField("result")] == [3, 5, 3]
        assert not any(each.HasField("chunk") or each.result.response.outputs for each in replies)
