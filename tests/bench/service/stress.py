#!/usr/bin/env python3
"""Measures the server over loopback under overload, beside bad neighbours, and as it refuses."""

import argparse
import contextlib
import itertools
import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace

import grpc
from harness import Server, load, load_command, load_wire, resident_mib, serving
from limits import MEMORY_LIMIT, excesses

SERVICE = "/lanewise.v1.TensorService/"
HEAVY = " + ".join(f"igamma(x, x + {i})" for i in range(64))


def overload(bin_dir: Path, threads: int) -> None:
    print("| Calls a second | Peak | Offered | Answered | Refused | Of the peak | Resident MiB |")
    print("|---" * 7 + "|")
    flags = ("--device=cpu", f"--cpu-threads={threads}", "--memory-limit=512MiB")
    computing = (f"--expr={HEAVY}", "--elements=8192", "--timeout=1s", "--duration=4s")
    uploading = ("--expr=sum(x)", f"--elements={4 << 20}", "--duration=4s")
    for name, kind in (
        ("Heavy maths, with deadlines of 1 s", computing),
        ("300 uploads of 16 MiB at once", uploading),
    ):
        with serving(bin_dir, *flags) as server:
            peak = load(bin_dir, server, *kind, "--concurrency=8", "--connections=4")
            rate = peak["requests_per_second"]
            flood = ["--concurrency=4096" if kind is computing else "--concurrency=300"]
            over = load(bin_dir, server, *kind, *flood, "--connections=30", f"--rate={10 * rate}")
            good, refused = over["requests_per_second"], over["statuses"].get("UNAVAILABLE", 0)
            rates = (rate, over["requests"] / over["seconds"], good, refused / over["seconds"])
            cells = " | ".join(f"{each:,.0f}" for each in rates)
            print(f"| {name} | {cells} | {good / rate:.0%} | {resident_mib(server, 'VmHWM'):.0f} |")


@contextlib.contextmanager
def flood_of_expressions(wire: SimpleNamespace, server: Server) -> Iterator[None]:
    """Batches of long expressions, each new to the server and heavy enough to suit a GPU."""
    stop = threading.Event()

    def send() -> None:
        method = grpc.insecure_channel(server.target).unary_unary(SERVICE + "EvaluateBatch")
        texts = (
            f"x = {n}; y = arange(64.0)" + "; y = y * x + y" * 400 + "; y"
            for n in itertools.count()
        )
        while not stop.is_set():
            requests = [{"expression": text} for text in itertools.islice(texts, 64)]
            method(wire.EvaluateBatchRequest(requests=requests).SerializeToString(), timeout=60)

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield
    finally:
        stop.set()
        sender.join()


@contextlib.contextmanager
def running(command: list[str]) -> Iterator[None]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        time.sleep(0.5)
        yield
        process.terminate()


def neighbours(bin_dir: Path, wire: SimpleNamespace) -> None:
    print(
        "\n| Beside 1 KiB requests, 500 a second | p50, µs | p99, µs | Failed |\n|---|---|---|---|"
    )
    with serving(bin_dir) as server:

        def neighbour(*flags: str) -> contextlib.AbstractContextManager[None]:
            return running(load_command(bin_dir, server, "--duration=30s", *flags))

        huge = "--expr=sum(igamma(arange(1.0, 3e8), 1e9))"
        others: dict[str, Callable[[], contextlib.AbstractContextManager[None]]] = {
            "Nothing": contextlib.nullcontext,
            "Huge jobs on every core": lambda: neighbour(huge, "--device=cpu", "--concurrency=4"),
            "Uploads of 64 MiB": lambda: neighbour(f"--elements={16 << 20}", "--concurrency=8"),
            "A flood of new expressions": lambda: flood_of_expressions(wire, server),
        }
        for name, other in others.items():
            with other():
                small = load(bin_dir, server, "--rate=500", "--duration=3s")
            latency = small["latency_us"]
            print(f"| {name} | {latency['p50']:.0f} | {latency['p99']:.0f} | {small['errors']} |")


def refusals(bin_dir: Path, wire: SimpleNamespace) -> None:
    print("\n| Refusal | Bytes | ms |\n|---|---|---|")
    with serving(bin_dir, "--device=cpu", "--memory-limit", MEMORY_LIMIT) as server:
        channel = grpc.insecure_channel(server.target)
        grpc.channel_ready_future(channel).result(30)
        for excess in excesses(wire):
            start = time.perf_counter()
            call = channel.unary_unary(SERVICE + excess.method).future(excess.message, timeout=60)
            assert excess.cause in call.details()
            milliseconds = (time.perf_counter() - start) * 1e3
            print(f"| {call.details()[:90]} | {len(excess.message):,} | {milliseconds:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default="build/bin", help="the programs' folder")
    parser.add_argument(
        "--threads",
        type=int,
        default=max(1, len(os.sched_getaffinity(0)) // 4),
        help="of the overloaded server",
    )
    args = parser.parse_args()
    wire = load_wire(args.bin)
    overload(args.bin, args.threads)
    neighbours(args.bin, wire)
    refusals(args.bin, wire)


if __name__ == "__main__":
    main()
