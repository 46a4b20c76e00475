"""What a server says of itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from . import _wire
from ._inputs import DTYPE_NAMES

_DEVICE_NAMES = _wire.enum_names("Device")


@dataclass(frozen=True)
class OpForm:
    """One way to call an op, on some dtypes."""

    signature: str
    summary: str
    dtypes: tuple[str, ...]
    accuracy: str


@dataclass(frozen=True)
class Op:
    name: str
    aliases: tuple[str, ...]
    forms: tuple[OpForm, ...]


@dataclass(frozen=True)
class DeviceInfo:
    device: str
    """Either "cpu" or "cuda"."""
    name: str
    workers: int
    memory_bytes: int


@dataclass(frozen=True)
class ServerInfo:
    version: str
    devices: tuple[DeviceInfo, ...]
    limits: Mapping[str, int]
    """By the names of the fields of lanewise.v1.Limits, such as "message_bytes"."""
    memory_in_use_bytes: int


def read_ops(response: Any) -> dict[str, Op]:
    def read_form(form: Any) -> OpForm:
        dtypes = tuple(DTYPE_NAMES.get(dtype, "unknown") for dtype in form.dtypes)
        return OpForm(form.signature, form.summary, dtypes, form.accuracy)

    return {
        op.name: Op(op.name, tuple(op.aliases), tuple(map(read_form, op.forms)))
        for op in response.ops
    }


def read_info(response: Any) -> ServerInfo:
    devices = tuple(
        DeviceInfo(_DEVICE_NAMES.get(it.device, "unknown"), it.name, it.workers, it.memory_bytes)
        for it in response.devices
    )
    names = [field.name for field in response.limits.DESCRIPTOR.fields]
    limits = {name: getattr(response.limits, name) for name in names}
    return ServerInfo(response.version, devices, limits, response.memory_in_use_bytes)
