"""The transport for asyncio."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable
from typing import Any, cast

import grpc

from ._channels import Channel, Channels
from ._endpoint import Endpoint
from ._errors import Aborted, Cancelled, Error, from_call, from_trailers
from ._transport import Duplex, Listener, Signal, finish

# When a write fails because the server has ended the call, grpc.aio makes up a status with these
# words, before or after the server's own.
_MADE_UP = "Internal error from Core"
_STATUS_SECONDS = 1.0


class AsyncTransport:
    """Connects at its first use, and from then on belongs to that event loop."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._loop: asyncio.AbstractEventLoop | None = None
        self._streams: dict[asyncio.Task[None], Duplex] = {}
        self._channels = Channels(endpoint, grpc.aio, self._close_soon)
        self._closing: set[asyncio.Task[None]] = set()

    def _acquire(self) -> Channel:
        loop = asyncio.get_running_loop()
        if self._loop is None:
            self._loop = loop
        elif self._loop is not loop:
            raise RuntimeError("an AsyncClient works only in the event loop that first used it")
        return self._channels.acquire()

    def _close_soon(self, channel: Any) -> None:
        task = asyncio.create_task(channel.close())
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)

    async def call(self, method: str, request: bytes, seconds: float | None) -> bytes:
        channel = self._acquire()
        try:
            metadata = self._endpoint.credentials.metadata
            call = channel.methods[method](request, timeout=seconds, metadata=metadata)
            return cast(bytes, await call)
        except grpc.RpcError as failure:
            raise self._endpoint.explained(from_call(failure)) from None
        finally:
            self._channels.release(channel)

    def open(self, listener: Listener) -> Duplex:
        channel = self._acquire()
        call = channel.methods["EvaluateStream"](metadata=self._endpoint.credentials.metadata)
        duplex = _Duplex(call, self._endpoint.explained)
        task = asyncio.create_task(duplex.run(listener))
        task.add_done_callback(lambda _: self._channels.release(channel))
        self._streams[task] = duplex
        task.add_done_callback(self._streams.pop)
        return duplex

    def signal(self) -> Signal:
        return _Signal()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def close(self) -> None:
        for duplex in self._streams.values():
            duplex.cancel()
        self._channels.close()
        await asyncio.gather(*self._closing, *self._streams, return_exceptions=True)


class _Signal:
    def __init__(self) -> None:
        self._happened: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

    def set(self, happened: bool = True) -> None:
        if not self._happened.done():
            self._happened.set_result(happened)

    async def wait(self, seconds: float | None) -> bool:
        if seconds is None:
            return await self._happened
        timer = asyncio.get_running_loop().call_later(seconds, self.set, False)
        try:
            return await self._happened
        finally:
            timer.cancel()


class _Duplex:
    def __init__(self, call: Any, explained: Callable[[Error], Error]) -> None:
        self._call, self._explained = call, explained
        self._loop = asyncio.get_running_loop()
        self._outbox: asyncio.Queue[Iterable[bytes] | None] = asyncio.Queue()
        self._failure: Error | None = None
        self._has_failed = _Signal()
        call.add_done_callback(self._note_status)

    def _note_status(self, call: Any) -> None:
        """Reads it without yielding to the loop, so before it can be replaced."""
        code, details = finish(call.code()), finish(call.details())
        if code is not grpc.StatusCode.OK and details != _MADE_UP:
            trailers = finish(call.trailing_metadata())
            self._failure = self._explained(from_trailers(code, details, trailers))
            self._has_failed.set()

    def send(self, messages: Iterable[bytes] | None) -> None:
        with contextlib.suppress(RuntimeError):  # The loop is closed, and the call with it.
            self._loop.call_soon_threadsafe(self._outbox.put_nowait, messages)

    def cancel(self) -> None:
        self._call.cancel()

    async def run(self, listener: Listener) -> None:
        writer = asyncio.create_task(self._write())
        error: Error = Cancelled("the client was closed")
        try:
            error = await self._read(listener)
        finally:
            self.cancel()
            writer.cancel()
            listener.ended(error)
            await asyncio.wait([writer])

    async def _read(self, listener: Listener) -> Error:
        try:
            async for data in self._call:
                listener.receive(data)
        except grpc.RpcError:
            await self._has_failed.wait(_STATUS_SECONDS)
        return self._failure or Aborted("the stream has ended")

    async def _write(self) -> None:
        # The reader reports why a call has ended.
        with contextlib.suppress(grpc.RpcError, asyncio.InvalidStateError):
            while (messages := await self._outbox.get()) is not None:
                for message in messages:
                    await self._call.write(message)
            await self._call.done_writing()
