"""The polynomials and tables of kernels/math/log.h."""

from functools import partial
from itertools import pairwise

from mpmath import mp

from tools.fit import FLOAT32, FLOAT64, Fit, Header, Precision, Real, minimax
from tools.fit.families.constants import SHORT_BITS

LOW = 0.75  # Mantissas start here, which makes the reduction of log1p exact.
LOG10_BITS = (17, 42)


def log1p_tail(p: Precision) -> Fit:
    return minimax(
        lambda f: (mp.log1p(f) - f) / f**2,
        (LOW - 1, 2 * LOW - 1),
        8,
        p,
        weight=lambda f: f**2 / mp.log1p(f),
    )


def twice_atanh_tail(p: Precision) -> Fit:
    largest = (2 * LOW - 1) / (2 * LOW + 1)
    return minimax(
        lambda z: 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        (0, largest**2),
        6,
        p,
        weight=lambda z: z / 2,
    )


def log_slope(base: int, p: Precision) -> Fit:
    interval = (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1)
    return minimax(lambda f: mp.log1p(f) / mp.log(base) / f, interval, 9, p)


def table_bits(p: Precision) -> int:
    """A table fills two AVX-512 registers."""
    return p.pick(5, 4)


def edges(p: Precision) -> list[Real]:
    """The ends of the table's intervals: evenly spaced in a float's bits, with 1 inside one."""
    size = 2 ** table_bits(p)
    steps = [(i - size // 2 - mp.mpf(0.5)) / size for i in range(size + 1)]
    return [1 + (step if step > 0 else step / 2) for step in steps]


def reciprocal(low: Real, high: Real) -> Real:
    """The c nearest to the interval's reciprocal for which m c - 1 is exact for each m in it."""
    if low < 1 < high:
        return mp.one
    for places in range(12, 0, -1):
        c = mp.ldexp(mp.nint(mp.ldexp(2 / (low + high), places)), -places)
        largest = max(abs(low * c - 1), abs(high * c - 1))
        if largest <= mp.ldexp(2 if low > 1 else 1, -places):
            # LogDoubleWord adds the two with FastTwoSum.
            assert mp.frexp(mp.log(c))[1] >= mp.frexp(mp.log1p(-largest))[1]
            return c
    raise ValueError("the interval is too wide")


def reciprocals(p: Precision) -> list[Real]:
    return [reciprocal(low, high) for low, high in pairwise(edges(p))]


def logs(p: Precision) -> list[tuple[Real, Real]]:
    """-log(c) in two words. The first ends at the same place as kShortLn2."""
    places = p.pick(*SHORT_BITS)
    exact = [-mp.log(c) for c in reciprocals(p)]
    short = [mp.ldexp(mp.nint(mp.ldexp(value, places)), -places) for value in exact]
    return [(hi, value - hi) for hi, value in zip(short, exact, strict=True)]


def cubic_tail(p: Precision) -> Fit:
    intervals = zip(pairwise(edges(p)), reciprocals(p), strict=True)
    remainders = [m * c - 1 for ends, c in intervals for m in ends]
    return minimax(
        lambda r: (mp.log1p(r) - r + r**2 / 2) / r**3,
        (min(remainders), max(remainders)),
        p.pick(2, 8),
        p,
        weight=lambda r: r**2,
    )


def generate(header: Header) -> None:
    # An infinite exponent multiplies both words of these, which must therefore be positive.
    for p in (FLOAT32, FLOAT64):
        assert min(p.split(mp.ln2, 2, p.pick(*SHORT_BITS))) > 0
        assert min(p.split(mp.log10(2), 2, p.pick(*LOG10_BITS))) > 0
    header.constant("kLogLow", "The least mantissa of the plain logarithms.", LOW)
    header.constant("kLog10Of2", "log10(2).", mp.log10(2), 2, bits=LOG10_BITS)
    header.function(
        "Log1pTail", "(log(1 + x) - x) / x^2 for x in [-1/4, 1/2].", log1p_tail, [FLOAT32]
    )
    header.function(
        "TwiceAtanhTail",
        "(2 atanh(s) - 2 s) / s^3 for x = s^2 <= 1/25.",
        twice_atanh_tail,
        [FLOAT64],
    )
    for base in (2, 10):
        header.function(
            f"Log{base}Slope",
            f"log{base}(1 + x) / x for 1 + x in [sqrt(1/2), sqrt(2)].",
            partial(log_slope, base),
            [FLOAT32],
        )
    header.constant("kLogTableBits", "The bits of a mantissa that index the tables.", table_bits)
    header.constant("kLogTableLow", "The least mantissa of the tables.", lambda p: edges(p)[0])
    header.table("LogTableReciprocal", "A short c near 1 / mantissa.", reciprocals)
    header.table("LogTable", "-log(c), as short as kShortLn2.", lambda p: [w[0] for w in logs(p)])
    header.table("LogTableLo", "The rest of -log(c).", lambda p: [w[1] for w in logs(p)])
    header.function(
        "Log1pCubicTail",
        "(log(1 + x) - x + x^2 / 2) / x^3 for x = mantissa c - 1.",
        cubic_tail,
        two_chains=True,
    )
