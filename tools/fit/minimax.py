"""Weighted minimax polynomials and rational functions whose coefficients are floats."""

from collections.abc import Callable
from dataclasses import dataclass

from mpmath import mp

from tools.fit.exchange import least_maximum
from tools.fit.precision import Precision, Real

Function = Callable[[Real], Real]
Vector = list[Real]

POINTS_PER_COEFFICIENT = 20
DENOMINATOR_ROUNDS = 4


@dataclass(frozen=True)
class Fit:
    """Coefficients from the constant term up. The denominator's first is 1."""

    numerator: Vector
    denominator: Vector
    error: Real  # The largest weighted error, in exact arithmetic on the rounded coefficients.


def minus_multiple(a: Vector, factor: Real, b: Vector) -> Vector:
    return [x - factor * y for x, y in zip(a, b, strict=True)]


def evaluate(coefficients: Vector, x: Real) -> Real:
    total = mp.zero
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


class LinearProblem:
    """Approximates a target by columns. Factoring them as Q R lets the exchange run on floats."""

    def __init__(self, columns: list[Vector], target: Vector) -> None:
        self.q: list[Vector] = []
        self.r: list[Vector] = []  # By columns.
        for column in columns:
            shares, rest = self._project(column)
            norm = mp.sqrt(mp.fdot(rest, rest))
            self.q.append([x / norm for x in rest])
            self.r.append([*shares, norm])
        self.shares, self.residual = self._project(target)

    def _project(self, vector: Vector) -> tuple[Vector, Vector]:
        shares = [mp.fdot(q, vector) for q in self.q]
        return shares, [x - mp.fdot(shares, [q[i] for q in self.q]) for i, x in enumerate(vector)]

    def solve(self, rounded: Callable[[Real], Real]) -> Vector:
        """Rounds the coefficients from the last to the first, refitting the rest after each."""
        q = [[float(x) for x in column] for column in self.q]
        shares, residual = self.shares, self.residual
        coefficients: Vector = []
        for k in reversed(range(len(q))):
            correction = least_maximum(q[: k + 1], [float(x) for x in residual])[k]
            coefficients.insert(0, rounded((shares[k] + correction) / self.r[k][k]))
            *shares, left_over = minus_multiple(shares, coefficients[0], self.r[k])
            residual = minus_multiple(residual, -left_over, self.q[k])
        return coefficients

    def least_squares(self) -> Vector:
        shares = self.shares
        coefficients: Vector = []
        for column in reversed(self.r):
            coefficients.insert(0, shares[-1] / column[-1])
            shares = minus_multiple(shares, coefficients[0], column)[:-1]
        return coefficients


class Samples:
    """A function on a grid, to be approximated by P / Q of the given degrees."""

    def __init__(self, points: list[tuple[Real, Real, Real]], degrees: tuple[int, int]) -> None:
        self.points = points  # x, the function's value, the weight.
        # The unknowns as (power, whether of Q). The lowest powers are last, so rounded first.
        terms = [(k, False) for k in range(degrees[0] + 1)]
        self.terms = sorted(terms + [(k + 1, True) for k in range(degrees[1])], reverse=True)

    def linearised(self, denominator: Vector) -> LinearProblem:
        """Loeb's form of the problem: P - f Q, divided by an earlier estimate of Q."""
        points = [(x, y, w / evaluate(denominator, x)) for x, y, w in self.points]
        columns = [[w * x**k * (-y if of_q else 1) for x, y, w in points] for k, of_q in self.terms]
        return LinearProblem(columns, [w * y for _, y, w in points])

    def fit_of(self, coefficients: Vector) -> Fit:
        rising = list(zip(self.terms, coefficients, strict=True))[::-1]
        p = [c for (_, of_q), c in rising if not of_q]
        q = [mp.one] + [c for (_, of_q), c in rising if of_q]
        error = max(abs(w * (evaluate(p, x) / evaluate(q, x) - y)) for x, y, w in self.points)
        return Fit(p, q, error)


def grid_over(low: Real, high: Real, count: int) -> Vector:
    """Chebyshev points; on a half-line, those of u in [0, 1] with x = low + u / (1 - u)."""
    unit = [mp.sinpi(mp.mpf(2 * i + 1) / 4 / count) ** 2 for i in range(count)]
    return [low + (u / (1 - u) if high == mp.inf else (high - low) * u) for u in unit]


def minimax(
    function: Function,
    interval: tuple[Real, Real],
    degree: int | tuple[int, int],
    precision: Precision,
    weight: Function | None = None,
) -> Fit:
    """Minimises the largest |weight(x) (fit(x) - function(x))|; by default, the relative error.

    A pair of degrees asks for a rational function. Neither the ends of the interval nor its middle
    are evaluated, so the function may be 0 / 0 there.
    """
    degrees = (degree, 0) if isinstance(degree, int) else degree
    low, high = map(mp.mpf, interval)
    grid = grid_over(low, high, POINTS_PER_COEFFICIENT * (sum(degrees) + 2))
    values = [(x, function(x)) for x in grid]
    samples = Samples([(x, y, weight(x) if weight else 1 / y) for x, y in values], degrees)
    problem = samples.linearised([mp.one])
    for _ in range(DENOMINATOR_ROUNDS if degrees[1] else 0):
        problem = samples.linearised(samples.fit_of(problem.least_squares()).denominator)
    fit = samples.fit_of(problem.solve(precision.round))
    if len({mp.sign(evaluate(fit.denominator, x)) for x in grid}) > 1:
        raise ValueError(f"the fit of degrees {degrees} has a pole in the interval: try others")
    return fit
