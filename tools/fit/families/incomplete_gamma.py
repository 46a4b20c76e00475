"""The fits of igamma and igammac, among them the terms of Temme's uniform expansion."""

from functools import cache, partial

from mpmath import mp

from tools.fit import FLOAT32, FLOAT64, Fit, Header, Precision, Real, minimax
from tools.fit.minimax import Vector, evaluate

UNIFORM_FROM = 20
ETA_RANGE = (-0.625, 0.785)  # Holds x / a from 1/2 to 2.
# The degree of each term of the expansion.
UNIFORM_DEGREES = {FLOAT32: (6, 4, 3, 1), FLOAT64: (14, 13, 11, 10, 9, 7, 6, 5, 4, 2)}
# The Taylor series converge for |eta| < 2 sqrt(pi), and each term has two fewer than the last.
TAYLOR_TERMS = 70
NEAR_WITHIN = 0.125


def first_uniform_term() -> Vector:
    """The Taylor series of 1 / m - 1 / eta, where eta^2 / 2 = m - log(1 + m)."""
    m = [mp.zero, mp.one]  # From m m' = eta (1 + m).
    for n in range(2, TAYLOR_TERMS + 2):
        m.append(m[n - 1] / (n + 1) - mp.fsum(m[j] * m[n + 1 - j] for j in range(2, n)) / 2)
    eta_over_m = [mp.one]
    for n in range(1, TAYLOR_TERMS + 1):
        eta_over_m.append(-mp.fsum(m[j + 1] * eta_over_m[n - j] for j in range(1, n + 1)))
    return eta_over_m[1:]


@cache
def uniform_term(k: int) -> Vector:
    """The Taylor series of c(k) = c'(k - 1) / eta + g / m, where g is such that it has no pole."""
    if k == 0:
        return first_uniform_term()
    first, last = uniform_term(0), uniform_term(k - 1)
    return [(n + 2) * last[n + 2] - last[1] * first[n] for n in range(len(last) - 2)]


def uniform_fit(k: int, p: Precision) -> Fit:
    term = partial(evaluate, uniform_term(k))
    return minimax(term, ETA_RANGE, UNIFORM_DEGREES[p][k], p, lambda _: mp.one / UNIFORM_FROM**k)


def reciprocal_gamma_slope(p: Precision) -> Fit:
    return minimax(lambda a: (mp.rgamma(1 + a) - 1) / a, (0, 1), p.pick(7, 14), p, lambda _: 1)


def stirling_excess(p: Precision) -> Fit:
    @cache
    def square(a: Real) -> Real:
        return mp.exp(2 * (mp.loggamma(1 + a) + a - a * mp.log(a)))

    return minimax(
        lambda r: square(1 / r) - 2 * mp.pi / r,
        (0, 1),
        p.pick(5, 21),
        p,
        weight=lambda r: 1 / square(1 / r) / 2,
    )


def deviance_tail(p: Precision) -> Fit:
    return minimax(
        lambda s: ((1 - s) * (mp.atanh(s) - s) / s**3 - mp.one / 3) / s,
        (-NEAR_WITHIN, NEAR_WITHIN),
        p.pick(6, 12),
        p,
        weight=lambda s: s * s,
    )


def add_uniform_expansion(header: Header) -> None:
    header.constant("kUniformFrom", "The least a of the uniform expansion.", UNIFORM_FROM)
    for k in range(len(UNIFORM_DEGREES[FLOAT64])):
        header.function(
            f"UniformTerm{k}",
            f"Its coefficient of a^-{k}, for x = eta in {list(ETA_RANGE)}.",
            partial(uniform_fit, k),
            [p for p, degrees in UNIFORM_DEGREES.items() if k < len(degrees)],
        )


def generate(header: Header) -> None:
    header.function(
        "ReciprocalGammaSlope", "(1 / gamma(1 + x) - 1) / x on [0, 1].", reciprocal_gamma_slope
    )
    header.function(
        "StirlingExcess",
        "(gamma(1 + a) (e / a)^a)^2 - 2 pi a for x = 1 / a <= 1.",
        stirling_excess,
    )
    header.constant("kThird", "1 / 3.", mp.one / 3, words=2)
    header.constant("kDevianceNear", "The largest |x| of DevianceTail.", NEAR_WITHIN)
    header.function("DevianceTail", "((1 - x) (atanh(x) - x) / x^3 - 1/3) / x.", deviance_tail)
    add_uniform_expansion(header)
