"""The polynomials of kernels/math/exp.h."""

from mpmath import mp

from tools.fit import Fit, Header, Precision, minimax

# A little over log(2) / 2, since the multiple of log(2) is chosen with a rounded constant.
REDUCED = 0.3467


def exp_tail(p: Precision) -> Fit:
    return minimax(
        lambda r: (mp.expm1(r) - r) / r**2,
        (-REDUCED, REDUCED),
        p.pick(4, 9),
        p,
        weight=lambda r: r**2 / mp.exp(r),
    )


def exp2_slope(p: Precision) -> Fit:
    return minimax(lambda r: (2**r - 1) / r, (-0.5, 0.5), p.pick(5, 10), p, lambda r: r / 2**r)


def generate(header: Header) -> None:
    header.function(
        "ExpTail", "(exp(x) - 1 - x) / x^2 for |x| <= log(2) / 2.", exp_tail, two_chains=True
    )
    header.function("Exp2Slope", "(2^x - 1) / x for |x| <= 1/2.", exp2_slope)
