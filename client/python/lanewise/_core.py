"""The logic of both clients: which method carries a request, and when it is sent again."""

import operator
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import Any, TypeVar

from . import _operations, _wire
from ._describe import Op, ServerInfo, read_info, read_ops
from ._errors import DeadlineExceeded, Error, ResourceExhausted, Unavailable
from ._link import Link
from ._outputs import Outputs, read_outputs
from ._request import Request
from ._retry import Budget, checked_timeout
from ._transport import Transport

T = TypeVar("T")

# Larger requests are quicker in chunks.
UNARY_BYTES = 2 << 20
CHUNK_BYTES = 1 << 20
# Every server takes a message with this much in it.
_SAFE_BYTES = 64 << 10

_RESPONSES = {
    method.name: _wire.message(method.output_type.name) for method in _wire.SERVICE.methods
}


def without_kept(request: Request) -> Request:
    if request._kept:
        raise TypeError(f"input {min(request._kept)!r} is kept, so only its stream can use it")
    return request


class Core:
    """Methods that take a Budget make one attempt; `retrying` makes more."""

    def __init__(self, transport: Transport, timeout: float, retries: int) -> None:
        if operator.index(retries) < 0:
            raise ValueError(f"retries must be zero or more, not {retries}")
        self.transport = transport
        self.closed = False
        self._timeout = checked_timeout(timeout)
        self._retries = retries
        self._limits: Mapping[str, int] | None = None

    def check_open(self) -> None:
        if self.closed:
            raise ValueError("the client is closed")

    def budget(self, timeout: float | None) -> Budget:
        return Budget(self._timeout if timeout is None else checked_timeout(timeout), self._retries)

    async def retrying(self, attempt: Callable[[Budget], Awaitable[T]], timeout: float | None) -> T:
        budget = self.budget(timeout)
        while True:
            try:
                return await attempt(budget)
            except Unavailable as error:
                if (wait := budget.wait_after(error)) is None:
                    raise
            await self.transport.sleep(wait)

    async def call(
        self, method: str, request: bytes, budget: Budget
    ) -> tuple[Any, Iterator[memoryview]]:
        self.check_open()
        try:
            reply = await self.transport.call(method, request, budget.seconds())
        except DeadlineExceeded:
            raise budget.expired() from None
        return _wire.parse(_RESPONSES[method], reply)

    async def ops(self, budget: Budget) -> dict[str, Op]:
        return read_ops((await self.call("ListOps", b"", budget))[0])

    async def info(self, budget: Budget) -> ServerInfo:
        return read_info((await self.call("GetServerInfo", b"", budget))[0])

    async def limits(self, budget: Budget) -> Mapping[str, int]:
        if (limits := self._limits) is None:
            limits = self._limits = (await self.info(budget)).limits
        return limits

    def forget_limits(self) -> None:
        """After a refusal, which may come from a server that has restarted with lower ones."""
        self._limits = None

    async def chunk_bytes(self, size: int, budget: Budget) -> int:
        """The size of the chunks for `size` bytes of inputs."""
        if size <= _SAFE_BYTES:
            return _SAFE_BYTES
        return min(CHUNK_BYTES, (await self.limits(budget))["message_bytes"] // 2)

    async def evaluate(self, request: Request, budget: Budget) -> Outputs:
        try:
            if request._size <= UNARY_BYTES:
                try:
                    data = b"".join(request._parts(request._tensors))
                    return read_outputs(*await self.call("Evaluate", data, budget))
                except ResourceExhausted:
                    # If the limit is that on a message, a stream has none.
                    self.forget_limits()
            return await self._evaluate_in_chunks(request, budget)
        except Error as error:
            if isinstance(error, ResourceExhausted):
                self.forget_limits()
            raise request._located(error) from None

    async def _evaluate_in_chunks(self, request: Request, budget: Budget) -> Outputs:
        messages = _operations.evaluate(request, (), await self.chunk_bytes(request._size, budget))
        self.check_open()
        link = Link(self.transport, self)
        try:
            return (await link.run(messages, budget)).outputs()
        finally:
            await link.close()
