"""The powers of kernels/math/decimals.h."""

from mpmath import mp

from tools.fit import Header, Precision


def largest(p: Precision) -> int:
    return int(p.bits / mp.log(5, 2))


def generate(header: Header) -> None:
    header.constant("kLargestExactPower", "The largest n for which floats hold 5^n.", largest)
    header.sequence("ExactPowerOfFive", "5^index.", lambda p: [5**n for n in range(largest(p) + 1)])
    header.sequence(
        "ExactPowerOfTen", "10^index.", lambda p: [10**n for n in range(largest(p) + 1)]
    )
