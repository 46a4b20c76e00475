"""Fits the coefficients of the formulas in kernels/math, and writes kernels/math/fitted.

Each module in families/ has a function `generate(header)`, and gives the header of its name:

    def generate(header: Header) -> None:
        header.constant("kLn2", "log(2).", mp.ln2, words=2)
        header.function(
            "Sinc",
            "sin(r) / r for x = r^2 in [0, 1].",
            lambda p: minimax(lambda x: mp.sinc(mp.sqrt(x)), (0, 1), p.pick(4, 7), p),
        )
"""

from tools.fit.header import Header
from tools.fit.minimax import Fit, minimax
from tools.fit.precision import FLOAT32, FLOAT64, Precision, Real

__all__ = ["FLOAT32", "FLOAT64", "Fit", "Header", "Precision", "Real", "minimax"]
