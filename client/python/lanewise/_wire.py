"""The messages of the wire contract, and ways to move tensors' bytes around Protobuf's copies.

The classes come from a descriptor set, in a pool of their own, so they work with any version of
Protobuf and beside an application's generated code. To regenerate it, in the repository's root:

    ./dev run protoc -I proto -o client/python/lanewise/lanewise.binpb proto/lanewise/v1/*.proto
"""

from collections.abc import Iterable, Iterator
from importlib import resources
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from ._errors import Internal

_VARINT, _FIXED64, _DELIMITED, _FIXED32 = 0, 1, 2, 5
# Below this size, Protobuf's copies cost less than a walk over the message in Python.
_LARGE = 32 << 10


def _load() -> Any:
    pool = descriptor_pool.DescriptorPool()
    data = resources.files(__package__).joinpath("lanewise.binpb").read_bytes()
    for file in descriptor_pb2.FileDescriptorSet.FromString(data).file:
        pool.AddSerializedFile(file.SerializeToString())
    return pool


_POOL = _load()
SERVICE = _POOL.FindServiceByName("lanewise.v1.TensorService")


def _classes(kinds: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    for kind in kinds:
        yield kind.full_name, message_factory.GetMessageClass(kind)
        yield from _classes(kind.nested_types)


# All are made now and held: Protobuf 4 crashes on a nested message whose class is not alive.
_CLASSES = dict(_classes(SERVICE.file.message_types_by_name.values()))


def message(name: str) -> Any:
    return _CLASSES[f"lanewise.v1.{name}"]


def enum_names(name: str) -> dict[int, str]:
    """Such as {1: "cpu", 2: "cuda"}."""
    values = _POOL.FindEnumTypeByName(f"lanewise.v1.{name}").values
    return {value.number: value.name.partition("_")[2].lower() for value in values if value.number}


def _varint(value: int) -> bytes:
    digits = bytearray()
    while value > 0x7F:
        digits.append(value & 0x7F | 0x80)
        value >>= 7
    digits.append(value)
    return bytes(digits)


class Field:
    """A field of bytes or of a message, such as "Tensor.data".

    Fields may come in any order, so a tensor's bytes go last and are joined on without parsing.
    """

    def __init__(self, name: str) -> None:
        self._tag = _varint(_POOL.FindFieldByName(f"lanewise.v1.{name}").number << 3 | _DELIMITED)

    def start(self, rest: int, head: bytes = b"") -> bytes:
        """The start of the field, whose value is `head` and then `rest` more bytes."""
        return self._tag + _varint(len(head) + rest) + head


def _read_varint(data: memoryview, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] > 0x7F:
        value |= (data[at] & 0x7F) << shift
        shift += 7
        at += 1
    return value | data[at] << shift, at + 1


def _without_large_bytes(data: memoryview, kind: Any, taken: list[memoryview]) -> bytes:
    parts: list[bytes | memoryview] = []
    copied = at = 0
    while at < len(data):
        start = at
        tag, at = _read_varint(data, at)
        if tag & 7 not in (_VARINT, _DELIMITED):
            at += {_FIXED64: 8, _FIXED32: 4}[tag & 7]
            continue
        size, at = _read_varint(data, at)
        at += size if tag & 7 == _DELIMITED else 0
        field = tag & 7 == _DELIMITED and size >= _LARGE and kind.fields_by_number.get(tag >> 3)
        if field and field.type in (field.TYPE_BYTES, field.TYPE_MESSAGE):
            parts.append(data[copied:start])
            copied = at
            if field.type == field.TYPE_BYTES:
                taken.append(data[at - size : at])
            else:
                inner = _without_large_bytes(data[at - size : at], field.message_type, taken)
                parts += [_varint(tag), _varint(len(inner)), inner]
    return b"".join([*parts, data[copied:]])


def parse(kind: Any, data: bytes) -> tuple[Any, Iterator[memoryview]]:
    """A message whose large fields of bytes are left empty, and views of those, in order."""
    taken: list[memoryview] = []
    try:
        if len(data) > _LARGE:
            data = _without_large_bytes(memoryview(data), kind.DESCRIPTOR, taken)
        return kind.FromString(data), iter(taken)
    except (DecodeError, LookupError) as failure:
        raise Internal(f"the reply is not a valid {kind.DESCRIPTOR.name}") from failure
