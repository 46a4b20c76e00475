"""The pieces of erfinv in float64, for kernels/math/error_function.h."""

from mpmath import mp

from tools.fit import FLOAT64, Fit, Header, Real, minimax

BINADES = 8
INDEX_BITS = 4
DEGREE = 7


def ratio(q: Real) -> Real:
    """erfinv(y) / y, for q = 1 - y^2."""
    y = mp.sqrt(1 - q)
    return mp.erfinv(y) / y


def piece(exponent: int, index: int) -> Fit:
    width = mp.ldexp(1, exponent - INDEX_BITS)
    start = mp.ldexp(1, exponent) + index * width
    return minimax(lambda x: ratio(start + x) - 1, (0, width), DEGREE, FLOAT64, lambda _: 1)


def generate(header: Header) -> None:
    header.constant("kErfinvIndexBits", "A binade has 2 to this many pieces.", INDEX_BITS)
    # In the order of the biased exponent's low bits.
    exponents = sorted(range(-BINADES, 0), key=lambda exponent: (exponent + 1023) % BINADES)
    header.pieces(
        "kErfinvPieces",
        f"erfinv(y) / y - 1 for 1 - y^2 from 2^-{BINADES}, where x is the distance from the piece's"
        " start. The index is the low bits of the start's exponent, then those of its fraction.",
        [piece(exponent, index) for exponent in exponents for index in range(1 << INDEX_BITS)],
    )
