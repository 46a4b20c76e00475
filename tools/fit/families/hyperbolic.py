"""The polynomials of kernels/math/hyperbolic.h."""

from mpmath import mp

from tools.fit import Header
from tools.fit.families.exp import REDUCED
from tools.fit.tails import even_tail, odd_tail

TANH_LIMIT = 0.625
# Puts the reduced argument of atanh in [-0.1, ATANH_LIMIT]: mostly positive, so little cancels.
ATANH_LEAST_MANTISSA = 0.89
ATANH_LIMIT = 0.295


def generate(header: Header) -> None:
    header.function(
        "SinhTail",
        "(sinh(r) - r) / r^3 for x = r^2, |r| <= log(2) / 2.",
        lambda p: odd_tail(mp.sinh, REDUCED, p.pick(2, 4), p),
    )
    header.function(
        "CoshTail",
        "(cosh(r) - 1 - r^2 / 2) / r^4 for x = r^2, |r| <= log(2) / 2.",
        lambda p: even_tail(mp.cosh, 0.5, REDUCED, p.pick(1, 3), p),
    )
    header.constant("kTanhLimit", "Where TanhTail ends.", TANH_LIMIT)
    header.function(
        "TanhTail",
        "(tanh(r) - r) / r^3 for x = r^2, |r| <= kTanhLimit.",
        lambda p: odd_tail(mp.tanh, TANH_LIMIT, p.pick(4, 10), p),
        two_chains=True,
    )
    header.constant("kAtanhLeastMantissa", "Of (1 + s) / (1 - s) in Atanh.", ATANH_LEAST_MANTISSA)
    header.function(
        "AtanhTail",
        f"(atanh(s) - s) / s^3 for x = s^2, |s| <= {ATANH_LIMIT}.",
        lambda p: odd_tail(mp.atanh, ATANH_LIMIT, p.pick(3, 8), p),
    )
