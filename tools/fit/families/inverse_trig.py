"""The polynomials of kernels/math/inverse_trig.h."""

from mpmath import mp

from tools.fit import Header
from tools.fit.tails import odd_tail


def generate(header: Header) -> None:
    header.function(
        "AsinTail",
        "(asin(s) - s) / s^3 for x = s^2 <= 1/4.",
        lambda p: odd_tail(mp.asin, 0.5, p.pick(4, 11), p),
        two_chains=True,
    )
    header.function(
        "AtanTail",
        "(atan(s) - s) / s^3 for x = s^2 <= 1.",
        lambda p: odd_tail(mp.atan, 1, p.pick(8, 19), p),
    )
