"""erf in float64, as Taylor series about the points of a grid."""

from mpmath import mp

from tools.fit import FLOAT64, Header, Real

# Beside the first point the series cancels. With this step, that point's entries round well.
STEP = 7 / 1024
LIMIT = 6
TERMS = 5


def term(n: int) -> list[Real]:
    """The nth derivative of erf' over erf' (n + 1)!, which is a Hermite polynomial's multiple."""
    powers = mp.taylor(lambda r: (-1) ** n * mp.hermite(n, r) / mp.factorial(n + 1), 0, n)
    return list(powers[n % 2 :: 2])


def add_term(header: Header, n: int) -> None:
    header.polynomial(
        f"ErfTerm{n}",
        f"The coefficient of {'r ' * (n % 2)}d^{n} in (erf(r + d) - erf(r)) / (d erf'(r)), for"
        " x = r^2.",
        lambda _: term(n),
        [FLOAT64],
    )


def generate(header: Header) -> None:
    header.constant("kErfGridStep", "The distance between two points.", STEP)
    points = [index * mp.mpf(STEP) for index in range(round(LIMIT / STEP) + 1)]
    header.pairs(
        "kErfGrid",
        "erf and its derivative, at index kErfGridStep.",
        [(mp.erf(r), 2 / mp.sqrt(mp.pi) * mp.exp(-r * r)) for r in points],
    )
    for n in range(2, TERMS + 1):
        add_term(header, n)
