"""Health, reflection and metrics."""

import queue
import shutil
import socket
import subprocess

import grpc
import numpy as np
import pytest
from admin import HEALTH, check_health, fetch, in_use, metrics, watch_health
from calls import Stream, Stub, silent_calls, wait_until


def test_health_knows_the_services_by_name(wire, start_server):
    stub = Stub(wire, start_server("--device", "cpu").target)
    assert check_health(stub) == check_health(stub, "lanewise.v1.TensorService") == "SERVING"
    assert check_health(stub, "lanewise.cuda") == "NOT_SERVING"
    assert next(watch_health(stub, "other")) == "SERVICE_UNKNOWN"
    with pytest.raises(grpc.RpcError, match="NOT_FOUND"):
        check_health(stub, "other")
    with pytest.raises(grpc.RpcError, match="4096 bytes"):
        stub.channel.unary_unary(HEALTH + "Check")(bytes(5000), timeout=30)


def test_stalled_health_calls_do_not_silence_it(wire, server):
    with silent_calls(HEALTH + "Check", [Stub(wire, server.target) for _ in range(4)]) as calls:
        assert check_health(Stub(wire, server.target)) == "SERVING"
        assert {call.code().name for call in calls} <= {"OK", "DEADLINE_EXCEEDED"}


def test_a_watch_cannot_leave_bytes_with_the_server(stub):
    watch, silence = stub.channel.stream_stream(HEALTH + "Watch"), queue.SimpleQueue()
    with pytest.raises(grpc.RpcError, match="only one request"):
        next(watch(iter([b"", bytes(1 << 20)]), timeout=60))
    silence.put(b"")
    with pytest.raises(grpc.RpcError, match="did not arrive within"):
        next(watch(iter(silence.get, None), timeout=60))
    silence.put(None)


def frame(kind, flags, stream, payload):
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload


def test_a_health_reply_that_is_not_taken_times_out(start_server):
    """In bare HTTP/2, since gRPC's own clients always leave room for so short a reply."""
    data, headers, reset, settings = 0, 1, 3, 4
    fields = {":method": "POST", ":scheme": "http", ":path": HEALTH + "Check", ":authority": "a"}
    fields |= {"content-type": "application/grpc", "te": "trailers"}
    block = "".join(f"\0{len(k):c}{k}{len(v):c}{v}" for k, v in fields.items()).encode()
    no_window = frame(settings, 0, 0, b"\0\4" + bytes(4))
    call = frame(headers, 4, 1, block) + frame(data, 1, 1, bytes(5))
    address = start_server("--read-timeout", "500ms").target.split(":")
    with socket.create_connection(tuple(address), timeout=15) as connection:
        connection.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + no_window)
        connection.sendall(frame(settings, 1, 0, b"") + call)
        replies, kinds, ended = connection.makefile("rb"), [], False
        while not ended:
            head = replies.read(9)
            replies.read(int.from_bytes(head[:3]))
            kinds.append(head[3])
            ended = head[3] == reset or (head[3] == headers and head[4] & 1)
    assert kinds.index(headers) < len(kinds) - 1 and data not in kinds


def test_reflection_describes_every_service_that_it_lists(server):
    if shutil.which("grpcurl") is None:
        pytest.skip("grpcurl is not installed")

    def grpcurl(*words):
        line = ["grpcurl", "-plaintext", server.target, *words]
        return subprocess.run(line, capture_output=True, text=True, timeout=60)

    services = grpcurl("list").stdout.split()
    assert {"lanewise.v1.TensorService", "grpc.health.v1.Health"} <= set(services)
    assert all("rpc " in grpcurl("describe", service).stdout for service in services)
    assert "SERVING" in grpcurl("grpc.health.v1.Health/Check").stdout
    assert "not found" in grpcurl("describe", "lanewise.v1.Other").stderr


def test_the_probe_asks_the_admin_port(bin_dir, start_server):
    server = start_server("--shutdown-grace", "1h")

    def probe(page):
        line = [bin_dir / "lanewise-server", "--admin-listen", server.admin, "--probe", page]
        done = subprocess.run(line, capture_output=True, text=True, timeout=60)
        return done.returncode, done.stderr.strip().partition(page)[2]

    assert probe("readyz") == (0, "")
    server.process.terminate()
    wait_until(lambda: probe("readyz") == (1, " gives 503"))
    assert probe("livez") == (0, "")
    server.stop()
    assert probe("livez") == (1, " does not answer")


def test_metrics_count_requests_on_every_path(wire, start_server):
    server = start_server("--device", "cpu", "--memory-limit", "1GiB")
    stub, before = Stub(wire, server.target), metrics(server)
    good, bad = stub.request("x + 1", x=np.zeros(1000)), stub.request("marker +")
    stub.send(good)
    stub.refusal(bad)
    stub.method("EvaluateBatch")(wire.EvaluateBatchRequest(requests=[good, bad]), timeout=60)
    stream = Stream(stub)
    stream.ask({"evaluate": {"request": good}})
    stream.ask({"evaluate": {"request": bad}})
    assert metrics(server)["streams_open"] == 1
    stream.close()
    wait_until(lambda: not in_use(server))
    after = metrics(server)
    expected = {
        'calls_total{status="OK"}': 3,
        'calls_total{status="INVALID_ARGUMENT"}': 1,
        'requests_total{status="OK"}': 3,
        'requests_total{status="INVALID_ARGUMENT"}': 3,
        'batch_size_count{device="cpu"}': 3,
        'queue_seconds_count{device="cpu"}': 3,
        'compute_seconds_count{device="cpu"}': 3,
        'cache_entries{cache="programs"}': 1,
        'cache_hits_total{cache="programs"}': 2,
        "memory_limit_bytes": 1 << 30,
        "gpus": 0,
    }
    assert {name: after[name] for name in expected} == expected
    assert 24_000 < after["sent_bytes_total"] < 24_500
    assert 24_000 < after["received_bytes_total"] < 24_500
    assert after.keys() == before.keys()
    assert fetch(server, "/livez") == fetch(server, "/readyz") == (200, "ok\n")
    assert fetch(server, "/")[0] == 404
    assert "No GPU: the server runs with --device cpu" in server.log()
