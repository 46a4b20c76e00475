#!/usr/bin/env python3
"""Measures kernels beside their peers in one process, checks the results, prints Markdown tables.

suites:
  ops          every op in every dtype, across its ordinary range
  arguments    the same with a negative, huge or mixed first operand
  operands     scalars, literals, broadcast rows and columns, transposed views, mixed dtypes
  layout       views, conversions and reductions
  expressions  real formulas on all cores, also beside torch.compile, and numexpr or CuPy
  link         (cuda) from host memory and back

By default `cpu` takes one thread and 65,536 elements, or 16M for expressions. `cuda` takes 2^27
elements on the device, and fewer of the cases. The flags replace each suite's defaults.
The exit status is 1 if a case fails, or differs from all its peers on ordinary arguments.
"""

import argparse
import ctypes
import os
import sys
from pathlib import Path

ALL_SIZES = [1, 1000, 1 << 16, 1 << 24]
# The peers read these as they load.
AVX2_ONLY = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def sizes(text: str) -> list[int]:
    counts = ALL_SIZES if text == "all" else [int(count) for count in text.split(",")]
    if min(counts) < 1:
        raise ValueError(text)
    return counts


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("device", choices=["cpu", "cuda"])
    add("--suites", default=".*", help="a regular expression of suites")
    add("--ops", help="a regular expression of the names of ops and expressions")
    add("--dtypes", help="a regular expression of dtypes")
    add("--variants", help="a regular expression, such as 'huge|scalar|column'")
    add("--sizes", type=sizes, help="counts of elements; 'all' is 1,1000,65536,16777216")
    add("--peers", default=".*", help="a regular expression, such as 'pytorch|numpy'")
    add("--target", default="auto", help="the CPU's instruction set; avx2 holds for the peers too")
    add("--threads", type=int, help="for Lanewise and its peers; 0 is all")
    add("--budget", type=float, default=0.02, help="seconds of readings for each contender")
    add("--cpu-time", action="store_true", help="for long cases on a busy machine: count CPU time")
    add("--minutes", type=float, default=float("inf"), help="start no case after this time")
    add("--tsv", type=Path, help="also write a row for each case to this file")
    return parser.parse_args()


def keep_freed_memory() -> None:
    """Spares the peers a page fault for each page that they allocate, as Lanewise is spared it."""
    trim_threshold, mmap_max = -1, -4  # From glibc's malloc.h.
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(trim_threshold, -1)
    mallopt(mmap_max, 0)


def main() -> int:
    options = parse_flags()
    if options.target == "avx2":
        os.environ.update(AVX2_ONLY)
    keep_freed_memory()
    from kernel_bench.run import run

    return 0 if run(options) else 1


if __name__ == "__main__":
    sys.exit(main())
