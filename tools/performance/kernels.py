"""Condenses the rows of the kernel benchmark."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean

from tools.performance.tables import Table, number

Row = dict[str, str]

CPU_OPS = """digamma trigamma polygamma lgamma igamma i0 i0e erf erfinv ndtr log_ndtr ndtri zeta
    betainc bessel_j0 gelu exp log sin pow add"""
CUDA_OPS = "add exp erfinv digamma trigamma lgamma i0e polygamma igamma ndtri zeta bessel_j0 gelu"
SLOW = 0.7


def read(*paths: Path) -> list[Row]:
    """The cases that have a peer."""
    rows: list[Row] = []
    for path in paths:
        with path.open(encoding="utf-8") as file:
            rows += (row for row in csv.DictReader(file, delimiter="\t") if row["ratio"])
    return rows


def seconds(row: Row, contender: str) -> float | None:
    return float(row[contender]) if row[contender][:1].isdigit() else None


def _op_table(
    rows: list[Row], names: str, dtypes: Sequence[str], figure: Callable[[Row, float], float]
) -> Table:
    """Ours, the fastest peer's, and their ratio, with the dtypes side by side in each."""
    # Of an op's forms, the first is the plain one.
    cases = {(x["name"], x["dtype"]): x for x in reversed(rows) if x["suite"] == "ops"}
    table = []
    for name in names.split():
        found = [cases[name, dtype] for dtype in dtypes if (name, dtype) in cases]
        triples = []
        for row in found:
            ours, ratio = float(row["lanewise"]), float(row["ratio"])
            triples.append((figure(row, ours), figure(row, ours * ratio), ratio))
        if found:
            cells = (" / ".join(map(number, column)) for column in zip(*triples, strict=True))
            table.append([f"`{name}`", *cells])
    return table


def cpu_ops(rows: list[Row]) -> Table:
    header = ["ns an element, float32 / float64", "Lanewise", "Faster peer", "Times that peer"]
    body = _op_table(
        rows, CPU_OPS, ["float32", "float64"], lambda x, t: t / int(x["elements"]) * 1e9
    )
    return [header, *body]


def cuda_ops(rows: list[Row]) -> Table:
    header = ["GB/s, float32 / float16", "Lanewise", "PyTorch", "Times PyTorch"]
    body = _op_table(rows, CUDA_OPS, ["float32", "float16"], lambda x, t: int(x["bytes"]) / t / 1e9)
    return [header, *body]


def _grouped(rows: Iterable[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def means(rows: list[Row], peers: dict[str, str]) -> Table:
    """By kind of op, in the dtypes that the targets are set for."""
    kinds = ("elementary", "special", "complex functions")
    chosen = [x for x in rows if x["suite"] == "ops" and x["kind"] in kinds]
    chosen = [x for x in chosen if x["dtype"] in ("float32", "float64", "complex64", "complex128")]
    table = [["Geometric mean", "Ops", *(f"Times {x}" for x in (*peers.values(), "the faster"))]]
    for name, group in sorted(_grouped(chosen, lambda x: f"{x['kind']}, {x['dtype']}").items()):
        ratios = [
            [time / float(x["lanewise"]) for x in group if (time := seconds(x, peer))]
            for peer in peers
        ]
        ratios.append([float(x["ratio"]) for x in group])
        table.append(
            [name.capitalize(), str(len(group)), *(number(geometric_mean(x)) for x in ratios)]
        )
    return table


def _setting(row: Row) -> str:
    if row["suite"] == "ops" and row["device"] == "cuda":
        return f"Every op, {row['dtype']}"
    if row["suite"] == "ops":
        return f"Every op and dtype, length {int(row['elements']):,}, {row['target']}"
    if row["suite"] in ("arguments", "operands"):
        return f"{row['suite'].capitalize()}: {row['variant']}"
    return "Views, conversions and reductions"


def survey(rows: list[Row]) -> Table:
    table = [["Times the fastest peer", "Cases", "Geometric mean", f"Under {SLOW}", "Worst"]]
    chosen = (x for x in rows if x["suite"] not in ("expressions", "link"))
    for name, group in _grouped(chosen, _setting).items():
        ratios = [float(x["ratio"]) for x in group]
        worst = min(group, key=lambda x: float(x["ratio"]))
        case = f"{number(min(ratios))}: `{worst['name']}`, {worst['dtype']}"
        slow = sum(ratio < SLOW for ratio in ratios)
        table.append([name, f"{len(group):,}", number(geometric_mean(ratios)), str(slow), case])
    return table


def expressions(rows: list[Row], peers: dict[str, str]) -> Table:
    table = [["ms", "Lanewise", *peers.values(), "Times the fastest"]]
    for row in (x for x in rows if x["suite"] == "expressions"):
        times = (seconds(row, contender) for contender in ("lanewise", *peers))
        cells = (number(time * 1e3) if time else "none" for time in times)
        variant = "" if row["variant"] == "dense" else f", {row['variant']}"
        name = row["name"].replace("_", " ").capitalize() + variant
        table.append([name, *cells, number(float(row["ratio"]))])
    return table
