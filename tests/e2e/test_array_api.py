"""The elementwise functions of the Python array API standard, version 2025.12."""

import csv
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from special_cases import UnreadableError, judge, same

UNARY = """abs acos acosh asin asinh atan atanh bitwise_invert ceil conj cos cosh exp expm1 floor
imag isfinite isinf isnan log log1p log2 log10 logical_not negative positive real reciprocal round
sign signbit sin sinh square sqrt tan tanh trunc"""
BINARY = """add atan2 bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor
copysign divide equal floor_divide greater greater_equal hypot less less_equal logaddexp logical_and
logical_or logical_xor maximum minimum multiply nextafter not_equal pow remainder subtract"""
PARAMETERS = (
    dict.fromkeys(UNARY.split(), ("x_i",))
    | dict.fromkeys(BINARY.split(), ("x1_i", "x2_i"))
    | {"clip": ("x_i", "min_i", "max_i")}
)


def call(stub, function, operands):
    inputs = dict(zip(PARAMETERS[function], operands, strict=True))
    return stub.evaluate(f"{function}({', '.join(inputs)})", **inputs)


def test_the_list_is_whole():
    assert len(PARAMETERS) == 67


@pytest.mark.parametrize("function", PARAMETERS)
def test_a_standard_name_is_the_function_that_numpy_has_under_it(stub, function):
    operands = np.array([[0.25, -0.75, 2.5, 0, 7], [3, -0.75, 1.5, 2, 0.5], [4, 1, 2, 3, 5]])
    if function.startswith("bitwise"):
        operands = np.abs(4 * operands).astype(np.int32)
    if function.startswith("logical"):
        operands = operands > 1
    operands = operands[: len(PARAMETERS[function])]
    with np.errstate(all="ignore"):
        want = getattr(np, function)(*operands)
    got = call(stub, function, operands)
    assert got.dtype == want.dtype
    np.testing.assert_allclose(got, want, rtol=1e-14)


def grid(dtype, count):
    """`count` arrays that hold every combination of some telling values."""
    info = np.finfo(dtype)
    sizes = [0, 1, 2.5, np.inf, np.nan]
    if count <= 2:
        sizes += [info.smallest_subnormal, 1e-20, 0.5, 1 - info.epsneg, 1 + info.eps, 1.5, 2, 3]
        sizes += [4, 5.5, 100, 1000, 1 / info.eps - 0.5, 1 / info.eps + 1, 1e20, info.max]
    values = np.array(sizes, info.dtype)
    return [axis.ravel() for axis in np.meshgrid(*[np.concatenate([values, -values])] * count)]


def operands_of(function, dtype):
    """The operands, and their values or parts under the standard's names."""
    parameters = PARAMETERS[function]
    if np.dtype(dtype).kind == "f":
        operands = grid(dtype, len(parameters))
        return operands, dict(zip(parameters, operands, strict=True))
    parts = grid(dtype, 2 * len(parameters))
    pairs = zip(parts[::2], parts[1::2], strict=True)
    operands = [np.stack(pair, -1).view(dtype).ravel() for pair in pairs]
    return operands, dict(zip("abcd", parts, strict=False))


@dataclass(frozen=True)
class Exemption:
    """Operands of a complex function on which one sentence gives way."""

    function: str
    sentence: str  # How it starts.
    reason: str
    where: Callable  # Of a and b.
    instead: Callable  # Of a and b too: the parts of the result there.

    def amend(self, as_said, a, b, got):
        real, imaginary = self.instead(a, b)
        with np.errstate(invalid="ignore"):
            exempt = self.where(a, b)
        return np.where(exempt, same(got.real, real) & same(got.imag, imaginary), as_said)


EXEMPTIONS = [
    Exemption(
        "sqrt",
        "If a is NaN and b is any value",
        "An earlier rule, and C99, make the root of any number with an infinite b infinite.",
        where=lambda a, b: np.isinf(b),
        instead=lambda a, b: (np.inf, b),
    ),
    Exemption(
        "tanh",
        "If a is +infinity and b is a positive",
        "C99 gives the zero the sign of sin(2 b), which is that of the limit.",
        where=lambda a, b: np.sin(b) * np.cos(b) < 0,
        instead=lambda a, b: (1.0, -0.0),
    ),
]


def faults_against(stub, function, dtype, sentences):
    """A line for each sentence that the function breaks."""
    operands, names = operands_of(function, dtype)
    got = call(stub, function, operands)
    for sentence in sentences:
        applies, as_said = judge(sentence, names, got)
        for exemption in EXEMPTIONS:
            if exemption.function == function and sentence.startswith(exemption.sentence):
                as_said = exemption.amend(as_said, names["a"], names["b"], got)
        assert applies.any(), f"nothing in the grid tests {function}: {sentence}"
        for i in np.flatnonzero(applies & ~as_said)[:1]:
            yield f"{function}({', '.join(str(x[i]) for x in operands)}) = {got[i]}. {sentence}"


@pytest.fixture(scope="module")
def rules():
    """The sentences of each function and kind, "real" or "complex"."""
    folder = os.environ.get("LANEWISE_REFERENCE_DIR")
    if not folder:
        pytest.skip("LANEWISE_REFERENCE_DIR is not set")
    grouped = {}
    with (Path(folder) / "array-api/special_cases_2025.12.tsv").open(encoding="utf-8") as file:
        for line in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            # The standard has one rule on a real x_i below its heading for complex operands.
            kind = "real" if "If x_i" in line["rule"] else line["kind"]
            grouped.setdefault((line["function"], kind), []).append(line["rule"])
    return grouped


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_special_cases(stub, rules, dtype):
    faults = []
    for (function, kind), sentences in rules.items():
        if (kind == "complex") == dtype.startswith("complex"):
            faults += faults_against(stub, function, dtype, sentences)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("sentence", "right", "wrong"),
    [
        ("If x_i is -0, the result is -0.", -0.0, 0.0),
        ("If x_i is either +0 or -0, the result is NaN with a sign bit of 1.", -np.nan, np.nan),
        ("If x_i is not NaN, the result is 3π/4 - 0j.", complex(0.75 * np.pi, -0.0), 0.75 * np.pi),
        ("If x_i is a finite number, the result is NaN + 0j.", complex(np.nan, 0), 0j),
    ],
)
def test_the_parser_tells_right_from_wrong(sentence, right, wrong):
    applies, as_said = judge(sentence, {"x_i": np.array([-0.0, np.nan])}, np.array([right, wrong]))
    assert applies.tolist() == as_said.tolist() == [True, False]


@pytest.mark.parametrize(
    "sentence", ["If x_i is prime, the result is 1.", "If x_i is 1, the result is odd.", "Else 0."]
)
def test_the_parser_passes_over_nothing(sentence):
    with pytest.raises(UnreadableError):
        judge(sentence, {"x_i": np.ones(1)}, np.ones(1))
