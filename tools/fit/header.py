"""Writes constants, fits and tables as C++ templates over the lane type."""

import subprocess
import textwrap
from collections.abc import Callable, Sequence, Sized
from pathlib import Path

from mpmath import mp

from tools.fit.minimax import Fit
from tools.fit.precision import FLOAT32, FLOAT64, Precision, Real

BOTH = (FLOAT32, FLOAT64)
WORD_SUFFIXES = ("", "Lo", "Lo2", "Lo3")
LEAST_FOR_TWO_CHAINS = 9


def literals(values: Sequence[Real], precision: Precision) -> str:
    return ", ".join(map(precision.literal, values))


def pair_list(pairs: Sequence[Sequence[Real]]) -> str:
    lines = (
        " ".join(f"{{{literals(pair, FLOAT64)}}}," for pair in pairs[k : k + 2])
        for k in range(0, len(pairs), 2)
    )
    return "{\n" + textwrap.indent("\n".join(lines), "  ") + "\n}"


def pair_table(declarator: str, entries: str) -> list[str]:
    """clang-format would give each pair a line of its own."""
    table = f"inline constexpr Pair {declarator} = {entries};"
    return ["// clang-format off", table, "// clang-format on"]


def padded_size(entries: Sized) -> int:
    return 1 << (len(entries) - 1).bit_length()


def horner(coefficients: Sequence[Real], precision: Precision, two_chains: bool) -> str:
    if not two_chains or len(coefficients) < LEAST_FOR_TWO_CHAINS:
        return f"Horner(x, {literals(coefficients, precision)})"
    # The first terms decide the rounding error, so they stay in one chain.
    first, rest = coefficients[:3], coefficients[3:]
    even, odd = (f"Horner(x * x, {literals(rest[k::2], precision)})" for k in (0, 1))
    return f"Horner(x, {literals(first, precision)}, Fma({odd}, x, {even}))"


def either_horner(short: Sequence[Real], long: Sequence[Real], precision: Precision) -> str:
    """Two chains after the first three terms, with the coefficients that `mask` chooses."""

    def chosen(a: Sequence[Real], b: Sequence[Real]) -> list[str]:
        pairs = zip(map(precision.literal, a), map(precision.literal, b), strict=True)
        return [f"Select(mask, {one}, V({other}))" for one, other in pairs]

    def chain(a: Sequence[Real], b: Sequence[Real]) -> str:
        last = len(a) - 1
        rest = f"Horner(x * x, {literals(b[last:], precision)})"
        terms = [*chosen(a[:last], b[:last]), f"Select(mask, {precision.literal(a[last])}, {rest})"]
        return f"Horner(x * x, {', '.join(terms)})"

    even, odd = (chain(short[k::2], long[k::2]) for k in (3, 4))
    return f"Horner(x, {', '.join(chosen(short[:3], long[:3]))}, Fma({odd}, x, {even}))"


def errors_of(fits: dict[Precision, Fit]) -> str:
    return ", ".join(f"2^{float(mp.log(f.error, 2)):.1f} in {p.name}" for p, f in fits.items())


def returning(results: dict[Precision, str], is_double: str) -> str:
    """The body of a function that gives the result for its precision."""
    if len(results) == 1:
        ((precision, result),) = results.items()
        return f"static_assert({precision.pick('!', '')}{is_double}); return {result};"
    return (
        f"if constexpr ({is_double}) {{ return {results[FLOAT64]}; }}"
        f" else {{ return {results[FLOAT32]}; }}"
    )


