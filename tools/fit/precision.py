"""The two float formats that formulas compute in."""

from dataclasses import dataclass
from typing import Any

from mpmath import mp

type Real = Any  # An mpmath number, or anything that converts to one.


@dataclass(frozen=True)
class Precision:
    name: str
    c_type: str
    width: int
    bits: int  # Those of the significand.
    lowest_exponent: int  # That of the smallest subnormal.

    def pick[T](self, for_float32: T, for_float64: T) -> T:
        return for_float32 if self == FLOAT32 else for_float64

    def round(self, value: Real, bits: int | None = None) -> Real:
        """The nearest number of this format, or the nearest with only `bits` leading bits."""
        mantissa, exponent = mp.frexp(value)
        last_place = max(exponent - (bits or self.bits), self.lowest_exponent)
        return mp.ldexp(mp.nint(mp.ldexp(mantissa, exponent - last_place)), last_place)

    def split(self, value: Real, words: int, bits: int | None = None) -> list[Real]:
        """Numbers whose sum is nearest to `value`. All but the last have `bits` bits."""
        parts: list[Real] = []
        for index in range(words):
            parts.append(self.round(value - mp.fsum(parts), bits if index < words - 1 else None))
        return parts

    def literal(self, value: Real) -> str:
        """The rounded value as a C++ double."""
        digits, exponent = float(self.round(value)).hex().split("p")
        return f"{digits.rstrip('0').rstrip('.')}p{int(exponent)}"


FLOAT32 = Precision("float32", "float", 32, 24, -149)
FLOAT64 = Precision("float64", "double", 64, 53, -1074)
