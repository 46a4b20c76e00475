"""The polynomial of kernels/math/wave.h."""

from mpmath import mp

from tools.fit import Header
from tools.fit.tails import odd_tail


def generate(header: Header) -> None:
    header.function(
        "WideSinTail",
        "(sin(r) - r) / r^3 for x = r^2 and |r| a little beyond pi / 2.",
        # The multiple of pi is chosen with rounded numbers, which are coarse for large angles.
        lambda p: odd_tail(mp.sin, 1.63, p.pick(4, 7), p),
    )
