"""The fits of kernels/math/bessel.h."""

from functools import cache

from mpmath import mp

from tools.fit import Fit, Header, Precision, Real, minimax
from tools.fit.hankel import HALF_LINE_BITS, add_root_of_near_line, sampled

SERIES_BELOW = 3


def i0_series(p: Precision) -> Fit:
    i0 = cache(lambda square: mp.besseli(0, mp.sqrt(square)))
    interval = (0, SERIES_BELOW**2)
    return minimax(lambda z: (i0(z) - 1) / z, interval, p.pick(5, 9), p, lambda z: z / i0(z))


def i0e_deficit(p: Precision) -> Fit:
    @cache
    def radicand(x: Real) -> Real:
        return (mp.exp(x) / mp.besseli(0, x) / 4) ** 2

    with mp.workprec(HALF_LINE_BITS):
        return minimax(
            lambda x: mp.pi / 8 - (radicand(x) - mp.one / 16) / x,
            (0, mp.inf),
            p.pick((7, 8), (18, 19)),
            p,
            weight=lambda x: x / radicand(x) / 2,
        )


@sampled
def i1_over_x(x: Real) -> Real:
    return mp.besseli(1, x) / x


def i1_series(p: Precision) -> Fit:
    return minimax(
        lambda z: (i1_over_x(mp.sqrt(z)) - 0.5) / z,
        (0, SERIES_BELOW**2),
        p.pick(5, 9),
        p,
        weight=lambda z: z / i1_over_x(mp.sqrt(z)),
    )


def i1e_divisor(p: Precision) -> Fit:
    return minimax(
        lambda x: (mp.exp(x) / i1_over_x(x) - 2) / x,
        (0, SERIES_BELOW),
        p.pick(9, 21),
        p,
        weight=lambda x: x * i1_over_x(x) / mp.exp(x),
    )


def i1_radicand(distance: Real) -> Real:
    x = distance + SERIES_BELOW
    return (mp.exp(x) / i1_over_x(x) / x / 4) ** 2


def add_order_one(header: Header) -> None:
    header.function("I1Series", "(i1(y) / y - 1/2) / x for x = y^2.", i1_series)
    header.function("I1eDivisor", "(x / i1e(x) - 2) / x below kISeriesBelow.", i1e_divisor)
    add_root_of_near_line(header, "I1Root", i1_radicand, mp.pi / 8, (5, 14))


def generate(header: Header) -> None:
    header.constant("kISeriesBelow", "The end of the series' range of y.", SERIES_BELOW)
    header.function("I0Series", "(i0(y) - 1) / x for x = y^2.", i0_series)
    header.function("I0eDeficit", "pi / 8 - (1 / i0e(x)^2 - 1) / (16 x) for x >= 0.", i0e_deficit)
    add_order_one(header)
