"""The messages of a stream's operations. None is much larger than `limit` bytes."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from . import _wire
from ._inputs import Tensor, packed, tensor_head
from ._link import Messages, StreamRequest
from ._request import Request

_StreamEvaluate = _wire.message("StreamEvaluate")
_Put = _wire.message("Put")
_InputChunk = _wire.message("InputChunk")
_EVALUATE = _wire.Field("EvaluateStreamRequest.evaluate")
_REQUEST = _wire.Field("StreamEvaluate.request")
_PUT = _wire.Field("EvaluateStreamRequest.put")
_TENSOR = _wire.Field("Put.tensor")
_CHUNK = _wire.Field("EvaluateStreamRequest.chunk")
_DATA = _wire.Field("InputChunk.data")


def evaluate(request: Request, keep: Sequence[str], limit: int) -> Messages:
    whole, chunked, room = [], {}, limit
    for name, tensor in sorted(request._tensors.items(), key=lambda item: item[1].array.nbytes):
        room -= tensor.array.nbytes
        if room >= 0:
            whole.append(name)
        else:
            chunked[name] = tensor
    head = _StreamEvaluate(
        chunked_inputs={name: tensor.spec() for name, tensor in chunked.items()},
        kept_inputs={name: kept._name for name, kept in request._kept.items()},
        keep=keep,
    ).SerializeToString()
    parts = request._parts(whole)
    size = sum(memoryview(part).nbytes for part in parts)
    first = [_EVALUATE.start(size, head + _REQUEST.start(size)), *parts]
    return Messages(first, _level_chunks(chunked, limit))


def put(name: str, tensor: Tensor, device: int, limit: int) -> Messages:
    size = tensor.array.nbytes
    if size > limit:
        message = _Put(name=name, device=device, tensor=tensor.spec(), chunked=True)
        first = StreamRequest(put=message).SerializeToString()
        return Messages([first], _level_chunks({name: tensor}, limit))
    head = _Put(name=name, device=device).SerializeToString()
    head += _TENSOR.start(size, tensor_head(tensor.dtype, tensor.array.shape, size))
    return Messages([_PUT.start(size, head), packed(tensor.array)])


def fetch(name: str) -> Messages:
    return Messages([StreamRequest(fetch={"name": name}).SerializeToString()])


def _level_chunks(tensors: Mapping[str, Tensor], limit: int) -> Iterator[list[Any]]:
    """Inputs with fewer elements first, and equal ones level: the server can then work in step."""

    def keyed(name: str, tensor: Tensor) -> Iterator[tuple[int, int, str, Any]]:
        sent = 0
        for chunk in tensor.chunks(limit):
            yield tensor.array.size, sent, name, chunk
            sent += chunk.size

    for _, _, name, chunk in heapq.merge(*(keyed(*item) for item in tensors.items())):
        head = _InputChunk(input=name).SerializeToString() + _DATA.start(chunk.nbytes)
        yield [_CHUNK.start(chunk.nbytes, head), chunk]
