"""The fits of kernels/math/normal_tail.h and kernels/math/normal.h."""

from functools import cache

from mpmath import mp

from tools.fit import Fit, Header, Precision, Real, minimax

HALF_LINE = (0, mp.inf)


def normal_limit(p: Precision) -> float:
    return p.pick(14.5, 39)


@cache
def erfcx(x: Real) -> Real:
    return mp.erfc(x) * mp.exp(x * x)


def normal_deficit(p: Precision) -> Fit:
    slope = mp.sqrt(2 * mp.pi)

    def ratio(t: Real) -> Real:
        return 2 / erfcx(t / mp.sqrt(2))

    def weight(t: Real) -> Real:
        """Beyond the limit only the tail's logarithm is wanted, in which t^2 / 2 is far larger."""
        return t / ratio(t) * (1 if t < normal_limit(p) + 1 else 4 / t**2)

    degrees = p.pick((3, 4), (9, 10))
    return minimax(lambda t: slope - (ratio(t) - 2) / t, HALF_LINE, degrees, p, weight)


def wide_erfcx_deficit(p: Precision) -> Fit:
    return minimax(
        lambda x: (mp.sqrt(mp.pi) - (1 / erfcx(x) - 1) / x) / 2,
        HALF_LINE,
        p.pick((4, 5), (9, 10)),
        p,
        weight=lambda x: 2 * x * erfcx(x),
    )


def erfcinv_of_root(root: Real) -> Real:
    """erfcinv(y) for root^2 = -log(y (2 - y))."""
    product = mp.exp(-root * root)
    log_y = mp.log(product / (1 + mp.sqrt(1 - product)))
    return mp.findroot(lambda x: mp.log(mp.erfc(x)) - log_y, root)


def far_from(p: Precision) -> Real:
    """Where the fit of erfinv's tail ends."""
    return mp.sqrt((p.bits - 1) * mp.ln2)


def erfcinv_far_tail(p: Precision) -> Fit:
    start = p.round(far_from(p))
    return minimax(
        lambda u: erfcinv_of_root(start + u) - (start + u),
        (0, mp.sqrt(-p.lowest_exponent * mp.ln2) - start),
        p.pick((2, 3), (7, 8)),
        p,
        weight=lambda u: 1 / (start + u),
    )


def generate(header: Header) -> None:
    header.constant("kNormalLimit", "From here exp(-x^2 / 2) rounds to 0.", normal_limit)
    header.constant("kSqrtTwoPi", "sqrt(2 pi).", mp.sqrt(2 * mp.pi), words=2)
    header.constant("kHalfSqrtPi", "sqrt(pi) / 2.", mp.sqrt(mp.pi) / 2, words=2)
    header.constant("kSqrtTwoLessOne", "sqrt(2) - 1.", mp.sqrt(2) - 1)
    header.function(
        "NormalDeficit",
        "sqrt(2 pi) - (exp(-x^2 / 2) / ndtr(-x) - 2) / x for x >= 0. Beyond kNormalLimit its error"
        " grows as x^2.",
        normal_deficit,
    )
    header.function(
        "WideErfcxDeficit",
        "(sqrt(pi) - (exp(-x^2) / erfc(x) - 1) / x) / 2 for x >= 0.",
        wide_erfcx_deficit,
    )
    header.constant("kErfcinvFarFrom", "The sqrt(w) at which ErfinvTail ends.", far_from)
    header.function(
        "ErfcinvFarTail",
        "erfcinv(y) - sqrt(w) for w = -log(y (2 - y)), where x = sqrt(w) - kErfcinvFarFrom >= 0.",
        erfcinv_far_tail,
    )
