"""One EvaluateStream call: numbers its operations and hands each its replies."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from . import _wire
from ._errors import Aborted, Cancelled, Error, Internal, Unavailable, from_status
from ._outputs import Download, Outputs, read_outputs
from ._retry import Budget
from ._transport import Signal, Transport

_CLOSE_SECONDS = 1.0

StreamRequest = _wire.message("EvaluateStreamRequest")
_StreamResponse = _wire.message("EvaluateStreamResponse")


class Messages(NamedTuple):
    """An operation's EvaluateStreamRequests, each in pieces to be joined, and without its id."""

    first: list[Any]
    chunks: Iterable[list[Any]] = ()


def drop_messages(name: str) -> Messages:
    return Messages([StreamRequest(drop={"name": name}).SerializeToString()])


class Operation:
    """Shared by its caller, the stream's writer and the stream's reader."""

    def __init__(self, done: Signal) -> None:
        self.done = done
        self.wanted = True
        self.error: Exception | None = None
        self.response: Any = None
        self._large: Iterator[memoryview] = iter(())
        self._download: Download | None = None

    def receive(self, reply: Any, large: Iterator[memoryview]) -> None:
        if reply.result.status.code:
            self.fail(from_status(reply.result.status))
        elif reply.HasField("result"):
            self.response, self._large = reply.result.response, large
            self.done.set()
        elif self.error is None:
            try:
                self._store(reply, large)
            except (Error, MemoryError, ValueError) as error:
                # The operation runs to its end all the same, so that the stream survives.
                self.error = error

    def _store(self, reply: Any, large: Iterator[memoryview]) -> None:
        if reply.HasField("header"):
            self._download = Download(reply.header.outputs)
        elif reply.HasField("chunk"):
            if self._download is None:
                raise Internal("the server sent a chunk before its header")
            self._download.add(reply.chunk.output, reply.chunk.data or next(large, b""))

    def fail(self, error: Exception) -> None:
        self.error = error
        self.wanted = False
        self.done.set()

    def outputs(self) -> Outputs:
        if self._download is not None:
            return self._download.outputs()
        return read_outputs(self.response, self._large)


class Link:
    """Thread-safe without a lock, which a finalizer could not take."""

    def __init__(self, transport: Transport, owner: object) -> None:
        self.owner = owner
        self.error: Error | None = None  # Why it has ended.
        self._new_signal: Callable[[], Signal] = transport.signal
        self._ids = itertools.count(1)
        self._unanswered: dict[int, Operation] = {}
        self._ended = transport.signal()
        self._duplex = transport.open(self)

    def new_name(self) -> str:
        return f"t{next(self._ids)}"

    async def run(self, messages: Messages, budget: Budget) -> Operation:
        seconds = budget.seconds()
        number = next(self._ids)
        operation = self._unanswered[number] = Operation(self._new_signal())
        if self.error is not None:
            self._stop(self.error)
        try:
            self._duplex.send(self._write(number, operation, messages))
            if not await operation.done.wait(seconds):
                raise budget.expired()
        except BaseException:
            operation.wanted = False
            raise
        if operation.error is not None:
            raise operation.error
        return operation

    def _write(self, number: int, operation: Operation, messages: Messages) -> Iterator[bytes]:
        if not operation.wanted:
            self._unanswered.pop(number, None)
            return
        id_field = StreamRequest(id=number).SerializeToString()
        yield b"".join([id_field, *messages.first])
        for pieces in messages.chunks:
            if not operation.wanted:
                # Any other operation tells the server to stop waiting for chunks.
                yield from drop_messages(self.new_name()).first
                return
            yield b"".join([id_field, *pieces])

    def drop_later(self, name: str) -> None:
        """Its id is 0, for which nothing waits."""
        if self.error is None:
            self._duplex.send(drop_messages(name).first)

    def receive(self, data: bytes) -> None:
        try:
            reply, large = _wire.parse(_StreamResponse, data)
        except Error as error:
            return self._stop(error)
        find = self._unanswered.pop if reply.HasField("result") else self._unanswered.get
        operation = find(reply.id, None)
        if operation is not None and operation.wanted:
            operation.receive(reply, large)

    def ended(self, error: Error) -> None:
        # A call that the server aborts is worth a retry, for all that needs no kept tensor.
        self._fail_all(Unavailable(str(error)) if isinstance(error, Aborted) else error)
        self._ended.set()

    def _fail_all(self, error: Error) -> None:
        self.error = self.error or error
        for number in list(self._unanswered):
            if (operation := self._unanswered.pop(number, None)) is not None:
                operation.fail(self.error)

    def _stop(self, error: Error) -> None:
        self._fail_all(error)
        self._duplex.cancel()

    def close_later(self) -> None:
        self._duplex.send(None)

    async def close(self) -> None:
        """Unless that means waiting for work, lets the server end the call and free its tensors."""
        try:
            if self.error is None and not self._unanswered:
                self.close_later()
                await self._ended.wait(_CLOSE_SECONDS)
        finally:
            self._stop(Cancelled("the stream was closed"))
