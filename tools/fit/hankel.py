"""What the fits of Bessel and Airy functions share. kernels/math/bessel_forms.h has the forms."""

from functools import cache

from mpmath import mp

from tools.fit.header import Header
from tools.fit.minimax import Fit, Function, minimax
from tools.fit.precision import Precision, Real

# Enough for any fit, and far quicker for these functions than the working precision.
SAMPLE_BITS = 112
# High powers on the half-line span more than the usual working precision.
HALF_LINE_BITS = 640

Degrees = tuple[int, int]  # In float32 and in float64.


def sampled(function: Function) -> Function:
    return cache(mp.workprec(SAMPLE_BITS)(function))


@cache
def hankel_sum(order: Real, z: Real) -> Real:
    """sqrt(2 z / pi) exp(z) K(order, z), which tends to 1 (DLMF 10.40.2).

    At z = -i x, its modulus and angle are what J + i Y has beyond its asymptote.
    """
    with mp.workprec(SAMPLE_BITS):
        return mp.hyp2f0(0.5 + order, 0.5 - order, -1 / (2 * z))


def add_root_of_near_line(
    header: Header, name: str, radicand: Function, slope: Real, degrees: Degrees
) -> None:
    """Adds the start and the bend of RootOfNearLine, for a radicand on the half-line."""
    start = radicand(mp.zero)

    def bend(p: Precision) -> Fit:
        degree = p.pick(*degrees)
        with mp.workprec(HALF_LINE_BITS):
            return minimax(
                lambda d: (radicand(d) - start) / d - slope,
                (0, mp.inf),
                (degree - 1, degree),
                p,
                weight=lambda d: d / radicand(d) / 2,
            )

    header.constant(f"k{name}Start", f"The square of {name} where its range starts.", start)
    header.function(
        f"{name}Bend", f"The bend of {name}'s square, at a distance x from there.", bend
    )


def add_log_terms(
    header: Header, name: str, function: Function, factor: Function, limit: Real, degrees: Degrees
) -> None:
    """Adds polynomials in y^2 such that function(y) = log(y) Factor + Rest below the limit."""

    def add(part: str, comment: str, of_y: Function) -> None:
        target = sampled(lambda z: of_y(mp.sqrt(z)))
        header.function(
            f"{name}{part}",
            f"{comment} in {name} near 0, for x = y^2 <= {limit**2}.",
            lambda p: minimax(target, (0, limit**2), p.pick(*degrees), p, lambda z: 1),
        )

    add("Factor", "The factor of log(y)", factor)
    add("Rest", "The term without log(y)", lambda y: function(y) - mp.log(y) * factor(y))
