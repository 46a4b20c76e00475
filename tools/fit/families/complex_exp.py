"""The table of kernels/math/complex_exp.h."""

from mpmath import mp

from tools.fit import Header, Precision, Real


def digit_count(p: Precision) -> int:
    """Enough for the largest float to be reduced to a 64th of a rounding."""
    return p.pick(7, 21)


def digits(p: Precision) -> list[Real]:
    bits = p.pick(23, 52)
    with mp.workprec(bits * (digit_count(p) + 2)):
        turns = mp.ln2 / (2 * mp.pi)
        wholes = [int(mp.ldexp(turns, bits * (i + 1))) for i in range(digit_count(p))]
    return [mp.ldexp(whole % 2**bits, -bits) for whole in wholes]


def generate(header: Header) -> None:
    header.constant("kTurnsPerLn2Digits", "The digits in the table below.", digit_count)
    header.table("TurnsPerLn2Digit", "log(2) / (2 pi) is the sum of digit i times eps^i.", digits)
