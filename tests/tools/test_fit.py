"""The coefficient fitter, on problems whose best approximations are known."""

import pytest
from mpmath import mp

from tools.fit import FLOAT32, FLOAT64, minimax
from tools.fit.__main__ import WORKING_BITS


@pytest.fixture(autouse=True)
def working_precision():
    with mp.workprec(WORKING_BITS):
        yield


def test_the_error_of_a_power_is_a_chebyshev_polynomial():
    fit = minimax(lambda x: x**6, (-1, 1), 5, FLOAT64, weight=lambda x: 1)
    assert float(fit.error) == pytest.approx(2**-5, rel=1e-2)
    want = [1 / 32, 0, -18 / 32, 0, 48 / 32, 0]
    assert [float(c) for c in fit.numerator] == pytest.approx(want, abs=1e-2)


def test_a_rational_function_is_recovered():
    fit = minimax(lambda x: (3 + x) / (1 + x / 2 + x**2 / 4), (0, 2), (1, 2), FLOAT32)
    assert (fit.numerator, fit.denominator) == ([3, 1], [1, 0.5, 0.25])


def test_refitting_beats_rounding_all_coefficients_at_once():
    refitted = minimax(mp.gamma, (2, 3), 7, FLOAT32)
    assert [FLOAT32.round(c) for c in refitted.numerator] == refitted.numerator
    rounded = [FLOAT32.round(c) for c in minimax(mp.gamma, (2, 3), 7, FLOAT64).numerator]
    error = max(
        abs(mp.fsum(c * x**k for k, c in enumerate(rounded)) / mp.gamma(x) - 1)
        for x in mp.linspace(2, 3, 100)
    )
    assert refitted.error < error / 2


def test_a_pole_in_the_interval_is_refused():
    with pytest.raises(ValueError, match="pole"):
        minimax(mp.tan, (1, 2), (2, 2), FLOAT64)


def test_rounding_keeps_to_the_subnormal_grid():
    assert FLOAT32.round(mp.ldexp(2.75, -149)) == mp.ldexp(3, -149)


def test_words_add_up_to_the_value():
    hi, lo = FLOAT32.split(mp.pi, 2, bits=8)
    assert hi == 201 / 64
    assert abs(hi + lo - mp.pi) < 2**-33
