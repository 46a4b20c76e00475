"""The blocking client."""

import functools
from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from ._batch import evaluate_many
from ._blocking import BlockingTransport
from ._core import Core, without_kept
from ._credentials import File
from ._describe import Op, ServerInfo
from ._endpoint import Access, Endpoint
from ._errors import Error
from ._kept import Kept
from ._outputs import Outputs
from ._request import Device, Inputs, Request
from ._session import Session
from ._transport import finish


class Client:
    """A connection to a server. Threads may share it. It connects, and reconnects, by itself.

    Args:
        target: HOST:PORT or unix:PATH. Where it has several addresses, calls go to each healthy
            one in turn.
        timeout: The seconds that a call may take, retries included, unless it names its own.
            `math.inf` sets no deadline.
        retries: How often a call is sent again while the server is unavailable.
        tls_ca: A PEM file of the certificates to trust. Without it nothing is encrypted.
        tls_cert, tls_key: For mutual TLS, PEM files of the client's certificate chain and its key.
        tls_server_name: The name in the server's certificate, if it is not the target's host.
        token_file: A file that holds the bearer token to send with each call.
        insecure: Whether the token may travel without TLS beyond loopback.

    The files are read again while the client runs, so that they can be rotated.
    """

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
        self._transport = BlockingTransport(Endpoint(target, access))
        self._core = Core(self._transport, timeout, retries)

    def evaluate(
        self,
        expression: str,
        inputs: Inputs | None = None,
        /,
        *,
        device: Device = "auto",
        timeout: float | None = None,
        **named: object,
    ) -> Outputs:
        """The expression's output as an array, or its several outputs as a tuple.

        Inputs are keywords or, with any name at all, the items of `inputs`. Python's numbers act
        as literals. Arrays, NumPy scalars, lists and PyTorch tensors are tensors, of any size.
        """
        request = without_kept(Request(expression, inputs, device=device, **named))
        return finish(self._core.retrying(functools.partial(self._core.evaluate, request), timeout))

    def evaluate_many(
        self, requests: Iterable[Request], *, timeout: float | None = None
    ) -> list[Outputs | Error]:
        """For each request, what `evaluate` would return, or the Error that it would raise."""
        return finish(evaluate_many(self._core, requests, timeout))

    def ops(self, *, timeout: float | None = None) -> dict[str, Op]:
        """The ops that expressions may call, by name."""
        return finish(self._core.retrying(self._core.ops, timeout))

    def info(self, *, timeout: float | None = None) -> ServerInfo:
        """The server's version, devices and limits."""
        return finish(self._core.retrying(self._core.info, timeout))

    def stream(self) -> "Stream":
        """A stream, which keeps tensors on the server until it is closed."""
        return Stream(Session(self._core))

    def close(self) -> None:
        """Cancels the calls in flight, and ends the streams."""
        self._core.closed = True
        self._transport.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Stream:
    """Keeps tensors on the server, for later expressions. Threads may share it."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def put(self, value: object, *, device: Device = "auto", timeout: float | None = None) -> Kept:
        """Sends a tensor to be kept: by default on a GPU, if there is one."""
        return finish(self._session.put(value, device, timeout))

    def evaluate(
        self,
        expression: str,
        inputs: Inputs | None = None,
        /,
        *,
        device: Device = "auto",
        timeout: float | None = None,
        **named: object,
    ) -> Outputs:
        """Like `Client.evaluate`, and inputs may also be tensors that this stream keeps."""
        request = Request(expression, inputs, device=device, **named)
        return finish(self._session.evaluate(request, timeout))

    def keep(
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
        """Like `evaluate`, but keeps the output. With several `outputs`, it gives a tuple."""
        request = Request(expression, inputs, device=device, **named)
        return finish(self._session.keep(request, outputs, timeout))

    def fetch(self, kept: Kept, *, timeout: float | None = None) -> NDArray[Any]:
        """The values of a kept tensor, which stays kept."""
        return finish(self._session.fetch(kept, timeout))

    def drop(self, kept: Kept, *, timeout: float | None = None) -> None:
        """Frees a kept tensor now, unless it is gone already."""
        finish(self._session.drop(kept, timeout))

    def close(self) -> None:
        """Cancels the operations in flight, and frees the kept tensors."""
        finish(self._session.close())

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
