"""The suite of real formulas, in the syntax that Lanewise shares with Python."""

from collections.abc import Iterator

from kernel_bench.inputs import Case, Input, matrix

Ranges = dict[str, tuple[float, float]]

ANGLE = (-1.5, 1.5)
UNIT = (-1, 1)

WITH_SPECIAL_FUNCTIONS: dict[str, tuple[str, Ranges]] = {
    "log_beta": ("lgamma(a) + lgamma(b) - lgamma(a + b)", {"a": (0, 20), "b": (0, 20)}),
    "poisson_likelihood": (
        "sum(k * log(mu) - mu - lgamma(k + 1))",
        {"k": (0, 30), "mu": (0.5, 30)},
    ),
    "gamma_entropy": (
        "a - log(b) + lgamma(a) + (1 - a) * digamma(a)",
        {"a": (0.5, 20), "b": (0.5, 5)},
    ),
    "black_scholes": (
        "w = v * sqrt(t); d = (log(s / k) + (0.03 + v * v / 2) * t) / w; "
        "(s * erfc(d * -0.70710678) - k * exp(-0.03 * t) * erfc((w - d) * 0.70710678)) / 2",
        {"s": (80, 120), "k": (80, 120), "t": (0.25, 2), "v": (0.1, 0.5)},
    ),
    "gelu": ("0.5 * x * (1 + erf(x * 0.70710678))", {"x": (-5, 5)}),
}
WITH_ELEMENTARY_FUNCTIONS: dict[str, tuple[str, Ranges]] = {
    "haversine": (
        "h = sin((p - q) / 2) ** 2 + cos(p) * cos(q) * sin((u - v) / 2) ** 2; "
        "12742 * asin(sqrt(h))",
        {"p": ANGLE, "q": ANGLE, "u": ANGLE, "v": ANGLE},
    ),
    "normal_likelihood": (
        "z = (x - mu) / sigma; -0.5 * z * z - log(sigma) - 0.91893853",
        {"x": (-5, 5), "mu": UNIT, "sigma": (0.5, 2)},
    ),
    "logistic_loss": (
        "where(x > 0, x, 0 * x) - x * y + log1p(exp(-abs(x)))",
        {"x": (-10, 10), "y": (0, 1)},
    ),
    "gelu_tanh": (
        "0.5 * x * (1 + tanh(0.79788456 * (x + 0.044715 * x * x * x)))",
        {"x": (-5, 5)},
    ),
    "swiglu": ("x / (1 + exp(-x)) * gate", {"x": (-10, 10), "gate": UNIT}),
}
ARITHMETIC: dict[str, tuple[str, Ranges]] = {
    "arithmetic": ("a * b + a / 3 - b", {"a": (0, 20), "b": (0, 20)}),
    "adam_step": (
        "m1 = 0.9 * m + 0.1 * g; v1 = 0.999 * v + 0.001 * g * g; "
        "p - 0.001 * m1 / (sqrt(v1) + 1e-8), m1, v1",
        {"p": UNIT, "g": UNIT, "m": UNIT, "v": (0, 1)},
    ),
    "huber_loss": (
        "d = abs(x - y); where(d < 1, 0.5 * d * d, d - 0.5)",
        {"x": (-2, 2), "y": (-2, 2)},
    ),
}
KINDS = {
    "special": WITH_SPECIAL_FUNCTIONS,
    "elementary": WITH_ELEMENTARY_FUNCTIONS,
    "arithmetic": ARITHMETIC,
}


def image_normalisation(dtype: str, elements: int) -> Case:
    expression = f"(to(permute(x, [0, 3, 1, 2]), {dtype}) / 255 - centre) / spread"
    inputs = {
        "x": Input("uint8", (matrix(elements, 224 * 224 * 3)[0], 224, 224, 3), 0, 255),
        "centre": Input(dtype, (3, 1, 1), 0.4, 0.5),
        "spread": Input(dtype, (3, 1, 1), 0.2, 0.3),
    }
    return Case("expressions", "arithmetic", "image", "NHWC", dtype, elements, expression, inputs)


def gamma_density(dtype: str, elements: int) -> Iterator[Case]:
    """With parameters that are broadcast."""
    expression = "a * log(b) + (a - 1) * log(x) - b * x - lgamma(a)"
    rows, columns = matrix(elements, 256)
    for variant, shape in [("row", (columns,)), ("column", (rows, 1))]:
        parameter = Input(dtype, shape, 0.5, 20)
        inputs = {"x": Input(dtype, (rows, columns), 0.1, 20), "a": parameter, "b": parameter}
        yield Case(
            "expressions", "special", "gamma_density", variant, dtype, elements, expression, inputs
        )


def expressions(elements: int) -> Iterator[Case]:
    for dtype in ("float32", "float64"):
        for kind, formulas in KINDS.items():
            for name, (expression, ranges) in formulas.items():
                inputs = {key: Input(dtype, (elements,), *ends) for key, ends in ranges.items()}
                yield Case("expressions", kind, name, "dense", dtype, elements, expression, inputs)
        yield from gamma_density(dtype, elements)
        yield image_normalisation(dtype, elements)
