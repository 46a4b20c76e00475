"""The polynomials of kernels/math/trig.h, and the digits that kernels/math/angle.h needs."""

from mpmath import mp

from tools.fit import Header, Precision
from tools.fit.tails import even_tail, odd_tail


def reduced(p: Precision) -> float:
    """A little over pi / 4, since the multiple of pi / 2 is chosen with a rounded constant."""
    return p.pick(0.797, 0.7856)


def turns_per_radian(p: Precision) -> list[int]:
    """Enough words for a window of three to start at any float's last place."""
    count = p.pick(8, 20)
    with mp.workprec(p.width * (count + 1)):
        return [int(mp.ldexp(1 / (2 * mp.pi), p.width * i)) % 2**p.width for i in range(count)]


def generate(header: Header) -> None:
    header.function(
        "SinTail",
        "(sin(r) - r) / r^3 for x = r^2, |r| <= pi / 4.",
        lambda p: odd_tail(mp.sin, reduced(p), p.pick(2, 5), p),
    )
    header.function(
        "CosTail",
        "(cos(r) - 1 + r^2 / 2) / r^4 for x = r^2, |r| <= pi / 4.",
        lambda p: even_tail(mp.cos, -0.5, reduced(p), p.pick(2, 5), p),
    )
    header.function(
        "TanTail",
        "(tan(r) - r) / r^3 for x = r^2, |r| <= pi / 4.",
        lambda p: odd_tail(mp.tan, reduced(p), p.pick(6, 14), p),
        two_chains=True,
    )
    header.bit_table(
        "TurnsPerRadian",
        "The bits of 1 / (2 pi), from the word before its point.",
        turns_per_radian,
    )
