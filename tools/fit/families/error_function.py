"""The fits of kernels/math/error_function.h."""

from functools import cache

from mpmath import mp

from tools.fit import FLOAT32, Fit, Header, Precision, Real, minimax
from tools.fit.families import erf_grid, erfinv_pieces
from tools.fit.minimax import evaluate

ERFINV_MIDDLE = 3.5
ERFINV_TAIL_ORIGIN = 2.5


def erf_limit(p: Precision) -> float:
    return p.pick(4, erf_grid.LIMIT)


def erfc_limit(p: Precision) -> float:
    return p.pick(10.25, 27.5)


def erf_excess(p: Precision) -> Fit:
    def ratio(square: Real) -> Real:
        return mp.erf(mp.sqrt(square)) / mp.sqrt(square)

    return minimax(lambda z: ratio(z) - 1, (0, 1), 6, p, lambda z: 1 / ratio(z))


def erfc_fourth_root(p: Precision) -> Fit:
    root = cache(lambda u: mp.root(mp.erfc(1 + u), 4))
    end = erf_limit(p) - 1
    fit = minimax(root, (0, end), 8, p, lambda u: 4 * root(u) ** 3)
    assert p.round(1 - evaluate(fit.numerator, end) ** 4) == 1
    return fit


def erfcx_deficit(p: Precision) -> Fit:
    root_pi = p.round(mp.sqrt(mp.pi))
    erfcx = cache(lambda x: mp.erfc(x) * mp.exp(x * x))
    return minimax(
        lambda x: root_pi - (1 / erfcx(x) - 1) / x,
        (0, erfc_limit(p)),
        p.pick((4, 4), (9, 10)),
        p,
        weight=lambda x: x * erfcx(x),
    )


@cache
def erfinv_and_argument(w: Real) -> tuple[Real, Real]:
    """erfinv(x) and x, for w = -log(1 - x^2)."""
    x = mp.sqrt(-mp.expm1(-w))
    return mp.erfinv(x), x


def erfinv_start(p: Precision) -> Real:
    return p.round(mp.sqrt(mp.pi) / 2 - 1)


def erfinv_slope(p: Precision) -> Fit:
    def ratio(v: Real) -> Real:
        y, x = erfinv_and_argument(v + ERFINV_MIDDLE)
        return y / x

    return minimax(
        lambda v: (ratio(v) - mp.sqrt(mp.pi) / 2) / (v + ERFINV_MIDDLE),
        (-ERFINV_MIDDLE, ERFINV_MIDDLE),
        10,
        p,
        weight=lambda v: (v + ERFINV_MIDDLE) / ratio(v),
    )


def erfinv_tail_from(p: Precision) -> Real:
    """The w at which the central fits end."""
    return p.pick(2 * ERFINV_MIDDLE, erfinv_pieces.BINADES * mp.ln2)


def erfinv_tail(p: Precision) -> Fit:
    ends = (erfinv_tail_from(p), (p.bits - 1) * mp.ln2)
    low, high = (mp.sqrt(w) - ERFINV_TAIL_ORIGIN for w in ends)

    def excess(u: Real) -> Real:
        root = u + ERFINV_TAIL_ORIGIN
        return erfinv_and_argument(root**2)[0] - root

    degrees = p.pick((3, 3), (9, 9))
    return minimax(excess, (low, high), degrees, p, lambda u: 1 / (u + ERFINV_TAIL_ORIGIN))


def add_erfinv(header: Header) -> None:
    header.constant("kErfinvMiddle", "The middle of ErfinvSlope's range of w.", ERFINV_MIDDLE)
    header.constant("kErfinvStart", "erfinv(y) / y - 1 at 0.", erfinv_start)
    header.function(
        "ErfinvSlope",
        "(erfinv(y) / y - 1 - kErfinvStart) / w for w = -log(1 - y^2) <= 2 kErfinvMiddle, where"
        " x = w - kErfinvMiddle.",
        erfinv_slope,
        [FLOAT32],
        two_chains=True,
    )
    header.function(
        "RoughLogSlope",
        "log(1 + x) / x on [0, 1], for the least absolute error of the logarithm.",
        lambda p: minimax(lambda f: mp.log1p(f) / f, (0, 1), 7, p, weight=lambda f: f),
        [FLOAT32],
    )
    header.constant(
        "kErfinvOuterBelow",
        "The 1 - y^2 at which the central fits end.",
        lambda p: mp.exp(-erfinv_tail_from(p)),
    )
    header.constant("kErfinvTailOrigin", "What ErfinvTail's x starts from.", ERFINV_TAIL_ORIGIN)
    header.function(
        "ErfinvTail",
        "erfinv(y) - sqrt(w) for larger w, where x = sqrt(w) - kErfinvTailOrigin.",
        erfinv_tail,
    )


def generate(header: Header) -> None:
    header.constant("kErfLimit", "From here erf rounds to 1.", erf_limit)
    header.either(
        "ErfExcessOrErfcRoot",
        "erf(y) / y - 1 for x = y^2 <= 1, or else erfc(1 + x)^(1/4) up to kErfLimit.",
        erf_excess,
        erfc_fourth_root,
        [FLOAT32],
    )
    header.constant("kErfcLimit", "From here exp(-x^2) rounds to 0.", erfc_limit)
    header.constant("kSqrtPi", "sqrt(pi).", mp.sqrt(mp.pi))
    header.function(
        "ErfcxDeficit",
        "kSqrtPi - (exp(-x^2) / erfc(x) - 1) / x on [0, kErfcLimit].",
        erfcx_deficit,
    )
    add_erfinv(header)
