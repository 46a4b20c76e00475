#!/usr/bin/env python3
"""Measures digamma(x) in float32 over loopback: Lanewise, a gRPC echo, and grpcio with PyTorch.

The servers take turns under `lanewise loadtest`. Prints the medians as a Markdown table.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from harness import Server

PEER, ECHO, LANEWISE = "peer", "echo", "lanewise"
TRIAL_SECONDS = 0.3

# A way to send a load: more flags of `lanewise loadtest`. The peer and the echo have only Evaluate.
Way = tuple[str, ...]
UNARY: Way = ("--mode=unary",)
LIBRARY: Way = ("--mode=coalesced",)


def on_connections(way: Way, *counts: int) -> tuple[Way, ...]:
    return tuple((*way, f"--connections={count}") for count in counts)


@dataclass(frozen=True)
class Row:
    name: str
    size: int  # Of the tensor, in bytes.
    concurrency: int
    unit: str
    ours: tuple[Way, ...] = (UNARY,)
    theirs: tuple[Way, ...] = (UNARY,)
    our_concurrency: int | None = None
    warmup: float = 0.2  # Seconds, enough for several calls.

    def ways(self, server: str) -> list[Way]:
        ours = server == LANEWISE
        concurrency = (ours and self.our_concurrency) or self.concurrency
        load = (f"--elements={self.size // 4}", f"--concurrency={concurrency}")
        return [(*load, *way) for way in (self.ours if ours else self.theirs)]

    def figure(self, report: dict[str, Any]) -> float:
        by_unit = {
            "µs": report["latency_us"]["p50"],
            "a second": report["requests_per_second"],
            "GB/s": report["sent_gb_per_second"],
        }
        return float(by_unit[self.unit])

    def speedup(self, ours: float, theirs: float) -> float:
        return theirs / ours if self.unit == "µs" else ours / theirs


ROWS = [
    Row("1 KiB, one at a time", 1 << 10, 1, "µs"),
    Row("1 KiB, 64 in flight", 1 << 10, 64, "a second"),
    Row(
        "1 KiB, coalesced by the client",
        1 << 10,
        64,
        "a second",
        ours=on_connections(LIBRARY, 1, 4),
        our_concurrency=2048,
    ),
    Row(
        "1 MiB, 4 in flight",
        1 << 20,
        4,
        "GB/s",
        ours=on_connections(LIBRARY, 1, 4),
        theirs=on_connections(UNARY, 1, 4),
    ),
    Row("64 MiB, one at a time", 64 << 20, 1, "GB/s", ours=(LIBRARY, UNARY), warmup=0.7),
]


@dataclass(frozen=True)
class Bench:
    bin_dir: Path
    targets: dict[str, str]
    device: str

    def command(self, server: str, *words: str) -> str:
        line = [str(self.bin_dir / "lanewise"), "--target", self.targets[server], *words]
        if server == LANEWISE:
            line.append(f"--device={self.device}")
        done = subprocess.run(line, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(f"{server}: {done.stderr.strip()}")
        return done.stdout

    def check_values(self) -> None:
        """The echo returns its input, and Lanewise agrees with PyTorch."""
        x = np.random.default_rng(0).uniform(0.1, 10, 1 << 18).astype(np.float32)
        results = {}
        with tempfile.TemporaryDirectory() as folder:
            np.save(f"{folder}/x.npy", x)
            for server in self.targets:
                self.command(server, "eval", "digamma(x)", f"x={folder}/x.npy", f"-o{folder}/y.npy")
                results[server] = np.load(f"{folder}/y.npy")
        np.testing.assert_array_equal(results[ECHO], x)
        np.testing.assert_allclose(results[LANEWISE], results[PEER], rtol=1e-5, atol=1e-5)

    def time(self, server: str, row: Row, way: Way, seconds: float) -> float:
        timing = [f"--warmup={row.warmup}", f"--duration={seconds}", "--json"]
        return row.figure(json.loads(self.command(server, "loadtest", *way, *timing)))

    def choose_way(self, server: str, row: Row) -> Way:
        """The quickest in a short trial. Checks its replies, so that the timed runs need not."""
        ways = row.ways(server)
        if len(ways) > 1:
            ways.sort(key=lambda way: row.speedup(1, self.time(server, row, way, TRIAL_SECONDS)))
        self.command(server, "loadtest", *ways[0], "--verify", "--warmup=0", "--duration=.2")
        return ways[0]

    def measure(
        self, row: Row, ways: dict[str, Way], repeats: int, seconds: float
    ) -> dict[str, list[float]]:
        servers = list(ways)
        figures: dict[str, list[float]] = {server: [] for server in servers}
        for _ in range(repeats):
            for server in servers:
                figures[server].append(self.time(server, row, ways[server], seconds))
            servers = servers[1:] + servers[:1]
        return figures


def table_line(row: Row, figures: dict[str, list[float]], way: Way) -> str:
    median = {server: statistics.median(values) for server, values in figures.items()}
    digits = 2 if row.unit == "GB/s" else 0
    cells = [row.name]
    cells += [f"{median[server]:,.{digits}f} {row.unit}" for server in (PEER, ECHO, LANEWISE)]
    cells += [f"{row.speedup(median[LANEWISE], median[other]):.2f}x" for other in (PEER, ECHO)]
    spread = max((max(values) - min(values)) / median[name] for name, values in figures.items())
    return "| " + " | ".join([*cells, f"{spread:.0%}", f"`{' '.join(way[1:])}`"]) + " |"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default="build/bin", help="the programs' folder")
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has PyTorch")
    parser.add_argument(
        "--device", default="auto", choices=["auto", "cpu", "cuda"], help="where Lanewise computes"
    )
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.7, help="the length of one measurement")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    bin_dir = args.bin.resolve()
    commands = {
        PEER: [args.peer_python, Path(__file__).with_name("torch_server.py"), "--bin", bin_dir],
        ECHO: [bin_dir / "lanewise-echo-server"],
        LANEWISE: [bin_dir / "lanewise-server", "--device", args.device],
    }
    with contextlib.ExitStack() as stack:
        targets = {}
        for name, command in commands.items():
            server = Server(command, admin=False)
            stack.callback(server.stop)
            targets[name] = server.target
        bench = Bench(bin_dir, targets, args.device)
        bench.check_values()
        print("| Load | grpcio + PyTorch | Echo | Lanewise | vs PyTorch | vs echo | Spread | Way |")
        print("|---" * 8 + "|")
        for row in ROWS:
            ways = {server: bench.choose_way(server, row) for server in targets}
            figures = bench.measure(row, ways, args.repeats, args.seconds)
            print(table_line(row, figures, ways[LANEWISE]), flush=True)
    print(
        f"\nMedians of {args.repeats} runs of {args.seconds:g} s on {len(os.sched_getaffinity(0))}"
        " cores. GB/s is each way, and a ratio over 1 means that Lanewise is faster."
        " Spread is the widest range of one server's runs, over their median."
        " Way is how the load went to Lanewise; the others take unary calls, 64 at most."
    )


if __name__ == "__main__":
    main()
