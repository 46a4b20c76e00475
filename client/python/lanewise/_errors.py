"""An exception for each status."""

import math
from typing import Any

import grpc


class Error(Exception):
    """A call failed. `str(error)` is the server's message, if it gave one."""

    code: grpc.StatusCode = grpc.StatusCode.UNKNOWN


class InvalidArgument(Error, ValueError):
    """The request is wrong."""

    code = grpc.StatusCode.INVALID_ARGUMENT


class ResourceExhausted(Error):
    """The request is over a limit of the server, which the message names."""

    code = grpc.StatusCode.RESOURCE_EXHAUSTED


class FailedPrecondition(Error):
    """The request asks for a device that the server does not have."""

    code = grpc.StatusCode.FAILED_PRECONDITION


class Unavailable(Error):
    """The server is full, draining or out of reach, and retries did not help."""

    code = grpc.StatusCode.UNAVAILABLE
    retry_after: float = 0
    """The seconds that the server asked to be left alone for."""


class Aborted(Error):
    """Kept tensors are gone with their stream. Put them again."""

    code = grpc.StatusCode.ABORTED


class NotFound(Error):
    """There is no such kept tensor."""

    code = grpc.StatusCode.NOT_FOUND


class Unauthenticated(Error):
    """The token is missing or wrong."""

    code = grpc.StatusCode.UNAUTHENTICATED


class PermissionDenied(Error):
    """The server, or a proxy before it, does not allow the call."""

    code = grpc.StatusCode.PERMISSION_DENIED


class DeadlineExceeded(Error, TimeoutError):
    """The call took longer than its timeout."""

    code = grpc.StatusCode.DEADLINE_EXCEEDED


class Cancelled(Error):
    """The client or the stream was closed during the call."""

    code = grpc.StatusCode.CANCELLED


class Unimplemented(Error):
    """The server does not have the method."""

    code = grpc.StatusCode.UNIMPLEMENTED


class Internal(Error):
    """The server failed, or its reply makes no sense."""

    code = grpc.StatusCode.INTERNAL


class UnsupportedResult(Error, TypeError):
    """A result has a dtype that NumPy lacks."""


_CLASSES = {kind.code: kind for kind in Error.__subclasses__() if kind.code is not Error.code}
_CODES = {code.value[0]: code for code in grpc.StatusCode}


def _error(code: grpc.StatusCode, message: str, pushback_millis: int) -> Error:
    error = _CLASSES.get(code, Error)(message or code.name)
    error.code = code
    if isinstance(error, Unavailable):
        # In gRPC's retry protocol, a negative pushback forbids a retry.
        error.retry_after = pushback_millis / 1000 if pushback_millis >= 0 else math.inf
    return error


def option_error(name: str, wanted: str) -> TypeError:
    """For an option whose value may have been meant as an input."""
    hint = f'an input of that name goes in a dict: evaluate(expression, {{"{name}": value}})'
    return TypeError(f"{name} must be {wanted}; {hint}")


def from_status(status: Any) -> Error:
    """The error for a lanewise.v1.Status that is not OK."""
    return _error(_CODES.get(status.code, Error.code), status.message, status.retry_after_millis)


def from_call(failure: grpc.RpcError) -> Error:
    return from_trailers(failure.code(), failure.details(), failure.trailing_metadata())


def from_trailers(code: grpc.StatusCode, message: str, trailers: Any) -> Error:
    pushback = 0
    for key, value in trailers or ():
        if key == "grpc-retry-pushback-ms":
            pushback = int(value) if value.isdecimal() else -1
    return _error(code, message, pushback)
