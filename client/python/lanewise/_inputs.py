"""Turns what users pass into tensors, without copying, and cuts tensors into chunks."""

import functools
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _wire

DTYPE_NAMES = _wire.enum_names("Dtype")
_DTYPE_NUMBERS = {name: number for number, name in DTYPE_NAMES.items()}
# Dtypes that NumPy lacks, and the integers that carry their bits.
CARRIERS = {"bfloat16": "int16", "complex32": "int32"}

_Tensor = _wire.message("Tensor")
_DATA = _wire.Field("Tensor.data")


class Tensor(NamedTuple):
    dtype: int  # Its number on the wire.
    array: NDArray[Any]  # With any strides and byte order.

    def spec(self) -> Any:
        """A message with only the dtype and the shape."""
        return _Tensor(dtype=self.dtype, shape=self.array.shape)

    def chunks(self, limit: int) -> Iterator[NDArray[Any]]:
        """The elements, packed, at most `limit` bytes at a time."""
        return _chunks(
            self.array.reshape(-1) if self.array.flags.c_contiguous else self.array, limit
        )


def tensor_head(dtype: int, shape: tuple[int, ...], size: int) -> bytes:
    """A Tensor message, up to the `size` bytes of its elements."""
    return bytes(_Tensor(dtype=dtype, shape=shape).SerializeToString()) + _DATA.start(size)


@functools.cache
def _little_endian(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype.newbyteorder("<")


def packed(array: NDArray[Any]) -> Any:
    """Row-major and little-endian, for `bytes.join`. It is a copy only if it has to be."""
    return np.ascontiguousarray(array, _little_endian(array.dtype))


def _chunks(array: NDArray[Any], limit: int) -> Iterator[NDArray[Any]]:
    if array.size == 0:
        return
    rows = limit // (array.nbytes // len(array))
    if rows == 0:
        for row in array:
            yield from _chunks(row, limit)
    else:
        for start in range(0, len(array), rows):
            yield packed(array[start : start + rows])


def to_tensor(value: Any) -> Tensor:
    if type(value) is not np.ndarray:
        torch = sys.modules.get("torch")
        if torch is not None and isinstance(value, torch.Tensor):
            return _from_torch(torch, value)
        value = _to_array(value)
    number, carrier = _describe(value.dtype)
    return Tensor(number, value if carrier is None else value.view(carrier))


@functools.cache
def _describe(dtype: np.dtype[Any]) -> tuple[int, np.dtype[Any] | None]:
    if dtype.kind == "O":
        raise TypeError("it holds Python objects, not numbers of one dtype such as float64")
    carrier = CARRIERS.get(dtype.name)
    return _number_of(dtype.name), np.dtype(carrier).newbyteorder(
        dtype.byteorder
    ) if carrier else None


def _number_of(name: str) -> int:
    if name not in _DTYPE_NUMBERS:
        raise TypeError(f"its dtype is {name}, not one of {', '.join(_DTYPE_NUMBERS)}")
    return _DTYPE_NUMBERS[name]


def _from_torch(torch: Any, tensor: Any) -> Tensor:
    if tensor.device.type != "cpu":
        raise TypeError(f"it is on {tensor.device}; pass tensor.cpu()")
    if tensor.layout != torch.strided or tensor.is_nested or hasattr(tensor, "get_mask"):
        raise TypeError("it is sparse, nested or masked; pass a dense tensor")
    name = str(tensor.dtype).removeprefix("torch.")
    number = _number_of(name)
    # DLPack would lose a pending conjugation or negation, and old NumPy takes no bool from it.
    tensor = tensor.detach().resolve_conj().resolve_neg()
    carrier = getattr(torch, "uint8" if name == "bool" else CARRIERS.get(name, name))
    return Tensor(number, np.from_dlpack(tensor.view(carrier)))


def _to_array(value: Any) -> NDArray[Any]:
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        return np.from_dlpack(value)
    kinds = _leaf_types(value)
    if any(issubclass(kind, np.ma.MaskedArray) for kind in kinds):
        raise TypeError("it is a masked array; pass its .filled(value) or .compressed()")
    array = np.asarray(value)
    if array.dtype.kind in "fO" and kinds and all(issubclass(kind, int) for kind in kinds):
        # NumPy turns to floats or objects when an integer is beyond int64.
        exact = np.array(value, dtype=object)
        if exact.min() < 0 or exact.max() >= 2**64:
            raise OverflowError("its integers fit neither int64 nor uint64")
        return exact.astype(np.uint64)
    return array


def _leaf_types(value: Any) -> set[type]:
    if not isinstance(value, list | tuple):
        return {type(value)}
    kinds = set(map(type, value))
    if any(issubclass(kind, list | tuple) for kind in kinds):
        return set().union(*map(_leaf_types, value))
    return kinds
