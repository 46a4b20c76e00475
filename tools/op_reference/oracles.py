"""True values and scales, for measuring PyTorch as tests/accuracy/rows measures Lanewise."""

from collections.abc import Callable
from fractions import Fraction
from math import floor, trunc
from typing import Any

import mpmath as mp
from probe import Row

Oracle = Callable[..., Any]


def _exactly(function: Callable[..., Fraction | int]) -> Oracle:
    """Applies `function` to the operands as fractions."""

    def oracle(*operands: Any) -> Any:
        result = function(*(Fraction(float(x)) for x in operands))
        return mp.mpf(result.numerator) / result.denominator

    return oracle


def _log_add_exp(a: Any, b: Any) -> Any:
    larger, smaller = (b, a) if a.real < b.real else (a, b)
    return larger + mp.log1p(mp.exp(smaller - larger))


def _erfcx(x: Any) -> Any:
    """mpmath's erfc fails for a huge x, where the asymptote is enough."""
    return mp.erfc(x) * mp.exp(x * x) if x < 1e12 else 1 / (x * mp.sqrt(mp.pi))


def _log_ndtr(x: Any) -> Any:
    if x > 0:
        return mp.log1p(-mp.ncdf(-min(x, 40)))
    return mp.log(_erfcx(-x / mp.sqrt(2)) / 2) - x * x / 2


def _ndtri(p: Any) -> Any:
    if p > 0.5:
        return -_ndtri(1 - p)
    return mp.findroot(lambda x: _log_ndtr(x) - mp.log(p), -mp.sqrt(-2 * mp.log(2 * p)))


def _hurwitz(s: Any, q: Any) -> Any:
    """By the Euler-Maclaurin formula; mpmath's own is only good to an absolute error."""
    if q < 0:
        return _hurwitz(s, q % 1) + (-1) ** s * (_hurwitz(s, -q % 1) - _hurwitz(s, 1 - q))
    w = q + 24
    series = (
        mp.bernoulli(k) / mp.factorial(k) * mp.fprod(s + j for j in range(k - 1)) * w ** (1 - k)
        for k in range(2, 24, 2)
    )
    return mp.fsum((q + k) ** -s for k in range(24)) + w**-s * (w / (s - 1) + 0.5 + mp.fsum(series))


def _mvlgamma(x: Any, p: Any) -> Any:
    terms = (mp.loggamma(x - j / 2).real for j in range(int(p)))
    return p * (p - 1) / 4 * mp.log(mp.pi) + mp.fsum(terms)


def _log1p_exp(a: Any) -> Any:
    return _log_add_exp(a, mp.mpf(0))


def _gelu_by_tanh(a: Any) -> Any:
    return a / (1 + mp.exp(-mp.sqrt(8 / mp.pi) * (a + mp.mpf("0.044715") * a**3)))


def _tanh_shrink(a: Any) -> Any:
    return a**3 / 3 if abs(a) < 1e-12 else a - mp.tanh(a)


# By the row's formula or its name. Other ops go by the same name in mpmath, or have no oracle.
_ORACLES: dict[str, Oracle] = {
    "FlooredQuotient": _exactly(lambda a, b: floor(a / b)),
    "TruncatedQuotient": _exactly(lambda a, b: trunc(a / b)),
    "remainder": _exactly(lambda a, b: a % b),
    "round": _exactly(lambda a, decimals: round(a, int(decimals))),
    "add": lambda a, b, alpha=1: a + alpha * b,
    "sub": lambda a, b, alpha=1: a - alpha * b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / b,
    "square": lambda a: a * a,
    "reciprocal": lambda a: 1 / a,
    "pow": mp.power,
    "rsqrt": lambda a: 1 / mp.sqrt(a),
    "abs": abs,
    "angle": mp.arg,
    "sgn": mp.sign,
    "exp2": lambda a: 2**a,
    "ldexp": lambda a, b: a * 2**b,
    "sigmoid": lambda a: 1 / (1 + mp.exp(-a)),
    "log2": lambda a: mp.log(a, 2),
    "logaddexp": _log_add_exp,
    "logaddexp2": lambda a, b: _log_add_exp(a * mp.ln2, b * mp.ln2) / mp.ln2,
    "addcmul": lambda a, b, c, value: a + value * b * c,
    "addcdiv": lambda a, b, c, value: a + value * b / c,
    "lerp": lambda a, b, weight: a + weight * (b - a),
    "deg2rad": mp.radians,
    "rad2deg": mp.degrees,
    "polar": mp.rect,
    "sinc": mp.sincpi,
    "logit": lambda a, _eps=0: mp.log(a) - mp.log1p(-a),
    "elu": lambda a, alpha: a if a > 0 else alpha * mp.expm1(a),
    "celu": lambda a, alpha: a if a > 0 else alpha * mp.expm1(a / alpha),
    "Gelu": lambda a: a * mp.ncdf(max(-50, min(a, 50))),
    "GeluByTanh": _gelu_by_tanh,
    "silu": lambda a: a / (1 + mp.exp(-a)),
    "mish": lambda a: a * mp.tanh(_log1p_exp(a)),
    "softplus": lambda a, beta, top: a if beta * a > top else _log1p_exp(beta * a) / beta,
    "logsigmoid": lambda a: -_log1p_exp(-a),
    "softsign": lambda a: a / (1 + abs(a)),
    "tanhshrink": _tanh_shrink,
    "xlogy": lambda a, b: a * mp.log(b),
    "lgamma": lambda a: mp.loggamma(a).real,
    "trigamma": lambda a: mp.polygamma(1, a),
    "igamma": lambda a, x: mp.gammainc(a, 0, x, regularized=True),
    "igammac": lambda a, x: mp.gammainc(a, x, regularized=True),
    "erfcx": _erfcx,
    "ndtr": lambda a: mp.ncdf(max(-40, min(a, 40))),
    "log_ndtr": _log_ndtr,
    "ndtri": _ndtri,
    "entr": lambda a: -a * mp.log(a),
    "xlog1py": lambda a, b: a * mp.log1p(b),
    "Zeta": _hurwitz,
    "mvlgamma": _mvlgamma,
    "erfc": lambda a: mp.erfc(min(a, 30)),
    "i0": lambda a: mp.besseli(0, a),
    "i0e": lambda a: mp.besseli(0, a) * mp.exp(-abs(a)),
    "i1": lambda a: mp.besseli(1, a),
    "i1e": lambda a: mp.besseli(1, a) * mp.exp(-abs(a)),
    "J0": mp.j0,
    "J1": mp.j1,
    "Y0": lambda a: mp.bessely(0, a),
    "Y1": lambda a: mp.bessely(1, a),
    "K0": lambda a: mp.besselk(0, a),
    "K1": lambda a: mp.besselk(1, a),
    "K0e": lambda a: mp.besselk(0, a) * mp.exp(a),
    "K1e": lambda a: mp.besselk(1, a) * mp.exp(a),
    "SphericalJ0": mp.sinc,
    "AiryAi": mp.airyai,
}


