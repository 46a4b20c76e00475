"""An expression with its inputs, checked and ready to be sent."""

import functools
import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np

from . import _wire
from ._errors import Error, option_error
from ._inputs import Tensor, packed, tensor_head, to_tensor
from ._kept import Kept

Device: TypeAlias = Literal["auto", "cpu", "cuda"]
Inputs: TypeAlias = Mapping[str, object]

_DEVICES = {"auto": 0} | {name: number for number, name in _wire.enum_names("Device").items()}

_Request = _wire.message("EvaluateRequest")
_Entry = _wire.message("EvaluateRequest.InputsEntry")
_INPUTS = _wire.Field("EvaluateRequest.inputs")
_VALUE = _wire.Field("EvaluateRequest.InputsEntry.value")


def device_number(device: object) -> int:
    if not isinstance(device, str):
        raise option_error("device", "a str")
    if device not in _DEVICES:
        raise ValueError(f"device must be one of {list(_DEVICES)}, not {device!r}")
    return _DEVICES[device]


@functools.lru_cache(maxsize=1024)
def _input_head(name: str, dtype: int, shape: tuple[int, ...], size: int) -> bytes:
    value = _VALUE.start(size, tensor_head(dtype, shape, size))
    return _INPUTS.start(size, _Entry(key=name).SerializeToString() + value)


class Request:
    """One item for `evaluate_many`, with the arguments of `evaluate`.

    Arrays are not copied, so they must not change until the call returns.
    """

    __slots__ = ("_head", "_kept", "_prelude", "_size", "_tensors")

    def __init__(
        self,
        expression: str,
        inputs: Inputs | None = None,
        /,
        *,
        device: Device = "auto",
        **named: object,
    ) -> None:
        if not isinstance(expression, str):
            raise TypeError(f"the expression must be a str, not {type(expression).__name__}")
        self._tensors: dict[str, Tensor] = {}
        self._kept: dict[str, Kept] = {}
        self._prelude = ""
        message = _Request(device=device_number(device))
        for name, value in (named if inputs is None else _merged(inputs, named)).items():
            try:
                self._add(message, name, value)
            except (TypeError, ValueError, OverflowError) as failure:
                kind = next(
                    k for k in (TypeError, OverflowError, ValueError) if isinstance(failure, k)
                )
                raise kind(f"input {name!r}: {failure}") from None
        message.expression = f"{self._prelude}\n{expression}" if self._prelude else expression
        self._head: bytes = message.SerializeToString()
        self._size = len(self._head)
        for name, (dtype, array) in self._tensors.items():
            self._size += len(_input_head(name, dtype, array.shape, array.nbytes)) + array.nbytes

    def _add(self, message: Any, name: str, value: object) -> None:
        if not (isinstance(name, str) and name.isascii() and name.isidentifier()):
            raise ValueError("a name has ASCII letters, digits and _, and no digit first")
        if isinstance(value, Kept):
            self._kept[name] = value
        elif isinstance(value, (int, float, complex)) and not isinstance(value, np.generic):
            self._add_literal(message, name, value)
        elif isinstance(value, dict):
            raise TypeError("it is a dict; a dict of inputs goes second, without a keyword")
        else:
            self._tensors[name] = to_tensor(value)

    def _add_literal(self, message: Any, name: str, value: int | float | complex) -> None:
        """What the message has no field for is assigned in a line before the expression."""
        if isinstance(value, float):
            message.scalars[name] = value
        elif isinstance(value, complex):
            message.scalars.update({f"{name}__real": value.real, f"{name}__imag": value.imag})
            self._prelude += f"{name} = complex({name}__real, {name}__imag);"
        elif isinstance(value, bool):
            self._prelude += f"{name} = {value};"
        elif -(2**63) <= value < 2**63:
            message.int_scalars[name] = int(value)
        elif 0 <= value < 2**64:
            self._prelude += f"{name} = {int(value)};"
        else:
            raise OverflowError("the integer fits neither int64 nor uint64; pass a float")

    def _parts(self, names: Iterable[str]) -> list[Any]:
        """The pieces of an EvaluateRequest that has only the named tensors."""
        parts = [self._head]
        for name in names:
            dtype, array = self._tensors[name]
            parts += (_input_head(name, dtype, array.shape, array.nbytes), packed(array))
        return parts

    def _located(self, error: Error) -> Error:
        """Makes the positions in the server's message those of the user's own text."""
        if self._prelude:
            text = re.sub(r"\bline (\d+), ", lambda at: f"line {int(at[1]) - 1}, ", str(error))
            error.args = (text,)
        return error


def _merged(inputs: Inputs, named: Inputs) -> Inputs:
    if not isinstance(inputs, Mapping):
        raise TypeError('inputs need names: evaluate("exp(x)", x=array), or {"x": array}')
    if twice := inputs.keys() & named.keys():
        raise TypeError(f"input {min(twice)!r} is given twice")
    return {**inputs, **named}