class Header:
    """A header in the namespace lanewise::math::fitted. Its methods round what they are given."""

    def __init__(self, family: str) -> None:
        self._family = family
        self._blocks: list[str] = []

    def constant(
        self,
        name: str,
        comment: str,
        value: Real | Callable[[Precision], Real],
        words: int = 1,
        bits: tuple[int, int] | None = None,
    ) -> None:
        """Adds `name<V>`; for more words, what it leaves over as `nameLo<V>`, `nameLo2<V>`.

        `bits` shortens all words but the last, in float32 and float64, to make products exact.
        """
        # mpmath's constants are callable too.
        varies = callable(value) and not isinstance(value, mp.constant)
        parts = [
            p.split(value(p) if varies else value, words, bits and p.pick(*bits)) for p in BOTH
        ]
        lines = [
            f"template <FloatLanes V> inline constexpr ScalarOf<V> {name}{WORD_SUFFIXES[index]} ="
            f" ByPrecision<V>({FLOAT32.literal(narrow)}, {FLOAT64.literal(wide)});"
            for index, (narrow, wide) in enumerate(zip(*parts, strict=True))
        ]
        self._add(comment, *lines)

    def function(
        self,
        name: str,
        comment: str,
        fit: Callable[[Precision], Fit],
        precisions: Sequence[Precision] = BOTH,
        two_chains: bool = False,
    ) -> None:
        """Adds a polynomial `name(x)`, or `nameNumerator(x)` and `nameDenominator(x)`.

        `two_chains` sums the odd and even powers of a long polynomial side by side, for less
        latency. That suits falling terms, since the two sums must not cancel much.
        """
        fits = {p: fit(p) for p in precisions}
        errors = errors_of(fits)
        print(f"{self._family}: {name}: {errors}")
        comment = f"{comment}\nError of the fit: {errors}."
        numerators = {p: f.numerator for p, f in fits.items()}
        if all(len(f.denominator) == 1 for f in fits.values()):
            self._horner(name, comment, numerators, two_chains)
        else:
            self._horner(f"{name}Numerator", comment, numerators, two_chains)
            denominators = {p: f.denominator for p, f in fits.items()}
            self._horner(f"{name}Denominator", "", denominators, two_chains)

    def either(
        self,
        name: str,
        comment: str,
        short: Callable[[Precision], Fit],
        long: Callable[[Precision], Fit],
        precisions: Sequence[Precision],
    ) -> None:
        """Adds `name(mask, x)`: the polynomial `short` where the mask is set, else `long`.

        They share their multiplications, since a choice of coefficients runs beside those.
        """
        shorts, longs = ({p: fit(p) for p in precisions} for fit in (short, long))
        errors = f"{errors_of(shorts)}; {errors_of(longs)}"
        print(f"{self._family}: {name}: {errors}")
        results = {p: either_horner(shorts[p].numerator, longs[p].numerator, p) for p in precisions}
        body = returning(results, "kIsDouble<V>")
        self._add(
            f"{comment}\nErrors of the fits: {errors}.",
            f"template <FloatLanes V> V {name}(MaskOf<V> mask, V x) {{ {body} }}",
        )

    def polynomial(
        self,
        name: str,
        comment: str,
        coefficients: Callable[[Precision], Sequence[Real]],
        precisions: Sequence[Precision] = BOTH,
    ) -> None:
        """Adds `name(x)` for known coefficients, such as a series', from the constant term up."""
        self._horner(name, comment, {p: list(coefficients(p)) for p in precisions})

    def table(
        self,
        name: str,
        comment: str,
        entries: Callable[[Precision], Sequence[Real]],
        precisions: Sequence[Precision] = BOTH,
    ) -> None:
        """Adds `name(index)`, for signed lanes as wide as the result. Pads to a power of two."""
        rows = {p: (p.c_type, [p.literal(entry) for entry in entries(p)]) for p in precisions}
        self._lookup(name, comment, rows)

    def pairs(self, name: str, comment: str, entries: Sequence[Sequence[Real]]) -> None:
        """Adds the float64 table `name` for math::LookupPair. Pads to a power of two."""
        self._add(comment, *pair_table(f"{name}[{padded_size(entries)}]", pair_list(entries)))

    def pieces(self, name: str, comment: str, fits: Sequence[Fit]) -> None:
        """Adds the table `name` for math::Piecewise, from float64 polynomials of an odd degree."""
        errors = errors_of({FLOAT64: max(fits, key=lambda fit: fit.error)})
        print(f"{self._family}: {name}: {errors}")
        rows = [
            pair_list([fit.numerator[k : k + 2] for fit in fits])
            for k in range(0, len(fits[0].numerator), 2)
        ]
        self._add(
            f"{comment}\nLargest error of a fit: {errors}.",
            *pair_table(f"{name}[{len(rows)}][{len(fits)}]", f"{{{', '.join(rows)}}}"),
        )

    def bit_table(
        self, name: str, comment: str, entries: Callable[[Precision], Sequence[int]]
    ) -> None:
        """Like `table`, for unsigned integers as wide as the floats."""
        rows = {p: (f"uint{p.width}", [hex(entry) for entry in entries(p)]) for p in BOTH}
        self._lookup(name, comment, rows)

    def sequence(
        self, name: str, comment: str, entries: Callable[[Precision], Sequence[Real]]
    ) -> None:
        """Adds `name<V>(index)`, for an int: the same entry in every lane."""
        arrays = {p: f"k{name}{p.name.title()}" for p in BOTH}
        lines = [
            f"inline constexpr {p.c_type} {array}[] = {{{literals(entries(p), p)}}};"
            for p, array in arrays.items()
        ]
        body = returning({p: f"{array}[index]" for p, array in arrays.items()}, "kIsDouble<V>")
        self._add(comment, *lines, f"template <FloatLanes V> V {name}(int index) {{ {body} }}")

    def text(self, path: Path) -> str:
        """The header, formatted for its place at `path`."""
        blocks = [
            f"// Generated by `python -m tools.fit {self._family}`. Do not edit.\n"
            f"// The source is tools/fit/families/{self._family}.py.\n#pragma once",
            '#include "kernels/math/float.h"',
            "namespace lanewise::math::fitted {",
            *self._blocks,
            "}  // namespace lanewise::math::fitted\n",
        ]
        command = ["clang-format", f"--assume-filename={path}"]
        return subprocess.check_output(command, input="\n\n".join(blocks), text=True)

    def _horner(
        self,
        name: str,
        comment: str,
        coefficients: dict[Precision, list[Real]],
        two_chains: bool = False,
    ) -> None:
        results = {p: horner(c, p, two_chains) for p, c in coefficients.items()}
        body = returning(results, "kIsDouble<V>")
        self._add(comment, f"template <FloatLanes V> V {name}(V x) {{ {body} }}")

    def _lookup(
        self, name: str, comment: str, rows: dict[Precision, tuple[str, list[str]]]
    ) -> None:
        arrays = {p: f"k{name}{p.name.title()}" for p in rows}
        lines = []
        for p, (c_type, entries) in rows.items():
            size = padded_size(entries)
            lines.append(
                f"inline constexpr {c_type} {arrays[p]}[{size}] = {{{', '.join(entries)}}};"
            )
        results = {p: f"Lookup({array}, index)" for p, array in arrays.items()}
        body = returning(results, "kIsSame<ScalarOf<I>, int64>")
        self._add(comment, *lines, f"template <IntegerLanes I> auto {name}(I index) {{ {body} }}")

    def _add(self, comment: str, *code: str) -> None:
        lines = [f"// {line}" for text in comment.splitlines() for line in textwrap.wrap(text, 97)]
        self._blocks.append("\n".join([*lines, *code]))