def oracle_of(row: Row) -> Oracle | None:
    return _ORACLES.get(row.formula) or _ORACLES.get(row.name, getattr(mp, row.name, None))


def _reflected(x: str, function: str, sign: int) -> str:
    """The larger term of the reflection formula. `function` has a place for its argument."""
    mirrored = f"{sign} * {function.format(f'1 - {x}')}"
    return f"m = {mirrored}; where({x} < 0, maximum(abs(m), abs({function.format(x)} - m)), 0)"


def _of_normal(term: str) -> str:
    """The larger of a and 3 times the term, where float32 holds that as a normal number."""
    return f"t = abs({term}); where(1e-37 < t < 1e38, maximum(abs(a), 3 * t), nan)"


# What the bound is measured on, where its note names more than the modulus: expressions in the
# operands a and b. Literal operands are 3.
_SCALES = {
    "Lgamma": "s = abs(log(abs(sin(pi * (a - round(a))))))\n"
    "where(a < 0, maximum(s, maximum(log(pi), abs(lgamma(1 - a)))), 0)",
    "Digamma": _reflected("a", "digamma({})", 1),
    "Trigamma": _reflected("a", "trigamma({})", -1),
    "Polygamma": _reflected("b", "polygamma(3, {})", -1),
    **dict.fromkeys(["J0", "J1"], "where(abs(a) > 1, sqrt(2 / pi) / sqrt(abs(a)), 0)"),
    **dict.fromkeys(["Y0", "Y1"], "where(a > 0.5, sqrt(2 / pi) / sqrt(a), 0)"),
    "AiryAi": "where(a < -1, rsqrt(pi * sqrt(-a)), 0)",
    "Zeta": "where(b < 0, abs(b - round(b)) ** -a, 0)",
    "Mvlgamma": "s = abs(lgamma(a)) + abs(lgamma(a - 0.5)) + abs(lgamma(a - 1))\n"
    "where(a > 1, s + 1.5 * log(pi), nan)",
    "LogAddExp": "abs(maximum(a, b))",
    "LogAddExp2": "abs(maximum(a, b))",
    "AddProduct": "maximum(abs(a), abs(addcmul(0, b, c, value=3)))",
    "AddQuotient": "maximum(abs(a), abs(addcdiv(0, b, c, value=3)))",
    "Lerp": "maximum(abs(a), 2 * abs(c * (b / 2 - a / 2)))",
    "ComplexAddProduct": _of_normal("b * c"),
    "ComplexAddQuotient": _of_normal("b / c"),
    "ComplexLerp": "maximum(abs(a), 2 * abs(c * (b / 2 - a / 2)))",
    "ComplexTanhShrink": "maximum(abs(a), abs(tanh(a)))",
    "ComplexAddScaled": "maximum(abs(a), 3 * abs(b))",
    "ComplexSubtractScaled": "maximum(abs(a), 3 * abs(b))",
    "ComplexPow": "m = 1 + abs(b) * (1 + abs(log(a))); where(m < 1e5, abs(a ** b) * m, nan)",
    "ComplexLogAddExp": "swap = real(a) < real(b); d = where(swap, a - b, b - a)\n"
    "largest = clamp_min(maximum(abs(where(swap, b, a)), abs(imag(d))), 1)\n"
    "where(abs(imag(d)) < 1e38, largest * clamp_min(1 / abs(1 + exp(d)), 1), nan)",
}


def scale_of(row: Row) -> str | None:
    """An expression that is NaN where the bound promises nothing; None if the scale is unknown."""
    if row.family == "polynomial":
        return f"abs({row.name}(a, b - 1))"
    on_true_value = " of " not in row.accuracy.removesuffix(" of the modulus")
    return _SCALES.get(row.formula, "0.0" if on_true_value else None)
