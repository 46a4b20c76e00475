"""The fits of lgamma, digamma and trigamma, and the constants of polygamma."""

from functools import cache

from mpmath import mp

from tools.fit import Fit, Header, Precision, Real, minimax

HALF_LINE = (0, mp.inf)
# These three match kernels/math/log_gamma.h and kernels/ops/table/gamma.def.
SHIFT_BELOW = 0.75
STIRLING_FROM = 3
HIGHEST_ORDER = 200

DIGAMMA_LEVEL = 0.6875


@cache
def digamma_root(p: Precision) -> Real:
    return p.round(mp.findroot(mp.digamma, 1.46))


def digamma_ripple(p: Precision) -> Fit:
    root = digamma_root(p)

    @cache
    def rise(x: Real) -> Real:
        return mp.digamma(x) - mp.digamma(root)

    def ripple(x: Real) -> Real:
        return (rise(x) - mp.log1p((x - root) / 2)) * x / (x - root) - DIGAMMA_LEVEL

    degrees = p.pick((4, 4), (10, 10))
    return minimax(ripple, HALF_LINE, degrees, p, weight=lambda x: (x - root) / x / rise(x))


def trigamma_deficit(p: Precision) -> Fit:
    @cache
    def scaled(x: Real) -> Real:
        return x * x * mp.psi(1, x)

    return minimax(
        lambda x: 4 * (x + 1 - scaled(x)) / x,
        HALF_LINE,
        p.pick((3, 4), (8, 9)),
        p,
        weight=lambda x: x / scaled(x) / 4,
    )


def log_gamma_slope(p: Precision) -> Fit:
    def quotient(a: Real) -> Real:
        return mp.loggamma(1 + a) / (a * (a - 1))

    return minimax(
        lambda a: (quotient(a) - (1 - mp.euler)) / (a - 1),
        (SHIFT_BELOW - 1, STIRLING_FROM - 1),
        p.pick((3, 4), (7, 8)),
        p,
        weight=lambda a: (a - 1) / quotient(a),
    )


def stirling_series(p: Precision) -> Fit:
    def series(square: Real) -> Real:
        x = 1 / mp.sqrt(square)
        return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)

    def weight(square: Real) -> Real:
        return mp.sqrt(square) / mp.loggamma(1 / mp.sqrt(square))

    return minimax(series, (0, mp.one / STIRLING_FROM**2), p.pick(2, 9), p, weight)


def sine_series(p: Precision) -> Fit:
    def ratio(square: Real) -> Real:
        return mp.sincpi(mp.sqrt(square))

    return minimax(
        lambda square: (ratio(square) - 1) / square,
        (0, 0.25),
        p.pick(3, 7),
        p,
        weight=lambda square: square / ratio(square),
    )


def add_digamma(header: Header) -> None:
    header.constant("kDigammaRoot", "The float nearest to digamma's positive zero.", digamma_root)
    header.constant("kDigammaAtRoot", "Its digamma.", lambda p: mp.digamma(digamma_root(p)))
    header.constant("kDigammaLevel", "What DigammaRipple is measured from.", DIGAMMA_LEVEL)
    header.function(
        "DigammaRipple",
        "(digamma(x) - kDigammaAtRoot - log(1 + t / 2)) x / t - kDigammaLevel for x >= 0, where"
        " t = x - kDigammaRoot.",
        digamma_ripple,
    )


def add_log_gamma(header: Header) -> None:
    header.constant("kDigammaOfTwo", "1 - Euler's constant.", 1 - mp.euler)
    header.function(
        "LogGammaSlope",
        "(lgamma(1 + x) / (x (x - 1)) - kDigammaOfTwo) / (x - 1) on"
        f" [{SHIFT_BELOW - 1}, {STIRLING_FROM - 1}].",
        log_gamma_slope,
    )
    header.constant("kStirlingOffset", "(log(2 pi) - 1) / 2.", (mp.log(2 * mp.pi) - 1) / 2)
    header.function(
        "StirlingSeries",
        f"z (lgamma(z) - (z - 1/2) (log(z) - 1) - kStirlingOffset) for z >= {STIRLING_FROM}, where"
        " x = 1 / z^2.",
        stirling_series,
    )


def add_polygamma(header: Header) -> None:
    factorials = [mp.frexp(mp.factorial(n)) for n in range(HIGHEST_ORDER + 1)]
    header.sequence(
        "FactorialSignificand", "Of index!, in [1/2, 1).", lambda _: [m for m, _ in factorials]
    )
    header.sequence("FactorialExponent", "Its power of two.", lambda _: [e for _, e in factorials])
    header.sequence(
        "EulerMaclaurin",
        "B(k) / k! for k = 2 index + 2, where B is Bernoulli's numbers.",
        lambda p: [mp.bernoulli(2 * k) / mp.factorial(2 * k) for k in range(1, p.pick(4, 10) + 1)],
    )


def generate(header: Header) -> None:
    add_log_gamma(header)
    add_digamma(header)
    header.function(
        "TrigammaDeficit", "4 (x + 1 - x^2 trigamma(x)) / x for x >= 0.", trigamma_deficit
    )
    header.function("SineSeries", "(sin(pi r) / (pi r) - 1) / x for x = r^2 <= 1/4.", sine_series)
    add_polygamma(header)
