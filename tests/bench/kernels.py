#!/usr/bin/env python3
"""Measures kernels beside their peers in one process, checks the results, prints Markdown tables.

cpu:  one thread, 65,536 elements, beside PyTorch and NumPy or SciPy; then fused, on all cores.
cuda: 2^27 elements on the device, beside PyTorch and a device-to-device copy.
"""

import argparse
import math
import re
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import probe  # isort: skip (it comes before PyTorch)

import peers
import torch

Inputs = Mapping[str, Any]

# Expression, dtype, and each input's shape as a function of the side of a square.
LAYOUTS: list[tuple[str, str, Callable[[int], list[tuple[int, ...]]]]] = [
    ("add(a, b)", "float32", lambda n: [(n, n), (n,)]),
    ("add(a, b)", "float32", lambda n: [(n, n), (n, 1)]),
    ("add(a, b)", "float32", lambda n: [(n * n // 4, 4), (4,)]),
    ("add(transpose(a, 0, 1), b)", "float32", lambda n: [(n, n), (n, n)]),
    ("transpose(a, 0, 1)", "float32", lambda n: [(n, n)]),
    ("flip(a, [1])", "float32", lambda n: [(n, n)]),
    ("interleave(a, b)", "float32", lambda n: [(n, n // 2), (n, n // 2)]),
    ("deinterleave(a, 1)", "float32", lambda n: [(n, n)]),
    ("to(permute(a, [0, 3, 1, 2]), float32)", "uint8", lambda n: [(4, n // 4, n // 4, 3)]),
    ("to(a, float16)", "float32", lambda n: [(n * n,)]),
    ("to(a, bfloat16)", "float32", lambda n: [(n * n,)]),
    ("to(a, int32)", "float32", lambda n: [(n * n,)]),
    ("to(a, float32)", "int64", lambda n: [(n * n,)]),
]
LAYOUTS += [(f"pow(a, {power})", "float32", lambda n: [(n * n,)]) for power in (2, 3, 0.5)]
LAYOUTS += [(f"{name}(a)", "float32", lambda n: [(n * n,)]) for name in ("sum", "amax")]
LAYOUTS += [("sum(a, -1)", "float32", lambda n: [(n * n // 100, 100)])]
KINDS = {
    "elementary": {"exponential", "hyperbolic", "power", "trigonometric"},
    "special": {"bessel", "error_function", "gamma", "incomplete_gamma"},
    "complex functions": {"complex_algebra", "complex_exponential", "complex_trigonometric"},
}
FUSED = ["lgamma(a) + lgamma(b) - lgamma(a + b)", "a * b + a / 3 - b"]


@dataclass(frozen=True)
class Case:
    family: str
    label: str
    dtype: str
    expression: str
    inputs: Inputs


def cases(options: argparse.Namespace, side: int, device: str) -> Iterator[Case]:
    for row in probe.rows():
        if row.call and re.fullmatch(options.ops, row.name):
            for dtype in filter(lambda name: re.fullmatch(options.dtypes, name), row.dtypes):
                expression, inputs = peers.case_for(row, dtype, side * side * options.depth, device)
                yield Case(row.family, f"`{expression}`", dtype, expression, inputs)
    for expression, dtype, shapes_for in LAYOUTS if re.fullmatch(options.ops, "layout") else []:
        shapes = shapes_for(side)
        inputs = {
            name: peers.random_tensor(dtype, shape, 0, 100, device)
            for name, shape in zip("ab", shapes, strict=False)
        }
        yield Case(
            "layout",
            f"`{expression}` {' '.join(str(list(shape)) for shape in shapes)}",
            dtype,
            expression,
            inputs,
        )


def best_of(measure: Callable[[], float], budget: float) -> float:
    """The shortest of at least three readings, taken for `budget` seconds."""
    readings: list[float] = []
    end = time.perf_counter() + budget
    while len(readings) < 3 or time.perf_counter() < end:
        readings.append(measure())
    return min(readings)


def seconds_of(
    function: Callable[[], Any] | None, repeats: int, budget: float, on_gpu: bool = False
) -> float:
    def measure() -> float:
        assert function is not None
        start = time.perf_counter()
        for _ in range(repeats):
            function()
        if on_gpu:
            torch.cuda.synchronize()
        return (time.perf_counter() - start) / repeats

    return float("inf") if function is None else best_of(measure, budget)


def check(job: probe.Job, peer: Callable[[], Any] | None, label: str, device: str = "cpu") -> None:
    theirs = peer() if peer else None
    if isinstance(theirs, torch.Tensor):
        share = peers.disagreement(job.outputs(device)[0], theirs)
        if share > 0.02:
            sys.exit(f"{label}: {share:.0%} of the results differ from PyTorch's")


def table(*header: str) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")


def line(*cells: object) -> None:
    texts = [
        cell if not isinstance(cell, float) else f"{cell:.0f}" if cell >= 100 else f"{cell:.3g}"
        for cell in cells
    ]
    print(
        "|",
        " | ".join("none" if text in ("inf", "0") else str(text) for text in texts),
        "|",
        flush=True,
    )


class Summary:
    """Ratios to each peer, by kind of op and, for functions, by dtype."""

    def __init__(self, *peer_names: str) -> None:
        self._names = peer_names
        self._groups: dict[str, list[list[float]]] = defaultdict(list)

    def add(self, case: Case, *ratios: float) -> None:
        kinds = [kind for kind, families in KINDS.items() if case.family in families]
        name = (
            f"{kinds[0]}, {case.dtype}"
            if kinds
            else "layout"
            if case.family == "layout"
            else "other ops"
        )
        self._groups[name].append(list(ratios))

    def print(self) -> None:
        table("Geometric mean", "Cases", *(f"Times {name}" for name in self._names), "Worst")
        for name, rows in sorted(self._groups.items()):
            columns = [list(filter(math.isfinite, column)) for column in zip(*rows, strict=True)]
            means = [
                statistics.geometric_mean(column) if column else math.inf for column in columns
            ]
            line(name, len(rows), *means, min(min(row) for row in rows))


def cpu_times(backend: probe.Backend, case: Case, budget: float) -> list[float]:
    """Seconds an element, on fresh copies of the inputs: ours, PyTorch's and NumPy's."""
    inputs = {name: tensor.clone() for name, tensor in case.inputs.items()}
    job = probe.Job(backend, case.expression, inputs)
    with_torch, with_numpy = peers.runner(case.expression, peers.TORCH, inputs), None
    if case.dtype not in ("bfloat16", "complex32"):
        arrays = {name: tensor.numpy() for name, tensor in inputs.items()}
        with_numpy = peers.runner(case.expression, peers.NUMPY, arrays)
    times = [
        best_of(job.run, budget),
        seconds_of(with_torch, 1, budget),
        seconds_of(with_numpy, 1, budget),
    ]
    check(job, with_torch, f"{case.label} {case.dtype}")
    if with_numpy and getattr(with_numpy(), "itemsize", 16) < job.outputs()[0].itemsize:
        times[2] = math.inf  # With a narrower dtype, it has done less.
    elements = max(tensor.numel() for tensor in (*inputs.values(), *job.outputs()))
    return [seconds / elements for seconds in times]


def cpu_ops(options: argparse.Namespace) -> None:
    backend = probe.Backend(options.target, 1)
    torch.set_num_threads(1)
    summary = Summary("PyTorch", "NumPy or SciPy", "the faster")
    table("ns an element", "dtype", "Lanewise", "PyTorch", "NumPy, SciPy", "Times the faster")
    for case in cases(options, 256, "cpu"):
        # Where buffers happen to lie in the caches moves the quickest ops by half.
        rounds = [cpu_times(backend, case, options.budget / 4) for _ in range(4)]
        ours, *theirs = (min(column) for column in zip(*rounds, strict=True))
        ratios = [seconds / ours for seconds in (*theirs, min(theirs))]
        line(case.label, case.dtype, *(seconds * 1e9 for seconds in (ours, *theirs)), ratios[-1])
        summary.add(case, *ratios)
    summary.print()


def fused(backend: probe.Backend, elements: int, device: str, budget: float) -> None:
    on_gpu = device == "cuda"
    repeats = 8 if on_gpu else 1
    table(
        f"ms for {elements:,} float32",
        "Lanewise",
        "PyTorch eager",
        "torch.compile",
        "Times the faster",
    )
    inputs = {name: peers.random_tensor("float32", (elements,), 0, 20, device) for name in "ab"}
    for expression in FUSED:
        job = probe.Job(backend, expression, inputs)
        eager = peers.function_of(expression, peers.TORCH, list(inputs))
        runners = [
            lambda f=function: f(*inputs.values()) for function in (eager, torch.compile(eager))
        ]
        times = [best_of(lambda: job.run(repeats), budget)]  # noqa: B023
        times += [seconds_of(runner, repeats, budget, on_gpu) for runner in runners]
        check(job, runners[0], expression, device)
        line(f"`{expression}`", *(seconds * 1e3 for seconds in times), min(times[1:]) / times[0])


def cuda_ops(options: argparse.Namespace, backend: probe.Backend) -> None:
    source = torch.rand(1 << 27, device="cuda")
    target = torch.empty_like(source)
    copy = 2 * source.nbytes / seconds_of(lambda: target.copy_(source), 8, 0.2, True) / 1e9
    name = torch.cuda.get_device_name()
    print(f"\n{name}: a device-to-device copy moves {copy:.0f} GB/s, read plus written.")
    summary = Summary("PyTorch")
    table("GB/s", "dtype", "Lanewise", "% of the copy", "PyTorch", "Times PyTorch", "First use, ms")
    for case in cases(options, 1 << 13, "cuda"):
        torch.cuda.synchronize()
        start = time.perf_counter()
        job = probe.Job(backend, case.expression, case.inputs)
        first_use = time.perf_counter() - start
        peer = peers.runner(case.expression, peers.TORCH, case.inputs)
        theirs = seconds_of(peer, 4, options.budget, True)
        ours = best_of(lambda: job.run(8), options.budget)  # noqa: B023
        check(job, peer, f"{case.label} {case.dtype}", "cuda")
        moved = sum(tensor.nbytes for tensor in (*case.inputs.values(), *job.outputs("cuda"))) / 1e9
        line(
            case.label,
            case.dtype,
            moved / ours,
            100 * moved / ours / copy,
            moved / theirs,
            theirs / ours,
            first_use * 1e3,
        )
        summary.add(case, theirs / ours)
    summary.print()


def cuda_link(backend: probe.Backend) -> None:
    host = [torch.rand(1 << 24).pin_memory() for _ in range(2)]
    device = [tensor.cuda() for tensor in host]
    streams = [torch.cuda.Stream() for _ in range(2)]

    def both_ways() -> None:
        for stream, target, source in zip(
            streams, (device[0], host[1]), (host[0], device[1]), strict=True
        ):
            with torch.cuda.stream(stream):
                target.copy_(source, non_blocking=True)

    job = probe.Job(backend, "digamma(x)", {"x": host[0]}, copy=True)
    ours, link = best_of(job.run, 0.2), seconds_of(both_ways, 1, 0.2, True)
    table(
        "64 MiB from the host and back, GB/s each way",
        "Lanewise",
        "Two copies at once",
        "% of the link",
    )
    line(
        "`digamma(x)`", host[0].nbytes / ours / 1e9, host[0].nbytes / link / 1e9, 100 * link / ours
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument(
        "--ops", default=".*", help="a regular expression of op names, 'layout', 'fused' and 'link'"
    )
    parser.add_argument("--dtypes", default=".*", help="a regular expression of dtype names")
    parser.add_argument("--target", default="auto", help="the CPU's instruction set")
    parser.add_argument("--budget", type=float, default=0.02, help="seconds for each reading")
    options = parser.parse_args()
    on_gpu = options.device == "cuda"
    options.depth = 2 if on_gpu else 1
    torch.manual_seed(0)
    threads = torch.get_num_threads()
    backend = probe.Backend("cuda" if on_gpu else options.target)
    cuda_ops(options, backend) if on_gpu else cpu_ops(options)
    if on_gpu and re.fullmatch(options.ops, "link"):
        cuda_link(backend)
    if re.fullmatch(options.ops, "fused"):
        torch.set_num_threads(threads)
        fused(backend, 1 << (27 if on_gpu else 24), options.device, 10 * options.budget)


if __name__ == "__main__":
    main()
