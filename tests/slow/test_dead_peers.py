"""A machine that is lost closes no socket, so only pings show that it has gone."""

import signal

from test_replicas import (  # noqa: F401
    await_traffic,
    replicas,
    start_replica,
    steady_load,
    target_of,
)


def test_calls_leave_a_frozen_replica(library, replicas):  # noqa: F811
    with steady_load(library(target_of(replicas))):
        await_traffic(*replicas)
        replicas[0].process.send_signal(signal.SIGSTOP)
        await_traffic(*replicas[1:] * 10)
