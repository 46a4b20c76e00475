"""The suites that come from the op table."""

import re
from collections.abc import Iterator
from dataclasses import replace

import peers
import probe

from kernel_bench.inputs import UNUSUAL, Case, Input, matrix

# By op family. The others are "other ops".
KINDS = {
    "elementary": "exponential|hyperbolic|power|trigonometric",
    "special": "airy|bessel.*|entropy|error_function|gamma.*|incomplete_.*|normal|zeta",
    "polynomials": "polynomial",
    "activations": "activation|rectifier",
    "complex functions": "complex_(algebra|exponential|trigonometric)",
}
# What the later operands are in the variant "dtypes".
NARROWER = {
    "int16": "int8",
    "int32": "int16",
    "int64": "int32",
    "float16": "int8",
    "float32": "int16",
    "float64": "float32",
    "complex64": "float32",
    "complex128": "complex64",
}


def kind_of(row: probe.Row) -> str:
    return next(
        (kind for kind, families in KINDS.items() if re.fullmatch(families, row.family)),
        "other ops",
    )


def calls(suite: str, elements: int) -> Iterator[tuple[probe.Row, Case, list[str]]]:
    """Each row in each dtype, on dense and ordinary operands, and the names of its tensors."""
    for row in filter(lambda row: row.call, probe.rows()):
        operands = dict(zip("abcde", row.operands, strict=False))
        tensors = [name for name, operand in operands.items() if operand.kind == "tensor"]
        for dtype in row.dtypes:
            inputs = {
                name: Input(dtype if name in tensors else "bool", (elements,), x.low, x.high)
                for name, x in operands.items()
                if x.kind != "literal"
            }
            call = peers.call_of(row)
            case = Case(suite, kind_of(row), row.name, "dense", dtype, elements, call, inputs)
            yield row, case, tensors


def ops(elements: int) -> Iterator[Case]:
    return (case for _, case, _ in calls("ops", elements))


def arguments(elements: int) -> Iterator[Case]:
    for row, case, (first, *_) in calls("arguments", elements):
        # Division is the one op on integers whose time depends on their size.
        if "float" in case.dtype or "complex" in case.dtype or row.family == "division":
            for values in ["huge"] if "int" in case.dtype else UNUSUAL:
                changed = {first: replace(case.inputs[first], values=values)}
                yield replace(case, variant=values, inputs={**case.inputs, **changed})


def scalar_in(spec: Input) -> float:
    """A number in the range, and none for which there are shortcuts."""
    if spec.dtype == "bool":
        return True
    middle = 3.25 if spec.low < 3.25 < spec.high else 0.3 * spec.low + 0.7 * spec.high
    return int(middle) if "int" in spec.dtype else middle


def as_scalar(spec: Input) -> Input:
    return replace(spec, shape=(), low=scalar_in(spec), high=scalar_in(spec))


def broadcasts(row: probe.Row, case: Case, first: str, later: list[str]) -> Iterator[Case]:
    def changed(variant: str, shape: tuple[int, ...], changes: dict[str, Input]) -> Case:
        inputs = {name: replace(spec, shape=shape) for name, spec in case.inputs.items()}
        return replace(case, variant=variant, inputs=inputs | changes)

    flat, square = (case.elements,), matrix(case.elements)
    specs = {name: case.inputs[name] for name in later}
    yield changed("scalar", flat, {name: as_scalar(spec) for name, spec in specs.items()})
    yield changed("first scalar", flat, {first: as_scalar(case.inputs[first])})
    yield replace(
        case,
        variant="literal",
        expression=peers.call_of(row, {name: str(scalar_in(x)) for name, x in specs.items()}),
        inputs={name: spec for name, spec in case.inputs.items() if name not in later},
    )
    short = matrix(case.elements, 3)
    for variant, whole, part in [
        ("row", square, square[1:]),
        ("column", square, (square[0], 1)),
        ("short row", short, short[1:]),
        ("short column", short, (short[0], 1)),
    ]:
        yield changed(variant, whole, {name: replace(x, shape=part) for name, x in specs.items()})
    if dtype := NARROWER.get(case.dtype):
        yield changed("dtypes", flat, {name: replace(x, dtype=dtype) for name, x in specs.items()})


def operands(elements: int) -> Iterator[Case]:
    shape = matrix(elements)
    for row, case, (first, *later) in calls("operands", elements):
        if later:
            yield from broadcasts(row, case, first, later)
        yield replace(
            case,
            variant="transposed",
            expression=peers.call_of(row, {first: f"transpose({first}, 0, 1)"}),
            inputs={
                name: replace(spec, shape=shape[::-1] if name == first else shape)
                for name, spec in case.inputs.items()
            },
        )
