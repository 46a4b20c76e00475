"""The client for asyncio."""

import functools
from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from ._batch import evaluate_many
from ._core import Core, without_kept
from ._credentials import File
from ._describe import Op, ServerInfo
from ._endpoint import Access, Endpoint
from ._errors import Error
from ._kept import Kept
from ._outputs import Outputs
from ._request import Device, Inputs, Request
from ._session import Session
from ._suspending import AsyncTransport


class AsyncClient:
    """`Client` for asyncio. The tasks of one event loop may share it."""

    def __init__(
        self,
        target: str = "127.0.0.1:50051",
        *,
        timeout: float = 60,
        retries: int = 8,
        tls_ca: File | None = None,
        tls_cert: File | None = None,
        tls_key: File | None = None,
        tls_server_name: str | None = None,
        token_file: File | None = None,
        insecure: bool = False,
    ) -> None:
        access = Access(tls_ca, tls_cert, tls_key, tls_server_name, token_file, insecure)
        self._transport = AsyncTransport(Endpoint(target, access))
        self._core = Core(self._transport, timeout, retries)

    async def evaluate(
        self,
        expression: str,
        inputs: Inputs | None = None,
        /,
        *,
        device: Device = "auto",
        timeout: float | None = None,
        **named: object,
    ) -> Outputs:
        request = without_kept(Request(expression, inputs, device=device, **named))
        return await self._core.retrying(functools.partial(self._core.evaluate, request), timeout)

    async def evaluate_many(
        self, requests: Iterable[Request], *, timeout: float | None = None
    ) -> list[Outputs | Error]:
        return await evaluate_many(self._core, requests, timeout)

    async def ops(self, *, timeout: float | None = None) -> dict[str, Op]:
        return await self._core.retrying(self._core.ops, timeout)

    async def info(self, *, timeout: float | None = None) -> ServerInfo:
        return await self._core.retrying(self._core.info, timeout)

    def stream(self) -> "AsyncStream":
        return AsyncStream(Session(self._core))

    async def close(self) -> None:
        self._core.closed = True
        await self._transport.close()

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class AsyncStream:
    """`Stream` for asyncio. The operations of several tasks are pipelined."""

    def __init__(self, session: Session) -> None:
        self._session = session

    async def put(
        self, value: object, *, device: Device = "auto", timeout: float | None = None
    ) -> Kept:
        return await self._session.put(value, device, timeout)

    async def evaluate(
        self,
        expression: str,
        inputs: Inputs | None = None,
        /,
        *,
        device: Device = "auto",
        timeout: float | None = None,
        **named: object,
    ) -> Outputs:
        request = Request(expression, inputs, device=device, **named)
        return await self._session.evaluate(request, timeout)

    async def keep(
        self,
        expression: str,
        inputs: Inputs | None = None,
        /,
        *,
        outputs: int = 1,
        device: Device = "auto",
        timeout: float | None = None,
        **named: object,
    ) -> Kept | Any:
        request = Request(expression, inputs, device=device, **named)
        return await self._session.keep(request, outputs, timeout)

    async def fetch(self, kept: Kept, *, timeout: float | None = None) -> NDArray[Any]:
        return await self._session.fetch(kept, timeout)

    async def drop(self, kept: Kept, *, timeout: float | None = None) -> None:
        await self._session.drop(kept, timeout)

    async def close(self) -> None:
        await self._session.close()

    async def __aenter__(self) -> "AsyncStream":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
