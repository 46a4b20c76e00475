"""The fits of kernels/math/airy.h."""

from mpmath import mp

from tools.fit import Fit, Header, Precision, Real, minimax
from tools.fit.hankel import hankel_sum, sampled

SERIES_FROM, SERIES_BELOW = -2, 1


def series(p: Precision) -> Fit:
    ai = sampled(mp.airyai)
    interval = (SERIES_FROM, SERIES_BELOW)
    return minimax(ai, interval, p.pick(12, 22), p, lambda x: 1 / ai(max(x, -1)))


def excess(v: Real, direction: Real) -> Real:
    """Ai is a Bessel function of order 1/3 in zeta = 2 / (3 v) (DLMF 9.6)."""
    return hankel_sum(mp.one / 3, direction * (2 / (3 * v)))


def decay(p: Precision) -> Fit:
    return minimax(
        lambda v: mp.pi * (excess(v, 1) ** -2 - 1) / v,
        (0, mp.power(SERIES_BELOW, -1.5)),
        p.pick((3, 3), (10, 10)),
        p,
        weight=lambda v: v / mp.pi / 2,
    )


def modulus(p: Precision) -> Fit:
    return minimax(
        lambda z: mp.pi * (abs(excess(mp.sqrt(z), -1j)) ** -2 - 1) / z,
        (0, mp.power(-SERIES_FROM, -3)),
        p.pick((3, 3), (9, 9)),
        p,
        weight=lambda z: z / mp.pi / 2,
    )


def phase(p: Precision) -> Fit:
    return minimax(
        lambda z: (mp.arg(excess(mp.sqrt(z), -1j)) / mp.sqrt(z) + mp.mpf(5) / 48) / z,
        (0, mp.power(-SERIES_FROM, -3)),
        p.pick((2, 3), (8, 9)),
        p,
        weight=lambda z: z * mp.sqrt(z),
    )


def generate(header: Header) -> None:
    header.constant("kTwoThirds", "2 / 3.", mp.mpf(2) / 3, words=2)
    header.constant("kAirySeriesFrom", "The start of AirySeries' range.", SERIES_FROM)
    header.constant("kAirySeriesBelow", "The end of AirySeries' range.", SERIES_BELOW)
    header.function("AirySeries", "Ai(x).", series)
    header.function(
        "AiryDecay", "(2 exp(zeta) Ai(t))^-2 = sqrt(t) (pi + x this) for x = t^-1.5.", decay
    )
    header.function(
        "AiryModulus", "1 / (Ai(-t)^2 + Bi(-t)^2) = sqrt(t) (pi + x this) for x = t^-3.", modulus
    )
    header.function(
        "AiryPhase",
        "The angle of Bi(-t) + i Ai(-t) is zeta + pi / 4 + sqrt(x) (x this - 5 / 48).",
        phase,
    )
