"""The fits of kernels/math/bessel_jy.h."""

from mpmath import mp

from tools.fit import Header, Real, minimax
from tools.fit.hankel import add_log_terms, hankel_sum, sampled

SERIES_BELOW = 2
# The tails are functions of w = SCALE / y, which is a normal number for every finite y.
SCALE = 4


def add_series(header: Header, order: int) -> None:
    ratio = sampled(lambda z: mp.besselj(order, mp.sqrt(z)) / mp.sqrt(z) ** order)
    first = mp.one / 2**order
    header.function(
        f"J{order}Series",
        f"(j{order}(y){' / y' * order} - {first}) / x for x = y^2 <= {SERIES_BELOW**2}.",
        lambda p: minimax(
            lambda z: (ratio(z) - first) / z,
            (0, SERIES_BELOW**2),
            p.pick(4, 8 - order),
            p,
            weight=lambda z: z / first,
        ),
    )


def add_tail(header: Header, order: int) -> None:
    def excess(square: Real) -> Real:
        return hankel_sum(order, -1j * (SCALE / mp.sqrt(square)))

    interval = (0, (SCALE / SERIES_BELOW) ** 2)
    leading = mp.mpf(4 * order**2 - 1) / (8 * SCALE)

    def modulus(z: Real) -> Real:
        return 8 / mp.pi * (abs(excess(z)) ** 2 - 1) / z

    def phase(z: Real) -> Real:
        return (mp.arg(excess(z)) / mp.sqrt(z) - leading) / z

    header.function(
        f"Modulus{order}",
        f"16 (j{order}(y)^2 + y{order}(y)^2) = w (8 / pi + x this) for w = 4 / y and x = w^2.",
        lambda p: minimax(modulus, interval, p.pick((3, 3), (9, 9)), p, lambda z: z / 5),
    )
    header.function(
        f"Phase{order}",
        f"The angle of j{order}(y) + i y{order}(y) is y - {2 * order + 1} pi / 4"
        f" + w ({leading} + x this).",
        lambda p: minimax(phase, interval, p.pick((2, 3), (8, 9)), p, lambda z: z * mp.sqrt(z)),
    )


def generate(header: Header) -> None:
    header.constant("kJySeriesBelow", "Where the series end and the tails start.", SERIES_BELOW)
    for order in (0, 1):
        add_series(header, order)
        add_tail(header, order)
    add_log_terms(
        header,
        "Y0",
        lambda y: mp.bessely(0, y),
        lambda y: 2 / mp.pi * mp.besselj(0, y),
        SERIES_BELOW,
        (5, 9),
    )
    add_log_terms(
        header,
        "Y1",
        lambda y: (mp.bessely(1, y) + 2 / mp.pi / y) / y,
        lambda y: 2 / mp.pi * mp.besselj(1, y) / y,
        SERIES_BELOW,
        (5, 8),
    )
