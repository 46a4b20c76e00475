#!/usr/bin/env python3
"""Times jobs on a kept tensor as the server's CPU pool grows from one thread to all cores."""

import argparse
import os
import time
from pathlib import Path
from typing import Any

from harness import serving
from python_client import MIB, lanewise, random

EXPRESSIONS = ("sum(igamma(x, x + 1))", "sum(lgamma(x))", "sum(x * x)")


def measure(bin_dir: Path, threads: int) -> list[tuple[float, Any]]:
    """For each expression, the shortest time and the result."""
    with (
        serving(bin_dir, "--device=cpu", f"--cpu-threads={threads}") as server,
        lanewise.Client(server.target) as client,
        client.stream() as stream,
    ):
        kept = stream.put(random(128 * MIB))

        def run(expression: str) -> tuple[float, Any]:
            start = time.perf_counter()
            result = stream.evaluate(expression, x=kept)
            return time.perf_counter() - start, result

        return [min(run(expression) for _ in range(4)) for expression in EXPRESSIONS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default="build/bin", help="the programs' folder")
    bin_dir, cores = parser.parse_args().bin, len(os.sched_getaffinity(0))
    counts = sorted({cores, *(1 << i for i in range(cores.bit_length()))})
    runs = [measure(bin_dir, threads) for threads in counts]
    print(f"| ms for 32M float32, by threads | {' | '.join(map(str, counts))} | Speed-up |")
    print("|---" * (len(counts) + 2) + "|")
    for expression, row in zip(EXPRESSIONS, zip(*runs, strict=True), strict=True):
        assert len({result.tobytes() for _, result in row}) == 1, "the bits differ"
        cells = " | ".join(f"{seconds * 1e3:.1f}" for seconds, _ in row)
        print(f"| `{expression}` | {cells} | {row[0][0] / row[-1][0]:.1f} |")


if __name__ == "__main__":
    main()
