"""The fit of Riemann's function in kernels/math/zeta.h."""

from mpmath import mp

from tools.fit import Fit, Header, Precision, minimax


def riemann_limit(p: Precision) -> int:
    return p.bits + 1


def riemann_rest(p: Precision) -> Fit:
    return minimax(
        lambda s: (mp.zeta(s) - 1) * 2**s - 2 / (s - 1),
        (0, riemann_limit(p)),
        p.pick((3, 3), (8, 8)),
        p,
        weight=lambda s: 2**-s,
    )


def generate(header: Header) -> None:
    header.constant("kLogTwoPi", "log(2 pi).", mp.log(2 * mp.pi), words=2)
    header.constant("kRiemannLimit", "From here zeta rounds to 1.", riemann_limit)
    header.function(
        "RiemannRest", "(zeta(x) - 1) 2^x - 2 / (x - 1) on [0, kRiemannLimit].", riemann_rest
    )
