"""The fit and the table of kernels/math/gamma_function.h."""

from mpmath import mp

from tools.fit import Fit, Header, Precision, Real, minimax

FACTORIALS = 32


def stirling_remainder(p: Precision) -> Fit:
    def remainder(x: Real) -> Real:
        return mp.loggamma(x) - (x - 0.5) * (mp.log(x) - 1)

    return minimax(lambda r: remainder(1 / r), (0, 1), p.pick(6, 21), p, lambda _: 1)


def generate(header: Header) -> None:
    header.function(
        "StirlingRemainder",
        "lgamma(z) - (z - 1/2) (log(z) - 1) for x = 1 / z <= 1.",
        stirling_remainder,
        two_chains=True,
    )
    header.constant("kQuarterLogPi", "log(pi) / 4.", mp.log(mp.pi) / 4)
    header.constant("kFactorials", "The entries of Factorial.", FACTORIALS)
    header.table("Factorial", "index!.", lambda _: [mp.factorial(n) for n in range(FACTORIALS)])
