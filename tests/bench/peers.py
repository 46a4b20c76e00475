"""Lanewise's expressions in PyTorch and in NumPy with SciPy, and random inputs for both sides."""

import ast
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from probe import DTYPES, Operand, Row, rows  # isort: skip (it comes before PyTorch)

import numpy as np
import scipy.special
import torch

warnings.simplefilter("ignore")

# Ops that the peers spell another way.
_TORCH: dict[str, Any] = {
    "to": lambda x, dtype: x.to(dtype),
    "trigamma": lambda x, **options: torch.polygamma(1, x, **options),
    "polygamma": torch.polygamma,
    "round": lambda x, decimals=None, **options: (
        torch.round(x, **options)
        if decimals is None
        else torch.round(x, decimals=decimals, **options)
    ),
    "isclose": lambda a, b, rtol=1e-5, atol=1e-8, equal_nan=False: torch.isclose(
        a, b, rtol, atol, bool(equal_nan)
    ),
    "prelu": lambda x, weight: torch.prelu(torch.atleast_2d(x), weight).view_as(x),
    "interleave": lambda a, b: torch.stack((a, b), -1).flatten(-2),
    "deinterleave": lambda x, first: x[..., first::2],
}
_ARRAYS: dict[str, Any] = {
    "to": lambda x, dtype: x.astype(dtype.__name__),
    "transpose": lambda x, first, second: x.swapaxes(first, second),
    "permute": lambda x, order: x.transpose(order),
    "deinterleave": _TORCH["deinterleave"],
}
_NUMPY: dict[str, Any] = {
    "trigamma": lambda x: scipy.special.polygamma(1, x),
    "i0": scipy.special.i0,
    "airy_ai": lambda x: scipy.special.airy(x)[0],
    "spherical_bessel_j0": lambda x: scipy.special.spherical_jn(0, x),
    "sign": np.sign,
    "nan_to_num": lambda x, *values: np.nan_to_num(x, True, *values),
    "logit": lambda x, eps: scipy.special.logit(x if eps is None else x.clip(eps, 1 - eps)),
}


def _namespace(special: Mapping[str, Any], *modules: Any) -> dict[str, Any]:
    names = {dtype: getattr(modules[0], dtype, None) for dtype in DTYPES}
    for row in rows():
        found = (
            getattr(module, name, None) for module in modules for name in (row.name, *row.aliases)
        )
        names[row.name] = next((function for function in found if callable(function)), None)
    return names | dict(special)


def array_namespace(*modules: Any) -> dict[str, Any]:
    """For NumPy, or a library with its interface."""
    return _namespace(_ARRAYS, *modules)


TORCH = _namespace(_TORCH, torch, torch.special, torch.nn.functional)
NUMPY = array_namespace(np, scipy.special) | _NUMPY


def function_of(
    expression: str, names: Mapping[str, Any], parameters: list[str]
) -> Callable[..., Any]:
    *assignments, result = expression.split("; ")
    scope = dict(names)
    body = "; ".join([*assignments, f"return {result}"])
    exec(f"def evaluate({', '.join(parameters)}): {body}", scope)
    function: Callable[..., Any] = scope["evaluate"]
    return function


def materialised(result: Any) -> Any:
    """A result in memory of its own, in row-major order, as Lanewise gives it."""
    if isinstance(result, tuple):
        return tuple(map(materialised, result))
    if isinstance(result, torch.Tensor):
        return result.resolve_conj().resolve_neg().contiguous()
    return np.ascontiguousarray(result) if isinstance(result, np.ndarray) else result


def runner(
    expression: str, names: Mapping[str, Any], inputs: Mapping[str, Any]
) -> Callable[[], Any] | None:
    """The peer's quickest way to evaluate `expression`; None if it cannot."""
    function = function_of(expression, names, list(inputs))
    arguments = list(inputs.values())
    try:
        first = materialised(function(*arguments))
    except (AttributeError, TypeError, RuntimeError, ValueError):
        return None
    if any(first is argument for argument in arguments) or _is_view(first, arguments):
        return lambda: _copied(function(*arguments))
    if isinstance(ast.parse(expression.split("; ")[-1], mode="eval").body, ast.Call):
        # Writing into an existing output saves the peer its allocation.
        into = function_of(expression[:-1] + ", out=out)", names, [*inputs, "out"])
        try:
            into(*arguments, first)
            return lambda: into(*arguments, first)
        except (TypeError, RuntimeError, ValueError):
            pass
    return lambda: materialised(function(*arguments))


def _is_view(result: Any, arguments: list[Any]) -> bool:
    if isinstance(result, torch.Tensor):
        return any(result.data_ptr() == argument.data_ptr() for argument in arguments)
    return isinstance(result, np.ndarray) and any(
        np.may_share_memory(result, argument) for argument in arguments
    )


def _copied(result: Any) -> Any:
    return result.clone() if isinstance(result, torch.Tensor) else result.copy()


def random_tensor(
    dtype: str, shape: tuple[int, ...], low: float, high: float, device: str = "cpu"
) -> Any:
    """Uniform over the range, or over as much of it as the dtype holds."""
    kind = getattr(torch, dtype)
    if dtype == "bool":
        return torch.rand(shape, device=device) < 0.5
    if kind.is_complex:
        part = str(kind.to_real()).removeprefix("torch.")
        return torch.view_as_complex(random_tensor(part, (*shape, 2), low, high, device))
    if not kind.is_floating_point:
        low = max(low, torch.iinfo(kind).min)
    wide = torch.float64 if dtype == "float64" else torch.float32
    return torch.empty(shape, dtype=wide, device=device).uniform_(low, high).to(kind)


def literal_for(operand: Operand) -> str:
    return str(int(operand.high if operand.low == operand.high else min(3, operand.high)))


def call_of(row: Row, texts: Mapping[str, str] | None = None) -> str:
    """The row's call, on operands named a, b, c and so on, unless `texts` has others for them."""
    operands = zip("abcde", row.operands, strict=False)
    plain = {name: literal_for(x) if x.kind == "literal" else name for name, x in operands}
    return row.call.format(*{**plain, **(texts or {})}.values())


def case_for(
    row: Row, dtype: str, elements: int, device: str = "cpu"
) -> tuple[str, dict[str, Any]]:
    """The row's call, and inputs across its ordinary domain."""
    inputs = {}
    for name, operand in zip("abcde", row.operands, strict=False):
        if operand.kind != "literal":
            own = "bool" if operand.kind == "condition" else dtype
            inputs[name] = random_tensor(own, (elements,), operand.low, operand.high, device)
    return call_of(row), inputs


def disagreement(ours: Any, theirs: Any) -> float:
    """The share of sampled elements that differ by more than a peer's own error explains."""
    wide = torch.complex128 if ours.is_complex() else torch.float64
    a, b = (tensor.flatten()[-(1 << 16) :].cpu().to(wide) for tensor in (ours, theirs))
    tolerance = 0.05 if ours.element_size() <= (4 if ours.is_complex() else 2) else 1e-3
    return float(1 - torch.isclose(a, b, tolerance, tolerance / 10, equal_nan=True).double().mean())
