"""Turns replies into arrays that are writable and own their memory."""

import functools
import importlib
import math
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import Internal, UnsupportedResult
from ._inputs import CARRIERS, DTYPE_NAMES

# An array, or a tuple of them. Only the expression tells which, so a type checker must allow both.
Outputs: TypeAlias = NDArray[Any] | Any


@functools.cache
def _dtype(number: int) -> np.dtype[Any]:
    name = DTYPE_NAMES.get(number)
    if name is None:
        raise UnsupportedResult(f"a result has dtype number {number}; upgrade this package")
    if name not in CARRIERS:
        return np.dtype(np.dtype(name).newbyteorder("<").str)
    try:
        dtype: np.dtype[Any] = np.dtype(getattr(importlib.import_module("ml_dtypes"), name))
    except (ImportError, AttributeError):
        advice = "float32), or install ml_dtypes" if name == "bfloat16" else "complex64)"
        raise UnsupportedResult(f"NumPy has no {name}; widen it with to(..., {advice}") from None
    return dtype


def one_or_tuple(items: Sequence[Any]) -> Any:
    return items[0] if len(items) == 1 else tuple(items)


def read_outputs(response: Any, large: Iterator[memoryview]) -> Outputs:
    """The outputs of an EvaluateResponse, given with the views that `_wire.parse` took from it."""
    found = []
    for tensor in response.outputs:
        shape = tensor.shape[:]
        found.append((tensor.dtype, shape, tensor.data or (0 not in shape and next(large, b""))))
    # Only now may this fail, since later responses of a batch share `large`.
    return one_or_tuple([_array(_dtype(dtype), shape, data or b"") for dtype, shape, data in found])


def _array(dtype: np.dtype[Any], shape: list[int], data: bytes | memoryview) -> NDArray[Any]:
    if len(data) != math.prod(shape) * dtype.itemsize:
        raise Internal(f"the server sent {len(data)} bytes for {dtype} of shape {shape}")
    return np.ndarray(shape, dtype, data).copy()


class Download:
    """Outputs that arrive in chunks, each copied straight to its place."""

    def __init__(self, specs: Sequence[Any]) -> None:
        self._arrays = [np.empty(spec.shape[:], _dtype(spec.dtype)) for spec in specs]
        self._unfilled = [array.reshape(-1).view(np.uint8) for array in self._arrays]

    def add(self, output: int, data: bytes | memoryview) -> None:
        if output >= len(self._unfilled) or len(data) > len(self._unfilled[output]):
            raise Internal("the server sent more bytes than the outputs hold")
        unfilled = self._unfilled[output]
        unfilled[: len(data)] = np.frombuffer(data, np.uint8)
        self._unfilled[output] = unfilled[len(data) :]

    def outputs(self) -> Outputs:
        if any(map(len, self._unfilled)):
            raise Internal("the server sent fewer bytes than the outputs hold")
        return one_or_tuple(self._arrays)
