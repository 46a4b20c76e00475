"""Reads a server's admin port and its health service."""

import os
import urllib.error
import urllib.request

import pytest

HEALTH = "/grpc.health.v1.Health/"
STATUS_NAMES = {1: "SERVING", 2: "NOT_SERVING", 3: "SERVICE_UNKNOWN"}
IN_USE = ("in_use_bytes", "in_flight", "streams_open", "reads_in_progress", "reads_waiting")


measures_memory = pytest.mark.skipif(
    "ASAN_OPTIONS" in os.environ, reason="the sanitizer holds on to freed memory"
)


def fetch(server, path):
    """The status code and the body."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        return 200, direct.open(f"http://{server.admin}{path}", timeout=30).read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def metrics(server):
    """Each series by its name and labels, without the prefix: `calls_total{status="OK"}`."""
    lines = fetch(server, "/metrics")[1].splitlines()
    pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    return {series.removeprefix("lanewise_"): float(value) for series, value in pairs}


def in_use(server):
    """The gauges of what calls hold, where they are not zero."""
    series = metrics(server).items()
    return {name: n for name, n in series if n and name.partition("{")[0].endswith(IN_USE)}


def _health_method(kind, name):
    return kind(
        HEALTH + name,
        lambda service: bytes([10, len(service)]) + service.encode(),
        lambda reply: STATUS_NAMES[reply[1]],
    )


def check_health(stub, service=""):
    return _health_method(stub.channel.unary_unary, "Check")(service, timeout=30)


def watch_health(stub, service=""):
    return _health_method(stub.channel.unary_stream, "Watch")(service, timeout=60)
