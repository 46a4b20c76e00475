"""The suite of the ops that are no formula of elements: views, conversions and reductions."""

from collections.abc import Iterator

from kernel_bench.inputs import Case, Input, Shape, matrix

OF_EACH_SIZE = ("uint8", "float16", "float32", "float64", "complex128")
CONVERTED = ("bool", "uint8", "int32", "int64", "float16", "bfloat16", "float32", "float64")
REDUCED = ("uint8", "int32", "int64", "float16", "float32", "float64")


def case(kind: str, expression: str, dtype: str, elements: int, *shapes: Shape) -> Case:
    inputs = {name: Input(dtype, shape, 0, 100) for name, shape in zip("ab", shapes, strict=False)}
    variant = " ".join("x".join(map(str, shape)) for shape in shapes)
    name = expression.partition("(")[0]
    return Case("layout", kind, name, variant, dtype, elements, expression, inputs)


def views(elements: int) -> Iterator[Case]:
    square, half = matrix(elements), matrix(elements // 2 + 1)
    image = (4, *matrix(elements // 16 + 1), 3)
    for dtype in OF_EACH_SIZE:
        for expression in ("transpose(a, 0, 1)", "flip(a, [0])", "flip(a, [1])"):
            yield case("views", expression, dtype, elements, square)
        yield case("views", "deinterleave(a, 1)", dtype, elements, matrix(elements + 1))
        yield case("views", "interleave(a, b)", dtype, elements, half, half)
        yield case("views", "permute(a, [0, 3, 1, 2])", dtype, elements, image)
        yield case("views", "permute(a, [0, 2, 3, 1])", dtype, elements, (4, 3, *image[1:3]))


def reductions(elements: int) -> Iterator[Case]:
    for name, dtypes in [("sum", REDUCED), ("amax", REDUCED), ("any", ("bool",))]:
        for dtype in dtypes:
            yield case("reductions", f"{name}(a)", dtype, elements, (elements,))
            for columns in (3, 20, 100, 1000):
                yield case(
                    "reductions", f"{name}(a, -1)", dtype, elements, matrix(elements, columns)
                )


def layouts(elements: int) -> Iterator[Case]:
    yield from views(elements)
    for source in CONVERTED:
        for target in filter(lambda target: target != source, CONVERTED):
            yield case("conversions", f"to(a, {target})", source, elements, (elements,))
    for power in (2, 3, 0.5):
        yield case("literal powers", f"pow(a, {power})", "float32", elements, (elements,))
    yield from reductions(elements)
