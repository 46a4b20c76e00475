"""Prints results as Markdown tables, and writes them as tab-separated rows."""

import csv
import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

from kernel_bench.contenders import MAKERS
from kernel_bench.measure import OURS, Result

CONTENDERS = [OURS, *MAKERS]
CASE_FIELDS = ["suite", "kind", "name", "variant", "dtype", "elements"]
# A contender's cell has the seconds for one evaluation, or the reason that there are none, or is
# empty if it did not take part. `ratio` is the fastest peer's time over Lanewise's.
COLUMNS = ["device", "target", "threads", *CASE_FIELDS, "bytes", *CONTENDERS, "ratio"]
COLUMNS += ["copy_share", "first_use", "check", "expression", "notes"]
WORST_SHOWN = 20


def line(*cells: object) -> None:
    def text(cell: object) -> str:
        if isinstance(cell, float):
            return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"
        return "" if cell is None else str(cell).replace("|", "\\|")

    print("|", " | ".join(map(text, cells)), "|", flush=True)


def table(*header: str) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")


def label(result: Result) -> list[str]:
    case = result.case
    name = case.name if case.suite == "expressions" else f"`{case.expression}`"
    return [name, case.variant, case.dtype]


def mean(ratios: Iterable[float | None]) -> float | None:
    known = [ratio for ratio in ratios if ratio is not None]
    return statistics.geometric_mean(known) if known else None


class Report:
    """`copy_rate` is a GPU's, in bytes a second; with it, tables are in GB/s."""

    def __init__(self, tsv: TextIO, copy_rate: float | None) -> None:
        self.results: list[Result] = []
        self._tsv, self._copy_rate = tsv, copy_rate
        self._writer = csv.DictWriter(tsv, COLUMNS, delimiter="\t", lineterminator="\n")
        self._writer.writeheader()
        self._contenders: list[str] = []
        self._setting: Mapping[str, object] = {}
        self._first = 0

    def begin(self, title: str, peers: Sequence[str], setting: Mapping[str, object]) -> None:
        """Starts a table. `setting` has the device, the target and the threads."""
        self._contenders, self._setting, self._first = [OURS, *peers], setting, len(self.results)
        print(f"\n## {title}")
        unit = "GB/s" if self._copy_rate else "ns an element"
        extra = ["% of the copy", "First use, ms"] if self._copy_rate else []
        table(unit, "Variant", "dtype", *self._contenders, "Times the fastest", *extra, "Check")

    def add(self, result: Result) -> None:
        self.results.append(result)
        cells = [self._figure(result, name) for name in self._contenders]
        share = None
        if self._copy_rate and OURS in result.seconds:
            share = result.moved_bytes / result.seconds[OURS] / self._copy_rate
        extra = [share and 100 * share, result.first_use and 1e3 * result.first_use]
        line(
            *label(result), *cells, result.ratio(), *extra if self._copy_rate else [], result.check
        )
        figures = {"ratio": result.ratio(), "copy_share": share, "first_use": result.first_use}
        self._writer.writerow(
            {name: getattr(result.case, name) for name in (*CASE_FIELDS, "expression")}
            | {name: x and f"{x:.4g}" for name, x in (result.seconds | figures).items()}
            | {"bytes": result.moved_bytes, "check": result.check, "notes": "; ".join(result.notes)}
            | {**self._setting, **result.gaps}
        )
        self._tsv.flush()

    def _figure(self, result: Result, contender: str) -> float | str:
        if contender not in result.seconds:
            return result.gaps.get(contender, "")
        seconds = result.seconds[contender]
        if self._copy_rate:
            return result.moved_bytes / seconds / 1e9
        return seconds / result.case.elements * 1e9

    def summarise(self) -> None:
        """Of the results since `begin`."""
        groups: dict[str, list[Result]] = defaultdict(list)
        for result in self.results[self._first :]:
            case = result.case
            detail = {"operands": case.variant, "arguments": f"{case.kind}, {case.variant}"}
            by_dtype = case.suite != "layout" and case.kind != "other ops"
            name = f"{case.kind}, {case.dtype}" if by_dtype else case.kind
            groups[detail.get(case.suite, name)].append(result)
        peers = self._contenders[1:]
        table("Geometric mean", "Cases", *(f"Times {x}" for x in (*peers, "the fastest")), "Worst")
        for name, results in sorted(groups.items()):
            means = [mean(x.ratio(peer) for x in results) for peer in (*peers, None)]
            line(
                name,
                len(results),
                *means,
                min(filter(None, map(Result.ratio, results)), default=None),
            )

    def conclude(self) -> None:
        """The worst ratios of the whole run, then all that went wrong."""
        print("\n## Worst ratios")
        table("Case", "Variant", "dtype", "Elements", "Times the fastest")
        rated = sorted(filter(Result.ratio, self.results), key=lambda x: x.ratio() or 0)
        for result in rated[:WORST_SHOWN]:
            line(*label(result), result.case.elements, result.ratio())
        troubled = [x for x in self.results if x.notes or x.check not in ("ok", "unchecked")]
        if troubled:
            print("\n## Failures, differences and missing peers")
            table("Case", "Variant", "dtype", "Check", "Notes")
        for result in troubled:
            line(*label(result), result.check, "; ".join(result.notes))
