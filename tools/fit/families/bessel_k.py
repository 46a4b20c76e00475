"""The fits of kernels/math/bessel_k.h."""

from mpmath import mp

from tools.fit import Header, minimax
from tools.fit.hankel import add_log_terms, add_root_of_near_line, hankel_sum

# Up to here the logarithm is negative, so that the terms of k0 do not cancel.
SERIES_BELOW = 1


def add_root(header: Header, order: int) -> None:
    add_root_of_near_line(
        header,
        f"K{order}Root",
        lambda d: 2 * (d + SERIES_BELOW) / mp.pi / hankel_sum(order, d + SERIES_BELOW) ** 2,
        2 / mp.pi,
        (3, 8),
    )


def generate(header: Header) -> None:
    header.constant("kKSeriesBelow", "Where the series end and the roots start.", SERIES_BELOW)
    add_log_terms(
        header, "K0", lambda y: mp.besselk(0, y), lambda y: -mp.besseli(0, y), SERIES_BELOW, (4, 7)
    )
    add_log_terms(
        header,
        "K1",
        lambda y: (mp.besselk(1, y) - 1 / y) / y,
        lambda y: mp.besseli(1, y) / y,
        SERIES_BELOW,
        (4, 7),
    )
    header.function(
        "KScaleSlope",
        "(exp(x) - 1) / x below kKSeriesBelow.",
        lambda p: minimax(
            lambda x: mp.expm1(x) / x, (0, SERIES_BELOW), p.pick(6, 11), p, lambda x: x / mp.exp(x)
        ),
    )
    add_root(header, 0)
    add_root(header, 1)
