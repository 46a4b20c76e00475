"""The fits of kernels/math/bessel.h."""

from functools import cache

from mpmath import mp

from tools.fit import Fit, Header, Precision, Real, minimax

SERIES_BELOW = 3
# High powers on the half-line span more than the usual working precision.
HALF_LINE_BITS = 640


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


def generate(header: Header) -> None:
    header.constant("kI0SeriesBelow", "The end of I0Series' range of y.", SERIES_BELOW)
    header.function("I0Series", "(i0(y) - 1) / x for x = y^2.", i0_series)
    header.function("I0eDeficit", "pi / 8 - (1 / i0e(x)^2 - 1) / (16 x) for x >= 0.", i0e_deficit)
