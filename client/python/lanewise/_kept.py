"""The handle of a tensor on the server."""

import weakref
from typing import Any, NoReturn

from ._inputs import DTYPE_NAMES
from ._link import Link


class Kept:
    """A tensor that a stream keeps on the server, until it is dropped or this handle is freed."""

    shape: tuple[int, ...]
    dtype: str
    """Such as "float32", which compares equal to NumPy's dtype."""

    def __init__(self, link: Link, name: str, spec: Any) -> None:
        self.shape = tuple(spec.shape)
        self.dtype = DTYPE_NAMES.get(spec.dtype, "unknown")
        self._link = link
        self._name = name
        self._finalizer = weakref.finalize(self, link.drop_later, name)

    def __repr__(self) -> str:
        return f"<lanewise.Kept {self.dtype} {self.shape}>"

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("a kept tensor is on the server; stream.fetch() gives its values")

    # A copy would outlive the tensor.
    def __copy__(self) -> "Kept":
        return self

    def __deepcopy__(self, _: object) -> "Kept":
        return self
