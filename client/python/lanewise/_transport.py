"""What the core needs of the network.

The core is written once, as coroutines that do no I/O and await only a Transport. The asyncio
transport suspends them. The blocking one never does, so they finish in one step, with no loop.
"""

from collections.abc import Coroutine, Iterable
from typing import Any, Protocol, TypeVar, cast

from ._errors import Error

T = TypeVar("T")


def finish(work: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine that never suspends."""
    try:
        work.send(None)
    except StopIteration as done:
        return cast(T, done.value)
    raise AssertionError("a blocking call was suspended")


class Signal(Protocol):
    """An event that happens once, and has one waiter."""

    def set(self) -> None: ...

    async def wait(self, seconds: float | None) -> bool:
        """Whether it happened in time."""


class Listener(Protocol):
    """Is called by the thread or the task that reads a stream."""

    def receive(self, data: bytes) -> None: ...

    def ended(self, error: Error) -> None:
        """The last call."""


class Duplex(Protocol):
    """An EvaluateStream call, which is read while it is written."""

    def send(self, messages: Iterable[bytes] | None) -> None:
        """Queues messages, each made when it can be written, or with None the end of them.

        It takes no lock and works from any thread, so finalizers may call it.
        """

    def cancel(self) -> None: ...


class Transport(Protocol):
    async def call(self, method: str, request: bytes, seconds: float | None) -> bytes:
        """A unary call. Raises Error."""

    def open(self, listener: Listener) -> Duplex: ...

    def signal(self) -> Signal: ...

    async def sleep(self, seconds: float) -> None: ...
