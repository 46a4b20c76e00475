"""Constants that several families use."""

from mpmath import mp

from tools.fit import Header

# A word of so many bits, in float32 and float64, leaves room for an exponent as a factor.
SHORT_BITS = (16, 42)


def generate(header: Header) -> None:
    header.constant("kPi", "pi.", mp.pi, words=3)
    header.constant("kInversePi", "1 / pi.", 1 / mp.pi, words=2)
    header.constant("kLn2", "log(2).", mp.ln2, words=2)
    header.constant("kLog2E", "1 / log(2).", 1 / mp.ln2, words=2)
    header.constant("kLog10E", "1 / log(10).", 1 / mp.ln10, words=2)
    header.constant("kSqrtHalf", "sqrt(1 / 2).", mp.sqrt(0.5))
    header.constant(
        "kShortLn2",
        "log(2), with a first word whose product with any float's exponent is exact.",
        mp.ln2,
        words=2,
        bits=SHORT_BITS,
    )
