"""A request that is over each limit, for the test of their refusals and for its benchmark."""

from types import SimpleNamespace
from typing import Any, NamedTuple

MEMORY_LIMIT = "64MiB"
MIB = 1 << 20


class Excess(NamedTuple):
    cause: str  # Part of the message.
    message: bytes
    method: str = "Evaluate"


def excesses(wire: SimpleNamespace) -> list[Excess]:
    def request(expression: str, **inputs: dict[str, Any]) -> bytes:
        return bytes(wire.EvaluateRequest(expression=expression, inputs=inputs).SerializeToString())

    one = {"values": [1.0]}
    return [
        Excess("larger than max", bytes(17 * MIB)),
        Excess("fields", b"\x12\x00" * (4 * MIB)),
        Excess("typed values", request("x", x={"int_values": bytes(5 * MIB)})),
        Excess("4096 requests", b"\x0a\x00" * 4097, "EvaluateBatch"),
        Excess("16384 bytes", request("1" + " " * MIB)),
        Excess("1024 ops", request("x = x * x + x; " * 600 + "x", x=one)),
        Excess("128 ", request("(" * 8000 + "1" + ")" * 8000)),
        Excess("64 inputs", request("x0", **{f"x{i}": one for i in range(65)})),
        Excess("16 outputs", request(", ".join(f"x + {i}" for i in range(17)), x=one)),
        Excess("rank 17", request("x", x={"shape": [1] * 17, **one})),
        Excess("68719476736", request("x", x={"dtype": wire.DTYPE_INT8, "shape": [1 << 62]})),
        Excess("68719476736", request("sum(exp(exp(arange(6e10))))")),
        Excess("bytes in a message", request("arange(1e10)")),
        Excess("memory limit", request("take(arange(1e10), 5)")),
    ]
