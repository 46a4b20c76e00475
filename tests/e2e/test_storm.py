"""Calls of every kind, each with a deadline or a cancellation within 2 ms, or both.

$LANEWISE_STORM_CALLS is their number. Patient calls run beside them, and must not suffer.
"""

import os
import subprocess
from collections import Counter

import pytest
from admin import in_use, metrics
from calls import Stub, wait_until
from test_faults import Faulty

CALLS = int(os.environ.get("LANEWISE_STORM_CALLS", 4000))


def storm(bin_dir, server, fault):
    """The hasty calls and the patient ones, by status. The program checks the replies itself."""
    counts = {"hasty": Counter(), "patient": Counter()}
    command = [bin_dir / "lanewise-storm", server.target, str(CALLS)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as clients:
        assert clients.stdout.readline() == "midway\n"
        if fault:
            server.inject(fault)
        for who, status, count in map(str.split, clients.stdout):
            counts[who][status] = int(count)
    assert clients.returncode == 0
    return counts["hasty"], counts["patient"]


def finished_calls(series):
    return {name: n for name, n in series.items() if n and name.startswith("calls_total")}


def has_settled(server):
    """Whether nothing is held, and as many calls have finished as have begun."""
    series = metrics(server)
    finished = sum(finished_calls(series).values())
    return finished == series["calls_started_total"] and not in_use(server)


@pytest.mark.parametrize(("device", "fault"), [("cpu", None), ("auto", "fatal")])
def test_every_call_finishes_once_and_holds_nothing_afterwards(bin_dir, wire, device, fault):
    flags = ["--device", device, "--memory-limit", "32MiB", "--cpu-threads", "3"]
    server = Faulty([bin_dir / "lanewise-faulty-server", *flags], {"FAULTY_GPU": "fake"})
    try:
        hasty, patient = storm(bin_dir, server, fault)
        wait_until(lambda: has_settled(server))
        assert Stub(wire, server.target).evaluate("x * 7", x=[6]) == 42
        series = metrics(server)
    finally:
        # A sanitizer's report, of a leak too, changes the exit status.
        assert server.stop() == 0, server.log()
    finished = finished_calls(series)
    print(hasty, patient, finished, sep="\n")

    assert hasty.total() == CALLS
    assert series["calls_started_total"] <= CALLS + patient.total() + 1
    assert finished['calls_total{status="OK"}'] >= hasty["OK"] + patient["OK"] > 0
    fair = {"OK", "UNAVAILABLE", "ABORTED"} if fault else {"OK", "UNAVAILABLE"}
    assert patient.keys() <= fair
    # A health watch that finds no read slot is declined as UNIMPLEMENTED.
    assert hasty.keys() <= fair | {"CANCELLED", "DEADLINE_EXCEEDED", "UNIMPLEMENTED"}
    assert series["gpus"] == 0
