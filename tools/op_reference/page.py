"""Lays out the page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from probe import DTYPES, Row

from tools.op_reference.figures import Key, Ours, Theirs, measured_dtypes

TEMPLATE = Path(__file__).with_name("page.md")

# Headings and their families, in order. Any other family goes under its own name, before the
# complex ones.
GROUPS = {
    "Arithmetic": ["arithmetic", "algebra", "division", "sign"],
    "Rounding": ["rounding"],
    "Comparison and choice": ["comparison", "choice"],
    "Blends, fills, tests and divisors": ["pointwise"],
    "Bits": ["bitwise"],
    "Conversion, layout and reductions": ["builtins"],
    "Exponentials and powers": ["exponential", "power"],
    "Circular and hyperbolic functions": ["trigonometric", "hyperbolic", "angular"],
    "Activations": ["rectifier", "activation"],
    "Orthogonal polynomials": ["polynomial"],
    "Gamma functions": ["gamma", "incomplete_gamma"],
    "Error functions": ["error_function"],
    "Bessel and Airy functions": ["bessel", "bessel_k", "bessel_jy", "airy"],
    "Complex parts": ["complex_parts"],
    "Complex arithmetic": ["complex_arithmetic", "complex_algebra", "complex_pointwise"],
    "Complex elementary functions": ["complex_exponential", "complex_trigonometric"],
}
KINDS = {kind: {x for x in DTYPES if kind in x} for kind in ("bool", "int", "float", "complex")}


def grouped(rows: Sequence[Row]) -> dict[str, list[Row]]:
    groups = {
        title: [row for family in families for row in rows if row.family == family]
        for title, families in GROUPS.items()
    }
    for row in rows:
        if not any(row.family in families for families in GROUPS.values()):
            groups.setdefault(row.family.replace("_", " ").capitalize(), []).append(row)
    titles = sorted(groups, key=lambda title: title.startswith("Complex"))
    return {title: groups[title] for title in titles if groups[title]}


def table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    cells = [header, ["---"] * len(header), *lines]
    escaped = ([cell.replace("|", "\\|") for cell in line] for line in cells)
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)


def link(title: str) -> str:
    return f"[{title}](#{title.lower().replace(',', '').replace(' ', '-')})"


def names_of(row: Row) -> set[str]:
    return {form.partition("(")[0] for form in row.forms}


def dtypes_text(row: Row) -> str:
    left = set(row.dtypes)
    if left == set(DTYPES):
        return "any"
    words = [kind for kind, members in KINDS.items() if members <= left]
    words += [dtype for dtype in row.dtypes if not any(dtype in KINDS[kind] for kind in words)]
    return ", ".join(words) + (" ← int" if row.to_float else "")


def description(row: Row) -> list[str]:
    calls = "<br>".join(f"`{form}`" for form in row.forms)
    aliases = ", ".join(f"`{alias}`" for alias in row.aliases)
    summary = row.summary.replace("*", "\\*")
    return [calls, aliases, dtypes_text(row), summary, row.accuracy]


def number(ulp: float) -> str:
    if ulp < 10:
        return f"{ulp:.2f}"
    return f"{ulp:.0f}" if ulp < 1e4 else f"{ulp:.0e}".replace("e+0", "e").replace("e+", "e")


def pytorch_text(figure: Theirs) -> str:
    if figure.samples == 0:
        return "none"
    rough = figure.oracle == "float64" and figure.dtype in ("float64", "complex128")
    text = ("~" if rough and figure.worst_ulp < 1e4 else "") + number(figure.worst_ulp)
    if figure.worst_ulp > max(4, 2 * figure.ordinary_ulp):
        text += f" ({number(figure.ordinary_ulp)})"
    return text + (" ‡" if figure.lost else "")


@dataclass(frozen=True)
class Page:
    rows: list[Row]
    ours: dict[Key, Ours]
    theirs: dict[Key, Theirs]

    def unmeasured(self) -> list[Key]:
        keys = [(row.formula, dtype) for row in self.rows for dtype in measured_dtypes(row)]
        return [key for key in keys if key not in self.ours or key not in self.theirs]

    def errors(self, row: Row) -> list[str]:
        cells = [f"`{row.forms[0]}`"]
        for dtype in measured_dtypes(row):
            ours, theirs = self.ours[row.formula, dtype], self.theirs[row.formula, dtype]
            mark = " †" if ours.exhaustive else ""
            cells += [number(max(ours.ulp, theirs.lanewise_ulp)) + mark, pytorch_text(theirs)]
        return cells

    def section(self, title: str, rows: list[Row]) -> str:
        header = ["Call", "Aliases", "Dtypes", "Result", "Bound"]
        parts = [f"## {title}", table(header, map(description, rows))]
        for single, double in sorted({(*x,) for row in rows if (x := measured_dtypes(row))}):
            alike = [row for row in rows if single in measured_dtypes(row)]
            header = ["Worst error in ULP", single, "PyTorch", double, "PyTorch"]
            parts.append(table(header, map(self.errors, alike)))
        return "\n\n".join(parts)

    def text(self) -> str:
        groups = grouped(self.rows)
        contents = [
            [link(title), " ".join(f"`{x}`" for x in sorted(set().union(*map(names_of, rows))))]
            for title, rows in groups.items()
        ]
        return TEMPLATE.read_text(encoding="utf-8").format(
            contents=table(["Group", "Ops"], contents),
            sections="\n\n".join(self.section(title, rows) for title, rows in groups.items()),
            version=max(figure.version for figure in self.theirs.values()),
        )
