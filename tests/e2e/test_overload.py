"""More than the server can serve: it refuses with pushback, within its memory, and recovers."""

import collections
import queue
import socket

import grpc
import numpy as np
import pytest
from admin import in_use, measures_memory, metrics
from calls import SERVICE, Stub, silent_calls, wait_until
from harness import resident_mib

MIB = 1 << 20
ENDLESS = "sum(igamma(arange(1.0, 4e9), 1e9))"
CPU_ONLY = ("--device", "cpu")


def outcomes(calls):
    """How many ended with each status. Every UNAVAILABLE must come with pushback."""
    for call in calls:
        if call.code() == grpc.StatusCode.UNAVAILABLE:
            assert "grpc-retry-pushback-ms" in dict(call.trailing_metadata()), call.details()
    return collections.Counter(call.code().name for call in calls)


def assert_within_stated_memory(server, limit_mib):
    assert resident_mib(server, "VmHWM") < 1.75 * limit_mib + 256


@measures_memory
@pytest.mark.parametrize("method", ["Evaluate", "EvaluateStream"])
def test_hundreds_of_large_uploads_at_once(wire, start_server, method):
    server = start_server(*CPU_ONLY, "--memory-limit", "64MiB")
    stubs = [Stub(wire, server.target) for _ in range(50)]
    request = stubs[0].request("sum(x)", x=np.ones(8 * MIB, np.uint8))
    if method == "EvaluateStream":
        request = wire.EvaluateStreamRequest(evaluate={"request": request})
    message = request.SerializeToString()
    calls = [
        stub.channel.unary_unary(SERVICE + method).future(message, timeout=120)
        for stub in stubs * 4
    ]
    counts = outcomes(calls)
    assert counts["OK"] > 0 and counts.keys() <= {"OK", "UNAVAILABLE"}
    assert_within_stated_memory(server, 64)
    wait_until(lambda: not in_use(server))
    assert stubs[0].evaluate("6 * 7") == 42


@measures_memory
def test_large_uploads_to_reflection(wire, start_server):
    server = start_server(*CPU_ONLY, "--memory-limit", "64MiB")
    path = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"
    methods = [Stub(wire, server.target).channel.unary_unary(path) for _ in range(50)]
    message = bytes(15 * MIB)
    calls = [method.future(message, timeout=120) for method in methods * 2]
    assert outcomes(calls).keys() <= {"RESOURCE_EXHAUSTED", "CANCELLED"}
    assert_within_stated_memory(server, 64)
    wait_until(lambda: not in_use(server))


def test_more_work_than_can_start_in_time_is_refused(wire, start_server):
    server = start_server(*CPU_ONLY, "--cpu-threads", "1", "--max-queue-time", "100ms")
    stub = Stub(wire, server.target)
    calls = [stub.method("Evaluate").future(stub.request(ENDLESS), timeout=120) for _ in range(40)]
    wait_until(lambda: sum(call.done() for call in calls) >= 30)
    assert outcomes([call for call in calls if call.done()]).keys() == {"UNAVAILABLE"}
    # Small and large requests pass the huge ones, which end as soon as they are cancelled.
    assert all(stub.evaluate("x + 1", x=[i]) == i + 1 for i in range(100))
    assert stub.evaluate("sum(arange(4000000))") == 7_999_998_000_000
    for call in calls:
        call.cancel()
    wait_until(lambda: not in_use(server))


def test_expired_work_stops_and_what_waits_behind_it_never_launches(wire, start_server):
    server = start_server(*CPU_ONLY, "--cpu-threads", "1", "--max-queue-time", "1000h")
    stub = Stub(wire, server.target)
    evaluate = stub.method("Evaluate")
    running = [evaluate.future(stub.request(ENDLESS), timeout=120) for _ in range(4)]
    wait_until(lambda: metrics(server)["calls_in_flight"] == 4)
    wait_until(lambda: metrics(server)["reads_in_progress"] == 0)
    # Had it been launched, it would have divided by zero.
    waiting = evaluate.future(stub.request("sum(1 // arange(4000000000))"), timeout=0.5)
    assert waiting.code() == grpc.StatusCode.DEADLINE_EXCEEDED
    for call in running:
        call.cancel()
    wait_until(lambda: not in_use(server))
    counts = metrics(server)
    assert counts['requests_total{status="DEADLINE_EXCEEDED"}'] == 1
    assert counts['requests_total{status="CANCELLED"}'] == 4


