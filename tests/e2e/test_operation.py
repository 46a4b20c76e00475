"""The server's flags, and how it refuses to start."""

import pytest
from calls import Stub


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--listen 0.0.0.0:0", "--insecure"),
        ("--listen [::]:0", "--insecure"),
        ("--listen 50051", "is not HOST:PORT"),
        ("--listen 127.0.0.1:99999", "is not HOST:PORT"),
        ("--device cuda", "--device cuda: "),
        ("--device tpu", "--device"),
        ("--cpu-target sse1", "portable"),
        ("--cpu-threads -1", "--cpu-threads"),
        ("--memory-limit lots", "--memory-limit"),
        ("--memory-limit 512", "at least 1MiB"),
        ("--read-timeout 5", "such as 30s"),
    ],
)
def test_a_bad_flag_is_named(complaint, flags, cause):
    assert cause in complaint(*flags.split())


def test_a_bad_variable_is_not_passed_over(complaint):
    assert "--memory-limit" in complaint(LANEWISE_MEMORY_LIMIT="lots")
    assert "--insecure" in complaint(LANEWISE_LISTEN="0.0.0.0:0", LANEWISE_INSECURE="false")


def test_a_taken_port_is_not_shared(complaint, server):
    assert f"cannot listen on {server.target}" in complaint("--listen", server.target)
    assert f"cannot listen on {server.admin}" in complaint("--admin-listen", server.admin)


@pytest.mark.parametrize(
    ("text", "size"), [("1.5GiB", 3 << 29), ("512Mi", 1 << 29), ("2 gb", 2 * 10**9)]
)
def test_flags_beat_variables(wire, start_server, text, size):
    env = {"LANEWISE_MEMORY_LIMIT": "1GiB", "LANEWISE_CPU_THREADS": "5", "LANEWISE_DEVICE": "cpu"}
    info = Stub(wire, start_server("--memory-limit", text, env=env).target).info()
    assert (info.limits.memory_bytes, info.devices[0].workers) == (size, 5)


def test_serves_on_a_unix_socket_and_stops_cleanly(wire, start_server, tmp_path):
    server = start_server("--listen", f"unix:{tmp_path}/socket")
    assert Stub(wire, server.target).evaluate("6 * 7") == 42
    assert server.stop() == 0
