"""How the server stops."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np
import pytest
from admin import check_health, fetch, metrics, watch_health
from calls import Stream, Stub, wait_until
from harness import Server

LONG_JOB = "sum(lgamma(arange(1.0, 2e8)))"


def test_sigterm_turns_it_unready_while_it_still_serves(wire, start_server):
    server = start_server("--shutdown-grace", "1h")
    stub = Stub(wire, server.target)
    watch = watch_health(stub, "lanewise.v1.TensorService")
    assert next(watch) == "SERVING"
    server.process.terminate()
    assert next(watch) == check_health(stub) == "NOT_SERVING"
    assert (fetch(server, "/readyz")[0], fetch(server, "/livez")[0]) == (503, 200)
    assert Stub(wire, server.target).evaluate("6 * 7") == 42
    server.process.terminate()  # A second signal ends the grace.
    assert server.process.wait(30) == 0


def test_accepted_work_is_finished_and_idle_streams_do_not_hold_it_up(wire, start_server):
    server = start_server("--shutdown-grace", "0s", "--drain-timeout", "1h", "--device", "cpu")
    stub = Stub(wire, server.target)
    idle, uploading, watch = Stream(stub), Stream(stub), watch_health(stub)
    spec = {"dtype": wire.DTYPE_UINT8, "shape": [2]}
    start = {"evaluate": {"request": {"expression": "x + 1"}, "chunked_inputs": {"x": spec}}}
    chunk = {"chunk": {"input": "x", "data": b"\x05"}}
    uploading.send(start, chunk)
    wait_until(lambda: metrics(server)["streams_open"] == 2 and stub.info().memory_in_use_bytes)
    next(watch)
    running = stub.method("Evaluate").future(stub.request(LONG_JOB), timeout=120)
    wait_until(lambda: metrics(server)["calls_in_flight"] == 3 or running.done())
    server.process.terminate()
    assert idle.call.code() == grpc.StatusCode.ABORTED
    assert uploading.values(chunk).tolist() == [6, 6]
    assert np.isfinite(stub.array(running.result().outputs[0]))
    assert server.process.wait(60) == 0


def test_under_load_each_call_is_answered_or_may_be_retried(wire, start_server):
    server = start_server("--shutdown-grace", "100ms")

    def call_until_refused(stub):
        for answered in range(1_000_000):
            try:
                assert stub.evaluate("x + 1", x=[answered]) == answered + 1
            except grpc.RpcError as error:
                return error.code().name

    with ThreadPoolExecutor(8) as pool:
        callers = [pool.submit(call_until_refused, Stub(wire, server.target)) for _ in range(8)]
        wait_until(lambda: metrics(server)['calls_total{status="OK"}'] > 200)
        server.process.terminate()
        statuses = {caller.result() for caller in callers}
    # gRPC cancels a call that happens to cross its notice of shutdown.
    assert statuses - {"CANCELLED"} == {"UNAVAILABLE"}
    assert server.process.wait(30) == 0


def test_the_drain_has_a_time_limit(wire, start_server):
    server = start_server("--drain-timeout", "100ms", "--device", "cpu")
    stub = Stub(wire, server.target)
    endless = stub.request("sum(igamma(arange(1.0, 4e9), 1e9))")
    running = stub.method("Evaluate").future(endless, timeout=120)
    wait_until(lambda: metrics(server)["memory_in_use_bytes"] > 0)
    assert server.stop() == 0
    assert running.code() == grpc.StatusCode.UNAVAILABLE


def test_it_stops_as_process_1(bin_dir):
    alone = ["unshare", "--map-root-user", "--pid", "--kill-child"]
    if subprocess.run([*alone, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user may not make a process namespace")
    server = Server([*alone, bin_dir / "lanewise-server", "--shutdown-grace", "10ms"])
    try:
        outer = server.process.pid
        inner = Path(f"/proc/{outer}/task/{outer}/children").read_text().strip()
        assert f"NSpid:\t{inner}\t1\n" in Path(f"/proc/{inner}/status").read_text()
        os.kill(int(inner), signal.SIGTERM)
        assert server.process.wait(30) == 0
    finally:
        server.process.kill()
