#!/usr/bin/env python3
"""Measures digamma in float32 under perf_analyzer: Lanewise, and Triton with PyTorch.

Both compute on the CPU, and take turns under the same load over loopback. For each load, Triton
runs with the setting that was quickest in a short trial. Prints the medians as a Markdown table.
"""

import argparse
import csv
import os
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.special
from harness import serving
from numpy.typing import NDArray
from triton_peer.analyzer import Reading, analyze
from triton_peer.server import Setting, settings_for, triton_server
from tritonclient.grpc import InferenceServerClient, InferInput

CORES = len(os.sched_getaffinity(0))
TRIAL_SECONDS = 0.75


@dataclass(frozen=True)
class Load:
    name: str
    size: int  # Of the tensor, in bytes.
    concurrency: int

    def values(self, seed: int = 0) -> NDArray[np.float32]:
        return np.random.default_rng(seed).uniform(0.1, 10, self.size // 4).astype(np.float32)


LOADS = [
    Load("1 KiB, one at a time", 1 << 10, 1),
    Load("1 KiB, 64 in flight", 1 << 10, 64),
    Load("1 MiB, one at a time", 1 << 20, 1),
    Load("1 MiB, 8 in flight", 1 << 20, 8),
]


@dataclass(frozen=True)
class Model:
    target: str
    name: str

    def check(self, load: Load) -> None:
        """As many different requests at once as the load has, so that batches form."""
        with InferenceServerClient(self.target) as client:

            def check_one(seed: int) -> None:
                x = load.values(seed)[None]
                tensor = InferInput("INPUT0", x.shape, "FP32").set_data_from_numpy(x)
                result = client.infer(self.name, [tensor]).as_numpy("OUTPUT0")
                expected = scipy.special.digamma(x.astype(np.float64))
                np.testing.assert_allclose(result, expected, rtol=1e-5, atol=1e-5)

            with ThreadPoolExecutor(load.concurrency) as pool:
                list(pool.map(check_one, range(load.concurrency)))

    def time(self, load: Load, seconds: float) -> Reading:
        # Left to itself, perf_analyzer sends random bits, which are mostly huge or tiny floats.
        with tempfile.TemporaryDirectory() as folder:
            load.values().tofile(Path(folder, "INPUT0"))
            flags = [f"--input-data={folder}", f"--shape=INPUT0:{load.size // 4}"]
            flags.append(f"--concurrency-range={load.concurrency}")
            # By default it has a thread for each call in flight, which doubles its own cost.
            if load.concurrency > 1:
                flags += ["--async", f"--max-threads={max(CORES // 2, 1)}"]
            return analyze(self.target, self.name, seconds, *flags)


def allocator_of(pid: int) -> str:
    """The path of the tcmalloc that a process has loaded, if any."""
    mapped = Path(f"/proc/{pid}/maps").read_text().split()
    return next((word for word in mapped if "libtcmalloc" in word), "")


def best_setting(target: str, settings: list[Setting], load: Load) -> Setting:
    def rate(setting: Setting) -> float:
        model = Model(target, setting.model)
        model.check(load)
        return model.time(load, TRIAL_SECONDS).per_second

    # A lone request has nothing to wait for.
    return max((each for each in settings if load.concurrency > 1 or not each.delay_us), key=rate)


def measure(models: dict[str, Model], load: Load, repeats: int, seconds: float) -> dict[str, Any]:
    """The medians of each server's runs, and the widest range of its rates over their median."""
    readings: dict[str, list[Reading]] = {name: [] for name in models}
    for repeat in range(repeats):
        for name in sorted(models, reverse=repeat % 2 == 1):
            readings[name].append(models[name].time(load, seconds))
    row: dict[str, Any] = {}
    for name, runs in readings.items():
        for figure in ("per_second", "p50_us", "p99_us"):
            row[f"{name}_{figure}"] = statistics.median(getattr(run, figure) for run in runs)
    rates = [[run.per_second for run in runs] for runs in readings.values()]
    return row | {"spread": round(max(float(np.ptp(each) / np.median(each)) for each in rates), 3)}


def table_line(row: dict[str, Any]) -> str:
    cells = [row["load"]]
    for name in ("triton", "lanewise"):
        cells += [f"{row[name + '_per_second']:,.0f}", f"{row[name + '_p99_us']:,.0f} µs"]
    cells.append(f"{row['lanewise_per_second'] / row['triton_per_second']:.2f}x")
    cells.append(f"{row['triton_p99_us'] / row['lanewise_p99_us']:.2f}x")
    return "| " + " | ".join([*cells, f"{row['spread']:.0%}", row["triton_setting"]]) + " |"


def write_tsv(path: Path, rows: list[dict[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default="build/bin", help="the programs' folder")
    parser.add_argument("--tsv", type=Path, default="build/triton.tsv", help="where the rows go")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=2.4, help="the length of one measurement")
    return parser.parse_args()


def main() -> None:
    args, rows = parse_arguments(), []
    settings = settings_for(CORES)
    with (
        serving(args.bin.resolve(), "--device=cpu") as server,
        triton_server(settings, allocator_of(server.process.pid)) as triton,
    ):
        ours = Model(server.target, "digamma")
        print("| Load | Triton, a second | p99 | Lanewise, a second | p99 ", end="")
        print("| Throughput | p99 lower by | Spread | Triton's setting |\n" + "|---" * 9 + "|")
        for load in LOADS:
            setting = best_setting(triton, settings, load)
            ours.check(load)
            models = {"triton": Model(triton, setting.model), "lanewise": ours}
            row = {"load": load.name, "bytes": load.size, "concurrency": load.concurrency}
            row |= measure(models, load, args.repeats, args.seconds)
            rows.append(row | {"triton_setting": str(setting), "cores": CORES})
            print(table_line(rows[-1]), flush=True)
    write_tsv(args.tsv, rows)
    print(
        f"\nMedians of {args.repeats} runs of {args.seconds:g} s on {CORES} cores, also in"
        f" {args.tsv}. A ratio over 1 means that Lanewise is faster. Spread is the widest range of"
        " one server's rates, over their median. Triton's setting is its instances, PyTorch's"
        " threads in each, and the dynamic batcher's delay."
    )


if __name__ == "__main__":
    main()
