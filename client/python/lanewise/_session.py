"""The logic of both streams: kept tensors, and a new call when the last one has ended."""

import contextlib
import threading
from collections.abc import Collection, Iterator
from typing import Any

from numpy.typing import NDArray

from . import _operations
from ._core import Core
from ._errors import Aborted, Error, NotFound, ResourceExhausted, option_error
from ._inputs import to_tensor
from ._kept import Kept
from ._link import Link, drop_messages
from ._outputs import Outputs, one_or_tuple
from ._request import Request, device_number
from ._retry import Budget


class Session:
    _link: Link | None = None

    def __init__(self, core: Core) -> None:
        core.check_open()
        self._core = core
        self._identity = object()
        self._closed = False
        self._lock = threading.Lock()

    def __del__(self) -> None:
        if self._link is not None:
            self._link.close_later()

    async def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._link is not None:
            await self._link.close()

    def _check_own(self, kept: object) -> None:
        if not isinstance(kept, Kept):
            raise TypeError(f"expected a kept tensor, not {type(kept).__name__}")
        if kept._link.owner is not self._identity:
            raise ValueError(f"{kept} belongs to another stream")

    def _link_with(self, needed: Collection[Kept]) -> Link:
        self._core.check_open()
        with self._lock:
            if self._closed:
                raise ValueError("the stream is closed")
            for kept in needed:
                self._check_own(kept)
                if not kept._finalizer.alive:
                    raise NotFound(f"{kept} has been dropped")
                if kept._link.error is not None:
                    raise _lost(kept._link.error)
            if self._link is None or (self._link.error is not None and not needed):
                self._link = Link(self._core.transport, self._identity)
            return self._link

    @contextlib.contextmanager
    def _using(self, needed: Collection[Kept], made: int = 0) -> Iterator[tuple[Link, list[str]]]:
        """The link that has the needed tensors, and names for those that an operation makes."""
        link = self._link_with(needed)
        names = [link.new_name() for _ in range(made)]
        try:
            yield link, names
        except BaseException as error:
            # An operation that was given up may still take effect.
            for name in names:
                link.drop_later(name)
            if isinstance(error, ResourceExhausted):
                self._core.forget_limits()
            if needed and error is link.error and not self._closed:
                raise _lost(link.error) from None
            raise

    async def put(self, value: object, device: object, timeout: float | None) -> Kept:
        tensor, number = to_tensor(value), device_number(device)

        async def attempt(budget: Budget) -> Kept:
            limit = await self._core.chunk_bytes(tensor.array.nbytes, budget)
            with self._using((), 1) as (link, [name]):
                await link.run(_operations.put(name, tensor, number, limit), budget)
                return Kept(link, name, tensor.spec())

        return await self._core.retrying(attempt, timeout)

    async def evaluate(self, request: Request, timeout: float | None) -> Outputs:
        return await self._evaluate(request, 0, timeout)

    async def keep(self, request: Request, outputs: int, timeout: float | None) -> Any:
        if not isinstance(outputs, int):
            raise option_error("outputs", "an int")
        if outputs < 1:
            raise ValueError(f"outputs must be one or more, not {outputs}")
        return await self._evaluate(request, outputs, timeout)

    async def _evaluate(self, request: Request, keep: int, timeout: float | None) -> Any:
        async def attempt(budget: Budget) -> Any:
            limit = await self._core.chunk_bytes(request._size, budget)
            with self._using(request._kept.values(), keep) as (link, names):
                done = await link.run(_operations.evaluate(request, names, limit), budget)
                if not keep:
                    return done.outputs()
                pairs = zip(names, done.response.outputs, strict=True)
                return one_or_tuple([Kept(link, name, spec) for name, spec in pairs])

        try:
            return await self._core.retrying(attempt, timeout)
        except Error as error:
            raise request._located(error) from None

    async def fetch(self, kept: Kept, timeout: float | None) -> NDArray[Any]:
        async def attempt(budget: Budget) -> NDArray[Any]:
            with self._using([kept]) as (link, _):
                fetched = await link.run(_operations.fetch(kept._name), budget)
                array: NDArray[Any] = fetched.outputs()
                return array

        return await self._core.retrying(attempt, timeout)

    async def drop(self, kept: Kept, timeout: float | None) -> None:
        self._check_own(kept)
        budget = self._core.budget(timeout)
        link = kept._link
        if kept._finalizer.detach() is None:
            return
        try:
            await link.run(drop_messages(kept._name), budget)
        except BaseException as error:
            link.drop_later(kept._name)
            if error is not link.error:  # With the link, the tensor has gone too.
                raise


def _lost(cause: Error) -> Aborted:
    return Aborted(f"the stream's kept tensors are gone, so put them again: {cause}")
