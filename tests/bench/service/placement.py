#!/usr/bin/env python3
"""Sets the server's own choice of device beside each fixed one, across ops, sizes and loads."""

import argparse
import itertools
from pathlib import Path

from harness import Server, load, serving

EXPRESSIONS = {
    "a * b + a": "float32",
    "digamma(x)": "float32",
    "igamma(a, b)": "float64",
    "sum(lgamma(a * b) - polygamma(3, a))": "float32",
}
SIZES = (256, 8192, 131_072, 4 << 20)
LOADS = (1, 16)
DEVICES = ("cpu", "cuda", "auto")


def rates(bin_dir: Path, server: Server, flags: list[str], repeats: int) -> dict[str, float]:
    """The best rate on each device."""
    best = dict.fromkeys(DEVICES, 0.0)
    for _, device in itertools.product(range(repeats), DEVICES):
        report = load(bin_dir, server, *flags, f"--device={device}")
        assert report["errors"] == 0, report
        best[device] = max(best[device], report["requests_per_second"])
    return best


def cell(bin_dir: Path, server: Server, text: str, size: int, repeats: int) -> str:
    ratios = []
    for count in LOADS:
        flags = [f"--expr={text}", f"--dtype={EXPRESSIONS[text]}", f"--elements={size}"]
        flags += [f"--concurrency={count}", f"--connections={min(count, 4)}"]
        flags += ["--warmup=50ms", f"--duration={400 if size > 1 << 20 else 150}ms"]
        found = rates(bin_dir, server, flags, repeats)
        better = max("cpu", "cuda", key=found.__getitem__)
        ratios.append(f"{found['auto'] / found[better]:.2f} {better}")
    return " / ".join(ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default="build/bin", help="the programs' folder")
    parser.add_argument("--threads", type=int, default=0, help="of the server's CPU pool")
    parser.add_argument("--repeats", type=int, default=2)
    args = parser.parse_args()
    sizes = " | ".join(f"{size:,}" for size in SIZES)
    print(f"| Elements, with 1 / 16 in flight | {sizes} |\n" + "|---" * (len(SIZES) + 1) + "|")
    with serving(args.bin, f"--cpu-threads={args.threads}") as server:
        for text, dtype in EXPRESSIONS.items():
            cells = (cell(args.bin, server, text, size, args.repeats) for size in SIZES)
            print(f"| `{text}`, {dtype} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
