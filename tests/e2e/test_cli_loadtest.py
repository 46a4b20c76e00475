"""`lanewise loadtest`, against the real server and against fakes whose behaviour is known."""

import itertools
import json
import threading
import time

import grpc
import pytest


@pytest.fixture
def loadtest(lanewise):
    def run(*flags, status=0, duration="300ms", **options):
        done = lanewise(
            "loadtest", "--json", "--warmup=0", "--duration", duration, *flags, **options
        )
        assert done.returncode == status, done.stderr
        assert done.stderr.count("\n") == status
        return json.loads(done.stdout)

    return run


@pytest.fixture
def echo(wire):
    return lambda request: wire.EvaluateResponse(outputs=[request.inputs["x"]])


@pytest.mark.parametrize("mode", ["unary", "coalesced"])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int64", "complex64"])
def test_verified_load(loadtest, dtype, mode):
    flags = ["--expr", "t = -a * b; add(t, c, alpha=2), t", "--dtype", dtype, "--connections=3"]
    report = loadtest(*flags, "--mode", mode, "--verify")
    assert report["errors"] == 0
    assert report["requests"] == report["verified"] == report["statuses"]["OK"] > 0
    assert report["requests_per_second"] == pytest.approx(report["requests"] / report["seconds"])
    assert 0 < report["latency_us"]["p50"] <= report["latency_us"]["p99"]
    assert report["received_gb_per_second"] == pytest.approx(report["sent_gb_per_second"] * 2 / 3)
    assert report["batch_size"]["mean"] >= 1


def test_text_report(lanewise):
    done = lanewise("loadtest", "--expr", "-x", "--duration", "0.1")
    assert (done.returncode, done.stderr) == (0, "")
    assert all(word in done.stdout for word in ("requests/s", "GB/s", "p99", "batch size", "OK"))


def test_a_mix_takes_every_route_of_the_library(loadtest):
    mix = ["--expr", "exp(x)", "--expr", "add(a, b)", "--elements=0,256,50000", "--elements=1e6"]
    report = loadtest("--mode=coalesced", *mix, "--concurrency=64", "--verify")
    assert report["expression"] == ["exp(x)", "add(a, b)"]
    assert report["elements"] == [0, 256, 50_000, 1_000_000]
    assert (report["errors"], report["verified"]) == (0, report["requests"])


def test_a_mix_sends_every_expression_at_every_size(loadtest, fake_server, echo):
    kinds = set()

    def evaluate(request, context):
        kinds.add((request.expression, *request.inputs["x"].shape))
        return echo(request)

    loadtest("--expr=x", "--expr=-x", "--elements=1,2", target=fake_server(evaluate))
    assert kinds == {("x", 1), ("x", 2), ("-x", 1), ("-x", 2)}


def test_a_sweep_reports_each_concurrency(loadtest, lanewise):
    reports = loadtest("--concurrency=1,5,200", "--mode=coalesced", duration="1ns")
    assert [(run["concurrency"], run["requests"]) for run in reports] == [
        (1, 1),
        (5, 5),
        (200, 200),
    ]
    table = lanewise("loadtest", "--concurrency=2,8", "--warmup=0", "--duration=.05").stdout
    assert [row.split()[0] for row in table.splitlines()[-3:]] == ["in", "2", "8"]


def test_counts_each_call_by_status(loadtest, fake_server, echo):
    calls = itertools.count()

    def evaluate(request, context):
        if next(calls) % 2:
            context.abort(grpc.StatusCode.UNAVAILABLE, "full")
        return echo(request)

    report = loadtest(target=fake_server(evaluate), status=1)
    sent = next(calls) - 1  # One call comes before the load.
    assert report["statuses"] == {"OK": sent // 2, "UNAVAILABLE": sent - sent // 2}
    assert report["first_messages"] == {"UNAVAILABLE": "full"}
    assert report["goodput_per_second"] == pytest.approx(sent // 2 / report["seconds"])
    assert (report["requests"], report["errors"]) == (sent, sent - sent // 2)


@pytest.mark.parametrize("mode", ["unary", "coalesced"])
def test_verify_sees_replies_that_belong_to_other_requests(loadtest, fake_server, wire, echo, mode):
    lone = []

    def evaluate(request, context):
        if request.device == wire.DEVICE_CPU:
            lone.append(request)
            return echo(request)
        return echo(lone[0] if lone else request)

    report = loadtest("--verify", "--mode", mode, target=fake_server(evaluate), status=1)
    assert 0 < report["mismatches"] == report["errors"] < report["requests"]
    right = report["requests"] - report["mismatches"]
    assert report["goodput_per_second"] == pytest.approx(right / report["seconds"])


def test_concurrency_is_shared_among_connections(loadtest, fake_server, echo):
    peers = []
    together = threading.Barrier(5)

    def evaluate(request, context):
        peers.append(context.peer())
        if len(peers) > 1:
            together.wait(30)
        return echo(request)

    flags = ["--concurrency=5", "--connections=2"]
    assert loadtest(*flags, duration="1ns", target=fake_server(evaluate))["requests"] == 5
    assert len(set(peers[1:])) == 2


def test_an_open_loop_counts_the_wait_for_a_slow_server(loadtest, fake_server, echo):
    def evaluate(request, context):
        time.sleep(0.05)
        return echo(request)

    report = loadtest("--rate=100", "--concurrency=1", target=fake_server(evaluate))
    assert report["requests"] + report["unsent"] == 30
    assert report["unsent"] > 20
    # Request k is due after 10 k ms, and cannot end before 50 (k + 1) ms.
    assert report["latency_us"]["max"] >= 40_000 * report["requests"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--expr", "nosuchop(x)"], "nosuchop"),
        (["--dtype", "float"], "float32"),
        (["--duration", "soon"], "such as 500ms"),
        (["--concurrency", "0"], "from 1"),
        (["--concurrency", "1,x"], "'x' is not a whole number"),
        (["--elements", "1,000"], "write 1000"),
        (["--expr", "x", "--expr", "nosuchop(x)"], "nosuchop"),
        (["--rate", "nan"], "not a number"),
        (["--elements", "1e10"], "--elements"),
        (["--low", "3", "--high", "2"], "from 3 to 2"),
    ],
)
def test_bad_flags(refusal, flags, message):
    assert message in refusal("loadtest", *flags)
