"""A GPU that runs out of memory, fails a compile or dies: a fake one, and any real one."""

import os
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest
from admin import check_health, fetch, in_use, metrics
from calls import Stream, Stub, wait_until
from harness import Server

CPU, CUDA = 1, 2
UNAVAILABLE = 14
X = np.arange(300_000.0)


class Faulty(Server):
    def inject(self, fault):
        print(fault, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "done\n"


@pytest.fixture(params=["fake", "real"])
def start(request, bin_dir, wire, stub):
    """`start(*flags)` gives a server whose GPU can be broken, and a stub of it."""
    if request.param == "real" and len(stub.info().devices) == 1:
        assert "LANEWISE_REQUIRE_GPU" not in os.environ
        pytest.skip("there is no GPU")
    started = []

    def start_one(*flags):
        env = {"FAULTY_GPU": request.param, "CUDA_VISIBLE_DEVICES": "0"}
        started.append(Faulty([bin_dir / "lanewise-faulty-server", *flags], env))
        return started[-1], Stub(wire, started[-1].target)

    yield start_one
    for server in started:
        assert server.stop() == 0, server.log()


def device_of(stub, expression="x * 2", expected=X * 2, **options):
    reply = stub.send(stub.request(expression, x=X, **options))
    assert np.array_equal(stub.array(reply.outputs[0]), expected)
    return reply.execution.device


def put(stub, name, device=0):
    return {"put": {"name": name, "tensor": stub.tensor(X), "device": device}}


def test_after_a_fatal_error_the_cpu_serves_and_health_says_so(start):
    server, stub = start()
    assert device_of(stub, device=CUDA) == CUDA
    assert check_health(stub, "lanewise.cuda") == "SERVING"
    server.inject("fatal")
    code, message = stub.refusal(stub.request("x * 2", CUDA, x=X))
    assert code in ("UNAVAILABLE", "FAILED_PRECONDITION") and "was lost" in message
    assert stub.refusal(stub.request("1", CUDA))[0] == "FAILED_PRECONDITION"
    assert device_of(stub) == CPU
    assert [check_health(stub, name) for name in ("", "lanewise.cuda")] == [
        "SERVING",
        "NOT_SERVING",
    ]
    code, body = fetch(server, "/readyz")
    assert (code, "was lost" in body) == (200, True)
    assert [device.device for device in stub.info().devices] == [CPU]
    assert (metrics(server)["gpus"], metrics(server)['gpu_up{gpu="0"}']) == (0, 0)
    assert server.log().count("ERROR A GPU has left the pool") == 1


def test_work_under_way_moves_to_the_cpu_and_device_cuda_fails_liveness(start):
    server, stub = start("--device", "cuda")
    assert device_of(stub) == CUDA

    def call_until_on_cpu():
        return any(device_of(stub) == CPU for _ in range(5000))

    with ThreadPoolExecutor(6) as pool:
        callers = [pool.submit(call_until_on_cpu) for _ in range(6)]
        server.inject("fatal")
        assert all(caller.result() for caller in callers)
    assert (fetch(server, "/livez")[0], fetch(server, "/readyz")[0]) == (503, 503)
    assert check_health(stub) == "NOT_SERVING"
    wait_until(lambda: not in_use(server))


def test_only_streams_with_tensors_on_a_lost_gpu_end(start):
    server, stub = start()
    busy, idle, on_cpu = Stream(stub), Stream(stub), Stream(stub)
    for stream, device in ((busy, 0), (idle, 0), (on_cpu, CPU)):
        assert stream.ask(put(stub, "k", device)).status.code == 0
    twice = {"evaluate": {"request": {"expression": "x * 2"}, "kept_inputs": {"x": "k"}}}
    assert np.array_equal(busy.values(twice), X * 2)
    server.inject("fatal")
    with pytest.raises(grpc.RpcError, match="ABORTED"):
        busy.ask(twice)
    assert (idle.call.code().name, "was lost" in idle.call.details()) == ("ABORTED", True)
    assert on_cpu.ask(put(stub, "more")).status.code == 0
    assert np.array_equal(on_cpu.values(twice), X * 2)
    on_cpu.close()
    wait_until(lambda: not in_use(server))


def test_gpu_memory_has_its_own_limit(start):
    server, stub = start("--device", "cuda", "--gpu-memory-limit", "3MiB")
    large_inside = {"expression": "take(arange(1e6), to(x, int64))", "expected": X}
    assert device_of(stub, **large_inside) == CPU
    assert metrics(server)["gpu_fallbacks_total"] == 1
    code, message = stub.refusal(stub.request(large_inside["expression"], CUDA, x=X))
    assert (code, "GPU memory limit of 3145728" in message) == ("RESOURCE_EXHAUSTED", True)

    stream = Stream(stub)
    assert stream.ask(put(stub, "a", CUDA)).status.code == 0
    assert stream.ask(put(stub, "b", CUDA)).status.code == UNAVAILABLE
    assert stream.ask(put(stub, "b")).status.code == 0
    assert metrics(server)['gpu_memory_in_use_bytes{gpu="0"}'] == X.nbytes
    both = {"request": {"expression": "a + b"}, "kept_inputs": {"a": "a", "b": "b"}}
    assert np.array_equal(stream.values({"evaluate": both}), X * 2)
    stream.close()
    wait_until(lambda: not in_use(server))
    assert (device_of(stub), fetch(server, "/livez")) == (CUDA, (200, "ok\n"))


@pytest.mark.parametrize("start", ["fake"], indirect=True)
def test_a_failed_compile_leaves_the_gpu_in_the_pool(start):
    server, stub = start("--device", "cuda")
    server.inject("compile")
    assert device_of(stub) == CPU
    stream = Stream(stub)
    result = stream.values({"evaluate": {"request": stub.request("x * 2", x=X)}})
    assert np.array_equal(result, X * 2)
    stream.close()
    code, message = stub.refusal(stub.request("x", CUDA, x=X))
    assert (code, "did not compile" in message) == ("INTERNAL", True)
    assert check_health(stub, "lanewise.cuda") == "SERVING"
    assert "failed a request: a CUDA kernel did not compile" in server.log()


@pytest.mark.parametrize("start", ["real"], indirect=True)
def test_long_compiles_hold_up_neither_requests_nor_a_stop(start):
    server, stub = start("--drain-timeout", "100ms")
    slow = [" + ".join(f"igamma(x, x + {i})" for i in range(n)) for n in range(200, 208)]
    calls = [stub.method("Evaluate").future(stub.request(each, CUDA, x=[1.0])) for each in slow]
    wait_until(lambda: metrics(server)["calls_in_flight"] == len(calls))
    wait_until(lambda: metrics(server)["reads_in_progress"] == 0)
    assert device_of(stub) == CPU
    assert server.stop() == 0
