"""The Remez exchange on a grid, in the form of the dual simplex method.

This form does not rely on alternating signs, so it also works once some powers are taken out of a
polynomial. It uses only correctly rounded operations, and gives the same result on any machine.
"""

from collections.abc import Sequence
from math import fsum
from operator import mul

TOLERANCE = 1e-4
MAX_EXCHANGES = 2000
# The level of the artificial points of the first reference, which real points soon replace.
FAR_BELOW = -1e4


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    return fsum(map(mul, a, b))


class Reference:
    """n + 1 signed points, at which the error of n coefficients is levelled."""

    def __init__(self, n: int) -> None:
        # The artificial points are the n unit vectors and minus their sum. The last column of
        # the inverse holds the points' multipliers, which stay positive.
        share = 1 / (n + 1)
        self.inverse = [[(i == j) - share for j in range(n)] + [share] for i in range(n + 1)]
        self.targets = [FAR_BELOW] * (n + 1)

    def solve(self) -> tuple[list[float], float]:
        """The coefficients, and the level of their error at these points."""
        *coefficients, level = (dot(self.targets, c) for c in zip(*self.inverse, strict=True))
        return coefficients, level

    def exchange(self, point: Sequence[float], target: float) -> None:
        shares = [dot(row, [*point, 1.0]) for row in self.inverse]
        candidates = (i for i, share in enumerate(shares) if share > 1e-11)
        leaving = min(candidates, key=lambda i: self.inverse[i][-1] / shares[i])
        pivot = [entry / shares[leaving] for entry in self.inverse[leaving]]
        self.inverse = [
            [entry - share * p for entry, p in zip(row, pivot, strict=True)]
            for row, share in zip(self.inverse, shares, strict=True)
        ]
        self.inverse[leaving] = pivot
        self.targets[leaving] = target


def least_maximum(columns: Sequence[Sequence[float]], targets: Sequence[float]) -> list[float]:
    """The combination of orthonormal columns whose largest distance from the targets is least."""
    scale = max(map(abs, targets)) or 1.0
    points = list(zip(*columns, strict=True))
    reference = Reference(len(columns))
    best, best_error = [0.0] * len(columns), 1.0
    for _ in range(MAX_EXCHANGES):
        coefficients, level = reference.solve()
        errors = [t / scale - dot(p, coefficients) for p, t in zip(points, targets, strict=True)]
        error, worst = max((abs(e), i) for i, e in enumerate(errors))
        if error < best_error:
            best, best_error = coefficients, error
        if best_error <= level + TOLERANCE * best_error:
            break
        sign = 1.0 if errors[worst] > 0 else -1.0
        reference.exchange([sign * a for a in points[worst]], sign * targets[worst] / scale)
    return [scale * c for c in best]
