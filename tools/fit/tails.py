"""Fits of what is left of an odd or even function after its leading terms."""

from mpmath import mp

from tools.fit.minimax import Fit, Function, minimax
from tools.fit.precision import Precision, Real


def odd_tail(function: Function, limit: Real, degree: int, precision: Precision) -> Fit:
    """P such that r + r^3 P(r^2) has the least relative error for |r| <= limit."""
    return minimax(
        lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        (0, limit**2),
        degree,
        precision,
        weight=lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)),
    )


def even_tail(
    function: Function, quadratic: Real, limit: Real, degree: int, precision: Precision
) -> Fit:
    """P such that 1 + quadratic r^2 + r^4 P(r^2) has the least relative error for |r| <= limit."""
    return minimax(
        lambda z: (function(mp.sqrt(z)) - 1 - quadratic * z) / z**2,
        (0, limit**2),
        degree,
        precision,
        weight=lambda z: z**2 / function(mp.sqrt(z)),
    )
