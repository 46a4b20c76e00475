"""Runs perf_analyzer."""

import csv
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from triton_peer import PROGRAMS

# It expects these of the system, and the server's wheel has them under other names.
BORROWED_LIBRARIES = {"libb64.so.0d": "libb64-*", "libcudart.so.12": "libcudart-*"}
WINDOWS = 3  # The fewest that it takes.


@dataclass(frozen=True)
class Reading:
    per_second: float
    p50_us: float
    p99_us: float
    log: str


def analyze(target: str, model: str, seconds: float, *flags: str) -> Reading:
    """Loads a model for about `seconds`. Raises RuntimeError if any request fails."""
    with tempfile.TemporaryDirectory() as folder:
        for name, pattern in BORROWED_LIBRARIES.items():
            (library,) = (PROGRAMS / "nvidia_pytriton.libs").glob(pattern)
            Path(folder, name).symlink_to(library)
        report = Path(folder, "report.csv")
        line = [str(PROGRAMS / "bin" / "perf_analyzer"), "-i", "grpc", "-u", target, "-m", model]
        line += [f"--measurement-interval={seconds * 1000 / WINDOWS:.0f}", "-f", str(report)]
        line += ["--stability-percentage=999", *flags]
        done = subprocess.run(
            line,
            env=os.environ | {"LD_LIBRARY_PATH": folder},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=seconds + 60,
        )
        if done.returncode != 0 or not report.exists():
            raise RuntimeError(f"perf_analyzer failed:\n{done.stdout}")
        (row,) = csv.DictReader(report.read_text().splitlines())
    figures = (float(row[key]) for key in ("Inferences/Second", "p50 latency", "p99 latency"))
    return Reading(next(figures), next(figures), next(figures), done.stdout)
