"""The measured errors in docs/data."""

import csv
from dataclasses import dataclass

from probe import Row

from tools.op_reference import ROOT

OURS = ROOT / "docs/data/accuracy.tsv"
THEIRS = ROOT / "docs/data/pytorch_accuracy.tsv"

Key = tuple[str, str]  # A row's formula, and a dtype.


def measured_dtypes(row: Row) -> list[str]:
    """The single and the double precision of a formula that rounds; else nothing."""
    if not row.call or row.accuracy == "exact":
        return []
    pairs = (["float32", "float64"], ["complex64", "complex128"])
    return next((pair for pair in pairs if pair[0] in row.dtypes), [])


@dataclass(frozen=True)
class Ours:
    ulp: float
    exhaustive: bool


@dataclass(frozen=True)
class Theirs:
    """A line of THEIRS. It has no samples if PyTorch lacks the op."""

    formula: str
    dtype: str
    version: str = ""
    oracle: str = ""  # "mpmath", or "float64" for Lanewise's.
    samples: int = 0
    worst_ulp: float = 0
    ordinary_ulp: float = 0  # The worst within the row's ordinary range.
    lost: int = 0  # Finite values for which it gave NaN or infinity.
    lanewise_ulp: float = 0  # On the same samples.
    worst_call: str = "-"


def read_ours() -> dict[Key, Ours]:
    """Leaves out the public tables, whose values have errors of their own."""
    figures: dict[Key, Ours] = {}
    with OURS.open() as file:
        for line in csv.DictReader(file, delimiter="\t"):
            if line["method"] == "tables":
                continue
            key = line["formula"], line["dtype"]
            before = figures.get(key, Ours(0, False))
            exhaustive = before.exhaustive or line["method"] == "exhaustive"
            figures[key] = Ours(max(before.ulp, float(line["worst_ulp"])), exhaustive)
    return figures


def read_theirs() -> dict[Key, Theirs]:
    kinds = Theirs.__annotations__
    with THEIRS.open() as file:
        lines = list(csv.DictReader(file, delimiter="\t"))
    figures = [Theirs(**{name: kinds[name](text) for name, text in x.items()}) for x in lines]
    return {(figure.formula, figure.dtype): figure for figure in figures}


def write_theirs(figures: list[Theirs]) -> None:
    with THEIRS.open("w") as file:
        writer = csv.DictWriter(file, Theirs.__annotations__, delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(map(vars, figures))
