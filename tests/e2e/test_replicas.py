"""Every client against several replicas, which come and go."""

import contextlib
import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import name_server
import pytest
from admin import metrics
from libraries import Failed
from python_clients import PATIENCE, eventually, mock

SMALL = ["--device=cpu", "--cpu-threads=1", "--memory-limit=256MiB"]


def served(replica):
    """How many requests it has computed."""
    return metrics(replica)['batch_size_count{device="cpu"}']


def await_traffic(*replicas):
    for replica in replicas:
        wanted = served(replica) + 3
        eventually(lambda replica=replica, wanted=wanted: served(replica) >= wanted)


def target_of(replicas):
    return "ipv4:" + ",".join(replica.target for replica in replicas)


@contextlib.contextmanager
def steady_load(call, kinds=("unary", "batch", "unary", "chunked", "unary")):
    """Raises the failure of any call."""
    stop = threading.Event()

    def run():
        while not stop.wait(0.002):
            for kind in kinds:
                call(kind)

    with ThreadPoolExecutor(1) as pool:
        load = pool.submit(run)
        try:
            yield
        finally:
            stop.set()
            load.result()


@pytest.fixture
def start_replica(start_server):
    started = []

    def start(*flags):
        started.append(start_server(*SMALL, *flags))
        return started[-1]

    yield start
    for replica in started:
        replica.process.kill()


@pytest.fixture
def replicas(start_replica):
    return [start_replica("--shutdown-grace=200ms") for _ in range(3)]


def test_calls_spread_evenly(library, replicas):
    call = library(target_of(replicas))
    with steady_load(call, ["unary"]):
        await_traffic(*replicas)
    before = list(map(served, replicas))
    for _ in range(30):
        call("unary")
    assert list(map(served, replicas)) == [count + 10 for count in before]


def test_a_rolling_restart_and_a_crash_fail_no_call(library, replicas, start_replica):
    with steady_load(library(target_of(replicas))):
        await_traffic(*replicas)
        for i, old in enumerate(replicas):
            old.process.terminate()
            assert old.process.wait(PATIENCE) == 0
            replicas[i] = start_replica("--listen", old.target)
            await_traffic(replicas[i])
        replicas[0].process.kill()
        await_traffic(*replicas[1:])


@pytest.mark.parametrize("kind", ["chunked", "put"])
def test_a_stream_that_a_stopping_server_aborts_is_tried_again(library, wire, kind):
    calls = []

    def stopping(requests, context):
        calls.append(context)
        context.abort(grpc.StatusCode.ABORTED, "stopping")

    with mock(wire, EvaluateStream=stopping) as target, pytest.raises(Failed, match="UNAVAILABLE"):
        library(target, retries=2)(kind)
    assert len(calls) == 3


def test_an_unready_replica_is_left_alone(library, start_replica):
    leaving, staying = (start_replica("--shutdown-grace=10m") for _ in range(2))
    call = library(target_of([leaving, staying]), retries=0)

    def is_left_alone():
        before = served(leaving)
        for _ in range(10):
            call("unary")
        return served(leaving) == before

    eventually(lambda: not is_left_alone())
    leaving.process.send_signal(signal.SIGTERM)
    eventually(is_left_alone)


def test_when_no_replica_is_ready_those_that_drain_still_serve(library, start_replica):
    leaving = [start_replica("--shutdown-grace=10m") for _ in range(2)]
    for replica in leaving:
        replica.process.send_signal(signal.SIGTERM)
    eventually(lambda: all("Unready" in replica.log() for replica in leaving))
    for kind in ("unary", "put"):
        library(target_of(leaving))(kind)


def test_a_new_replica_gets_traffic_and_a_stream_in_use_is_not_cut(library, start_replica):
    old = start_replica("--max-connection-age=300ms")
    port = old.target.partition(":")[2]
    hosts = ["127.0.0.1"]
    with name_server.serving(hosts) as name:
        call = library(f"{name}:{port}")
        call("put")
        with steady_load(call, ["unary", "kept"]):
            new = start_replica("--listen", f"127.0.0.2:{port}")
            hosts.append("127.0.0.2")
            await_traffic(new, old)


@pytest.mark.parametrize("mode", ["unary", "coalesced"])
def test_a_load_test_spreads(lanewise, replicas, mode):
    flags = ["--json", "--verify", "--warmup=0", "--duration=300ms", "--mode", mode]
    done = lanewise("loadtest", *flags, target=target_of(replicas))
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["verified"] > 0 and all(map(served, replicas))


def test_a_load_test_outlives_its_connections(lanewise, start_replica):
    target = start_replica("--max-connection-age=100ms").target
    done = lanewise("loadtest", "--warmup=0", "--duration=1s", "--concurrency=64", target=target)
    assert done.returncode == 0, done.stderr
