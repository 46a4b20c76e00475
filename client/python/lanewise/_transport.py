"""What the core needs of the network, and the settings that both transports share.

The core is written once, as coroutines that do no I/O and await only a Transport. The asyncio
transport suspends them. The blocking one never does, so they finish in one step, with no loop.
"""

import os
import re
from collections.abc import Coroutine, Iterable
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeVar, cast

import grpc

from . import _wire
from ._errors import Error

File: TypeAlias = str | os.PathLike[str]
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


class Endpoint:
    """How to reach a server."""

    def __init__(self, target: str, tls_ca: File | None, token_file: File | None) -> None:
        if ":" not in target or target.startswith(("http://", "https://")):
            raise ValueError(f"the target must be HOST:PORT or unix:PATH, not {target!r}")
        self._target = target
        self._credentials = None if tls_ca is None else _credentials(Path(tls_ca))
        self.metadata = None if token_file is None else _authorization(Path(token_file))

    def connect(self, api: Any) -> tuple[Any, dict[str, Any]]:
        """A channel of `grpc` or `grpc.aio`, and its methods, which take and give bytes."""
        is_loopback = self._target.startswith(("127.", "localhost:", "[::1]:"))
        options = [
            # The server sets the limits, and names them when it refuses.
            ("grpc.max_receive_message_length", -1),
            # gRPC's own retries cover only small calls.
            ("grpc.enable_retries", 0),
            ("grpc.initial_reconnect_backoff_ms", 100),
            ("grpc.max_reconnect_backoff_ms", 1000),
            ("grpc.use_local_subchannel_pool", 1),
            ("grpc.enable_http_proxy", int(not is_loopback)),
        ]
        if self._credentials is None:
            channel = api.insecure_channel(self._target, options)
        else:
            channel = api.secure_channel(self._target, self._credentials, options)
        methods = {}
        for name in _wire.SERVICE.methods_by_name:
            make = channel.stream_stream if name == "EvaluateStream" else channel.unary_unary
            methods[name] = make(f"/{_wire.SERVICE.full_name}/{name}")
        return channel, methods


def _credentials(file: Path) -> Any:
    certificates = file.read_bytes()
    if b"CERTIFICATE-----" not in certificates:
        raise ValueError(f"{file} holds no PEM certificate")
    return grpc.ssl_channel_credentials(certificates)


def _authorization(file: Path) -> tuple[tuple[str, str]]:
    token = file.read_text("utf-8-sig", errors="replace").strip()
    if not re.fullmatch("[!-~]+", token):
        raise ValueError(f"{file} must hold one token, in printable ASCII without spaces")
    return (("authorization", f"Bearer {token}"),)
