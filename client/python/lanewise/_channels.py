"""The channel that new calls take, and those that it has replaced while calls still use them."""

import threading
from collections.abc import Callable
from typing import Any

from . import _wire
from ._endpoint import Endpoint, Setup


class Channel:
    def __init__(self, inner: Any, setup: Setup) -> None:
        self.inner, self.setup = inner, setup
        self.calls = 0
        self.methods: dict[str, Any] = {}  # They take and give bytes.
        for name in _wire.SERVICE.methods_by_name:
            make = inner.stream_stream if name == "EvaluateStream" else inner.unary_unary
            self.methods[name] = make(f"/{_wire.SERVICE.full_name}/{name}")


class Channels:
    """Thread-safe. `api` is `grpc` or `grpc.aio`, and `close` closes one of its channels."""

    def __init__(self, endpoint: Endpoint, api: Any, close: Callable[[Any], None]) -> None:
        self._endpoint, self._api, self._close = endpoint, api, close
        self._lock = threading.RLock()  # A signal handler may close the client.
        self._open: list[Channel] = []  # The last is for new calls.
        self._closed = False

    def acquire(self) -> Channel:
        """The channel for a call, which must `release` it when it has ended."""
        with self._lock:
            if self._closed:
                raise ValueError("the client is closed")
            setup = self._endpoint.setup()
            if not self._open or self._open[-1].setup != setup:
                self._open.append(Channel(self._endpoint.connect(self._api, setup), setup))
            self._open[-1].calls += 1
            return self._open[-1]

    def release(self, channel: Channel) -> None:
        with self._lock:
            channel.calls -= 1
            spent = [each for each in self._open[:-1] if each.calls == 0]
            for each in spent:
                self._open.remove(each)
        for each in spent:
            self._close(each.inner)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            spent, self._open = self._open, []
        for each in spent:
            self._close(each.inner)
