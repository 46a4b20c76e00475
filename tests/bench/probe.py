"""Runs Lanewise's kernels in this process, on PyTorch's tensors. probe.cc is the other side."""

import ctypes
import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BIN_DIR = Path(os.environ.get("LANEWISE_BIN_DIR", Path(__file__).parents[2] / "build" / "bin"))
# Before PyTorch, which would bring in an older C++ runtime.
_library = ctypes.CDLL(str(BIN_DIR.resolve() / "lanewise-probe.so"))
for _name in ("rows", "open", "name", "prepare", "run", "copy"):
    getattr(_library, "lanewise_" + _name).restype = ctypes.c_char_p

# By their numbers on the wire, from 1.
DTYPES = (  # noqa: SIM905
    "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 "
    "complex32 complex64 complex128 uint16 uint32 uint64"
).split()


class RefusedError(Exception):
    """Lanewise gave an error status."""


def _check(message: bytes | None) -> None:
    if message is not None:
        raise RefusedError(message.decode())


@dataclass(frozen=True)
class Operand:
    kind: str  # "tensor", "condition" or "literal".
    low: float
    high: float


@dataclass(frozen=True)
class Row:
    """A row of the op table."""

    formula: str
    family: str
    forms: list[str]
    aliases: list[str]
    summary: str
    accuracy: str
    call: str  # With {0}, {1} for the operands; empty for a builtin or a second result.
    operands: list[Operand]
    dtypes: list[str]
    to_float: bool

    @property
    def name(self) -> str:
        """Empty for a second result, which has no forms."""
        return self.forms[0].partition("(")[0] if self.forms else ""


def rows() -> list[Row]:
    table = []
    for line in _library.lanewise_rows().decode().split("\n"):
        formula, family, forms, aliases, summary, accuracy, call, operands, dtypes, to_float = (
            line.split("\t")
        )
        parts = [operand.split(",") for operand in operands.split()]
        ranges = [Operand(kind, float(low), float(high)) for kind, low, high in parts]
        names = [form for form in forms.split(";") if form]
        table.append(
            Row(
                formula,
                family,
                names,
                aliases.split(),
                summary,
                accuracy,
                call,
                ranges,
                dtypes.split(),
                bool(to_float),
            )
        )
    return table


class _View(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("data", ctypes.c_void_p),
        ("dtype", ctypes.c_int64),
        ("on_gpu", ctypes.c_int64),
        ("rank", ctypes.c_int64),
        ("shape", ctypes.c_int64 * 16),
    )


def dtype_name(tensor: Any) -> str:
    return str(tensor.dtype).removeprefix("torch.")


class Backend:
    """`device` is "cuda" or a CPU target; 0 threads stands for all."""

    def __init__(self, device: str = "auto", threads: int = 0) -> None:
        self.handle = ctypes.c_void_p()
        _check(_library.lanewise_open(device.encode(), threads, ctypes.byref(self.handle)))
        self.name: str = _library.lanewise_name(self.handle).decode()


@functools.cache
def shared_backend(device: str, threads: int) -> Backend:
    """A back end is never freed, and keeps the kernels that it has compiled."""
    return Backend(device, threads)


class Job:
    """An expression that is ready to run on contiguous tensors, which it borrows or copies."""

    def __init__(
        self, backend: Backend, expression: str, inputs: Mapping[str, Any], copy: bool = False
    ) -> None:
        self._backend, self._inputs, self._handle = backend.handle, inputs, ctypes.c_void_p()
        views = (_View * len(inputs))()
        for i, (name, tensor) in enumerate(inputs.items()):
            number = DTYPES.index(dtype_name(tensor)) + 1
            views[i] = _View(
                name.encode(),
                tensor.data_ptr(),
                number,
                tensor.is_cuda,
                tensor.dim(),
                tuple(tensor.shape),
            )
        seconds = ctypes.c_double()
        _check(
            _library.lanewise_prepare(
                self._backend,
                expression.encode(),
                views,
                len(views),
                copy,
                ctypes.byref(self._handle),
                ctypes.byref(seconds),
            )
        )
        self.seconds_to_make = seconds.value

    def __del__(self) -> None:
        _library.lanewise_free(self._handle)

    def run(self) -> float:
        """The seconds that it takes."""
        seconds = ctypes.c_double()
        _check(_library.lanewise_run(self._backend, self._handle, ctypes.byref(seconds)))
        return seconds.value

    def outputs(self, device: str = "cpu") -> list[Any]:
        """Copies of the last run's results."""
        import torch

        tensors: list[Any] = []
        view = _View()
        while _library.lanewise_output(self._handle, len(tensors), ctypes.byref(view)):
            dtype = getattr(torch, DTYPES[view.dtype - 1])
            tensor = torch.empty(view.shape[: view.rank], dtype=dtype, device=device)
            addresses = ctypes.c_void_p(view.data), ctypes.c_void_p(tensor.data_ptr())
            _check(
                _library.lanewise_copy(self._backend, *addresses, ctypes.c_size_t(tensor.nbytes))
            )
            tensors.append(tensor)
        return tensors