def test_large_programs_count_against_the_limit(wire, start_server):
    stub = Stub(wire, start_server(*CPU_ONLY, "--memory-limit", "16MiB").target)
    tail = "; x = x * x + x" * 500 + "; x"
    requests = [stub.request(f"x = x + {i}" + tail, x=[0.0]) for i in range(300)]
    reply = stub.method("EvaluateBatch")(wire.EvaluateBatchRequest(requests=requests), timeout=120)
    assert {result.status.code for result in reply.results} == {0, 14}


def test_small_requests_pass_stalled_uploads(wire, start_server):
    server = start_server(*CPU_ONLY, "--memory-limit", "16MiB", "--read-timeout", "1h")
    regular, *stalling = (Stub(wire, server.target) for _ in range(10))
    regular.evaluate("1")
    with silent_calls(SERVICE + "Evaluate", stalling) as calls:
        wait_until(lambda: metrics(server)["reads_in_progress"] >= 4)
        assert regular.evaluate("6 * 7") == 42
        wait_until(lambda: sum(call.done() for call in calls) == 5)
        assert Stub(wire, server.target).evaluate("6 * 7") == 42


def test_a_reply_that_is_not_taken_times_out(wire, start_server):
    server = start_server(*CPU_ONLY, "--read-timeout", "500ms")
    deaf = Stub(wire, server.target, ("grpc.http2.bdp_probe", 0))
    request = deaf.request("arange(2e6)").SerializeToString()
    call = deaf.channel.unary_stream(SERVICE + "Evaluate")(request)
    wait_until(lambda: metrics(server)["sent_bytes_total"] > 0)
    wait_until(lambda: not in_use(server))
    call.cancel()


def is_closed_by_server(connection):
    with connection:
        try:
            while connection.recv(4096):
                pass
        except ConnectionResetError:
            pass
        except TimeoutError:
            return False
    return True


def test_connections_are_bounded_and_time_out(wire, start_server):
    flags = ("--max-connections", "3", "--read-timeout", "2s", "--idle-timeout", "300ms")
    server = start_server(*CPU_ONLY, *flags)
    host, port = server.target.split(":")
    mute = [socket.create_connection((host, port), timeout=30) for _ in range(3)]
    assert all(connection.recv(1) for connection in mute)
    extra = Stub(wire, server.target)
    assert extra.refusal(extra.request("1"))[0] == "UNAVAILABLE"
    assert all(is_closed_by_server(connection) for connection in mute)

    stub, states = Stub(wire, server.target), queue.SimpleQueue()
    assert stub.evaluate("6 * 7") == 42
    stub.channel.subscribe(states.put)
    while states.get(timeout=30) != grpc.ChannelConnectivity.IDLE:
        pass
    stub.channel.unsubscribe(states.put)


def test_open_streams_are_bounded(wire, start_server):
    server = start_server(*CPU_ONLY)
    stub, silence = Stub(wire, server.target), queue.SimpleQueue()
    method = stub.channel.stream_stream(SERVICE + "EvaluateStream")
    calls = [method(iter(silence.get, None), timeout=120) for _ in range(1030)]
    wait_until(lambda: sum(call.done() for call in calls) == 6)
    assert metrics(server)["streams_open"] == 1024
    assert stub.evaluate("6 * 7") == 42
    for _ in calls:
        silence.put(None)
    assert outcomes(calls) == {"OK": 1024, "UNAVAILABLE": 6}
