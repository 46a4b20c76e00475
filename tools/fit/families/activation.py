"""The fits of kernels/math/activation.h and the headers that it includes."""

from mpmath import mp

from tools.fit import FLOAT32, Fit, Header, Precision, Real, minimax
from tools.fit.families.constants import SHORT_BITS


def log1p_fraction_tail(p: Precision) -> Fit:
    return minimax(lambda x: (mp.log1p(x) - x) / x**2, (0, 1), 8, p, lambda x: x**2 / mp.log1p(x))


def tanh_deficit(p: Precision) -> Fit:
    def ratio(square: Real) -> Real:
        return (1 - mp.tanh(mp.sqrt(square)) / mp.sqrt(square)) / square

    return minimax(
        lambda z: (ratio(z) - mp.one / 3) / z, (0, 1), p.pick(6, 15), p, lambda z: z / ratio(z)
    )


def generate(header: Header) -> None:
    linear = mp.sqrt(8 / mp.pi)
    header.constant(
        "kGeluLinear",
        "sqrt(8 / pi), with a first word so short that it is exactly taken off again.",
        linear,
        words=2,
        bits=SHORT_BITS,
    )
    header.constant("kGeluCubic", "0.044715 sqrt(8 / pi).", mp.mpf("0.044715") * linear, words=2)
    header.constant(
        "kGeluTanhLimit", "From here gelu(-x) by tanh rounds to 0.", lambda p: p.pick(11, 21.625)
    )
    header.function(
        "Log1pFractionTail",
        "(log(1 + x) - x) / x^2 on [0, 1].",
        log1p_fraction_tail,
        [FLOAT32],
        two_chains=True,
    )
    header.function(
        "TanhDeficit",
        "(r - tanh(r) - r^3 / 3) / r^5 for x = r^2 <= 1.",
        tanh_deficit,
        two_chains=True,
    )
