"""Selects the cases that the flags ask for, and runs them."""

import argparse
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import probe
import scipy
import torch

from kernel_bench import gpu, ops
from kernel_bench.expressions import expressions
from kernel_bench.inputs import Case
from kernel_bench.layouts import layouts
from kernel_bench.measure import Bench, Result
from kernel_bench.report import Report


@dataclass(frozen=True)
class Suite:
    """With the defaults of the flags."""

    name: str
    cases: Callable[[int], Iterable[Case]]
    elements: int
    peers: Sequence[str]
    ops: str = ".*"
    dtypes: str = ".*"
    variants: str = ".*"
    threads: int = 1
    bench: type[Bench] = Bench


IN_CACHE, LARGE, ON_GPU = 1 << 16, 1 << 24, 1 << 27
# A slow spell of a shared machine can outlast a case. Under this, all contenders get more
# readings at the end of the table.
DOUBTFUL_RATIO = 0.8
EAGER = ["pytorch", "numpy"]
FUSING = ["pytorch", "torch.compile"]
SUITES = {
    "cpu": [
        Suite("ops", ops.ops, IN_CACHE, EAGER),
        Suite("arguments", ops.arguments, IN_CACHE, EAGER),
        Suite("operands", ops.operands, IN_CACHE, EAGER),
        Suite("layout", layouts, IN_CACHE, EAGER),
        Suite("expressions", expressions, LARGE, [*FUSING, "numexpr"], dtypes="float32", threads=0),
    ],
    # Each new kernel costs every contender a compile.
    "cuda": [
        Suite("ops", ops.ops, ON_GPU, ["pytorch"], dtypes="float32|float16"),
        Suite("link", gpu.link_cases, LARGE, ["pytorch"], bench=gpu.LinkBench),
        Suite("operands", ops.operands, ON_GPU, ["pytorch"], "add|floor_divide", "float32|int8"),
        Suite("layout", layouts, ON_GPU, ["pytorch"], dtypes="float32|uint8"),
        Suite("expressions", expressions, ON_GPU, [*FUSING, "cupy", "cupy.fuse"], dtypes="float32"),
        Suite("arguments", ops.arguments, ON_GPU, ["pytorch"], dtypes="float32", variants="mixed"),
    ],
}


def selections(options: argparse.Namespace) -> Iterator[tuple[Suite, list[Case]]]:
    """The cases of each table: one suite at one size."""
    for suite in SUITES[options.device]:
        for elements in options.sizes or [suite.elements]:
            cases = [
                case
                for case in suite.cases(elements)
                if re.fullmatch(options.suites, suite.name)
                and re.fullmatch(options.ops or suite.ops, case.name)
                and re.fullmatch(options.dtypes or suite.dtypes, case.dtype)
                and re.fullmatch(options.variants or suite.variants, case.variant)
            ]
            if cases:
                yield suite, cases


def run_table(
    options: argparse.Namespace, suite: Suite, cases: list[Case], report: Report, deadline: float
) -> None:
    threads = suite.threads if options.threads is None else options.threads
    threads = threads or len(os.sched_getaffinity(0))
    torch.set_num_threads(threads)
    on_gpu = options.device == "cuda"
    backend = probe.shared_backend("cuda" if on_gpu else options.target, 0 if on_gpu else threads)
    peers = [name for name in suite.peers if re.fullmatch(options.peers, name)]
    bench = suite.bench(options.device, backend, peers, options.budget, options.cpu_time)
    where = backend.name if on_gpu else f"{backend.name}, threads: {threads}"
    setting = {"device": options.device, "target": backend.name, "threads": threads}
    report.begin(f"{suite.name}: {cases[0].elements:,} elements, {where}", peers, setting)
    first_uses = gpu.first_uses(backend, cases) if on_gpu else [None] * len(cases)
    doubtful = []
    for case, first_use in zip(cases, first_uses, strict=True):
        if time.monotonic() < deadline:
            result = bench.measure(Result(case, first_use=first_use))
            if not on_gpu and (result.ratio() or 1) < DOUBTFUL_RATIO:
                doubtful.append(result)
            else:
                report.add(result)
    for result in doubtful:
        report.add(bench.measure(result))
    report.summarise()


def run(options: argparse.Namespace) -> bool:
    """Whether any case ran, and all that ran were right."""
    deadline = time.monotonic() + 60 * options.minutes
    capability = torch.backends.cpu.get_cpu_capability()
    versions = ", ".join(f"{x.__name__} {x.__version__}" for x in (torch, np, scipy))
    print(f"{versions}. PyTorch uses {capability}.")
    copy_rate = gpu.copy_rate() if options.device == "cuda" else None
    if copy_rate:
        print(f"A device-to-device copy moves {copy_rate / 1e9:,.0f} GB/s, read plus written.")
    tables = list(selections(options))
    with open(options.tsv or os.devnull, "w") as tsv:
        report = Report(tsv, copy_rate)
        for suite, cases in tables:
            if time.monotonic() < deadline:
                run_table(options, suite, cases, report, deadline)
    report.conclude()
    selected = sum(len(cases) for _, cases in tables)
    print(f"\nRan {len(report.results):,} of {selected:,} selected cases.")
    return bool(report.results) and not any(result.is_wrong() for result in report.results)
