"""The client of Lanewise, a gRPC service for elementwise tensor maths.

with lanewise.Client("localhost:50051") as client:
    y = client.evaluate("digamma(x) * scale", x=array, scale=0.5)
"""

from ._async_client import AsyncClient, AsyncStream
from ._client import Client, Stream
from ._describe import DeviceInfo, Op, OpForm, ServerInfo
from ._errors import (
    Aborted,
    Cancelled,
    DeadlineExceeded,
    Error,
    FailedPrecondition,
    Internal,
    InvalidArgument,
    NotFound,
    PermissionDenied,
    ResourceExhausted,
    Unauthenticated,
    Unavailable,
    Unimplemented,
    UnsupportedResult,
)
from ._kept import Kept
from ._request import Request

__version__ = "0.3.3"

__all__ = [
    "Aborted",
    "AsyncClient",
    "AsyncStream",
    "Cancelled",
    "Client",
    "DeadlineExceeded",
    "DeviceInfo",
    "Error",
    "FailedPrecondition",
    "Internal",
    "InvalidArgument",
    "Kept",
    "NotFound",
    "Op",
    "OpForm",
    "PermissionDenied",
    "Request",
    "ResourceExhausted",
    "ServerInfo",
    "Stream",
    "Unauthenticated",
    "Unavailable",
    "Unimplemented",
    "UnsupportedResult",
]
