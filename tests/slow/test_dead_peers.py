"""A machine that is lost closes no socket, so only pings show that it has gone."""

import signal

from test_replicas import await_traffic, steady_load, target_of


def test_calls_leave_a_frozen_replica(library, start_server):
    replicas = [start_server("--device=cpu") for _ in range(3)]
    call = library(target_of(replicas))
    with steady_load(call, ["unary"]):
        await_traffic(*replicas)
    replicas[0].process.send_signal(signal.SIGSTOP)
    try:
        for _ in range(30):
            call("unary")
    finally:
        replicas[0].process.kill()
