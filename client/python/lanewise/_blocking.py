"""The transport that blocks its caller."""

import contextlib
import itertools
import math
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, cast

import grpc

from ._channels import Channels
from ._endpoint import Endpoint
from ._errors import Aborted, Cancelled, Error, from_call
from ._transport import Duplex, Listener, Signal

# Ctrl-C does not end a wait if it comes just before it, or lands on another thread.
_POLL_SECONDS = 0.1


class BlockingTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._channels = Channels(endpoint, grpc, lambda channel: channel.close())

    async def call(self, method: str, request: bytes, seconds: float | None) -> bytes:
        channel = self._channels.acquire()
        metadata = self._endpoint.credentials.metadata
        try:
            return cast(bytes, channel.methods[method](request, seconds, metadata))
        except grpc.RpcError as failure:
            raise self._endpoint.explained(from_call(failure)) from None
        finally:
            self._channels.release(channel)

    def open(self, listener: Listener) -> Duplex:
        return _Duplex(self._stream, listener)

    @contextlib.contextmanager
    def _stream(self, messages: Iterable[bytes]) -> Iterator[Any]:
        channel = self._channels.acquire()
        try:
            metadata = self._endpoint.credentials.metadata
            yield channel.methods["EvaluateStream"](messages, metadata=metadata)
        except grpc.RpcError as failure:
            raise self._endpoint.explained(from_call(failure)) from None
        finally:
            self._channels.release(channel)

    def signal(self) -> Signal:
        return _Signal()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def close(self) -> None:
        self._channels.close()


class _Signal:
    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[bool] = queue.SimpleQueue()

    def set(self) -> None:
        self._queue.put(True)

    async def wait(self, seconds: float | None) -> bool:
        end = math.inf if seconds is None else time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            with contextlib.suppress(queue.Empty):
                return self._queue.get(timeout=min(left, _POLL_SECONDS))
        return False


class _Duplex:
    """Its own thread starts the call, because Ctrl-C in the middle of that would orphan it."""

    def __init__(self, start: Callable[[Iterable[bytes]], Any], listener: Listener) -> None:
        self._outbox: queue.SimpleQueue[Iterable[bytes] | None] = queue.SimpleQueue()
        self._call: Any = None
        self._cancelled = False
        reader = threading.Thread(None, self._read, "lanewise", (start, listener), daemon=True)
        try:
            reader.start()
        except BaseException:
            self.cancel()
            raise

    def send(self, messages: Iterable[bytes] | None) -> None:
        self._outbox.put(messages)

    def cancel(self) -> None:
        self._cancelled = True
        if self._call is not None:
            self._call.cancel()

    def _read(self, start: Callable[[Iterable[bytes]], Any], listener: Listener) -> None:
        error: Error = Aborted("the stream has ended")
        try:
            with start(itertools.chain.from_iterable(iter(self._outbox.get, None))) as self._call:
                if self._cancelled:
                    self.cancel()
                for data in self._call:
                    listener.receive(data)
        except Error as failure:
            error = failure
        except ValueError as closed:
            error = Cancelled(str(closed))
        finally:
            self.cancel()
            self.send(None)  # Frees gRPC's thread that waits for messages.
            listener.ended(error)
