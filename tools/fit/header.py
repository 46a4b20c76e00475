"""Writes constants, fits and tables as C++ templates over the lane type."""

import subprocess
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path

from mpmath import mp

from tools.fit.minimax import Fit
from tools.fit.precision import FLOAT32, FLOAT64, Precision, Real

BOTH = (FLOAT32, FLOAT64)
WORD_SUFFIXES = ("", "Lo", "Lo2", "Lo3")


def literals(values: Sequence[Real], precision: Precision) -> str:
    return ", ".join(map(precision.literal, values))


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
    ) -> None:
        """Adds a polynomial `name(x)`, or `nameNumerator(x)` and `nameDenominator(x)`."""
        fits = {p: fit(p) for p in precisions}
        errors = ", ".join(
            f"2^{float(mp.log(f.error, 2)):.1f} in {p.name}" for p, f in fits.items()
        )
        print(f"{self._family}: {name}: {errors}")
        comment = f"{comment}\nError of the fit: {errors}."
        numerators = {p: f.numerator for p, f in fits.items()}
        if all(len(f.denominator) == 1 for f in fits.values()):
            self._horner(name, comment, numerators)
        else:
            self._horner(f"{name}Numerator", comment, numerators)
            self._horner(f"{name}Denominator", "", {p: f.denominator for p, f in fits.items()})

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
        arrays = {p: f"k{name}{p.name.title()}" for p in precisions}
        lines = []
        for p, array in arrays.items():
            values = entries(p)
            size = 1 << (len(values) - 1).bit_length()
            lines.append(
                f"inline constexpr {p.c_type} {array}[{size}] = {{{literals(values, p)}}};"
            )
        results = {p: f"Lookup({array}, index)" for p, array in arrays.items()}
        body = returning(results, "kIsSame<ScalarOf<I>, int64>")
        self._add(comment, *lines, f"template <IntegerLanes I> auto {name}(I index) {{ {body} }}")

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

    def _horner(self, name: str, comment: str, coefficients: dict[Precision, list[Real]]) -> None:
        results = {p: f"Horner(x, {literals(c, p)})" for p, c in coefficients.items()}
        body = returning(results, "kIsDouble<V>")
        self._add(comment, f"template <FloatLanes V> V {name}(V x) {{ {body} }}")

    def _add(self, comment: str, *code: str) -> None:
        lines = [f"// {line}" for text in comment.splitlines() for line in textwrap.wrap(text, 97)]
        self._blocks.append("\n".join([*lines, *code]))
