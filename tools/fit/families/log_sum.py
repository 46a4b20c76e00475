"""The fits of kernels/math/log_sum.h."""

from functools import partial

from mpmath import mp

from tools.fit import Fit, Header, Precision, Real, minimax


def slope_rest(base: Real, leading: float, p: Precision) -> Fit:
    def slope(x: Real) -> Real:
        return mp.log1p(x + 0.5) / mp.log(base) / (x + 0.5)

    return minimax(
        lambda x: slope(x) - leading, (-0.5, 0.5), p.pick(9, 20), p, lambda x: 1 / slope(x)
    )


def generate(header: Header) -> None:
    for name, base, leading in [("Log", mp.e, 0.75), ("Log2", 2, 1.25)]:
        slope = f"{name.lower()}(1 + r) / r"
        header.constant(f"k{name}SumSlope", f"About {slope} for r in [0, 1].", leading)
        header.function(
            f"{name}SumSlopeRest",
            f"The rest of {slope}, for x = r - 1/2.",
            partial(slope_rest, base, leading),
            two_chains=True,
        )
