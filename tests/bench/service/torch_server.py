"""The peer of the service benchmark: what a team would write instead, with grpcio and PyTorch.

It answers Evaluate for one op on named tensors, such as "digamma(x)" or "add(a, b)". Inputs are
used in place, and PyTorch keeps its own threads.
"""

import argparse
import functools
import os
import re
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import grpc
import torch
from harness import load_wire

MESSAGE_BYTES = 256 << 20


@functools.lru_cache
def parse(expression: str) -> tuple[Callable[..., Any], list[str]]:
    call = re.fullmatch(r"\s*([a-z]\w*)\(([\w\s,]+)\)\s*", expression)
    if call is None:
        raise ValueError("expected one op on named tensors, such as digamma(x)")
    op = getattr(torch.special, call[1], None) or getattr(torch, call[1])
    return op, call[2].replace(",", " ").split()


class Service:
    def __init__(self, wire: SimpleNamespace) -> None:
        self.wire = wire
        self.dtypes = {
            value.number: getattr(torch, value.name.removeprefix("DTYPE_").lower())
            for value in wire.pool.FindEnumTypeByName("lanewise.v1.Dtype").values[1:]
        }
        self.numbers = {dtype: number for number, dtype in self.dtypes.items()}

    def tensor(self, message: Any) -> Any:
        flat = torch.frombuffer(message.data, dtype=self.dtypes[message.dtype])
        return flat.view(tuple(message.shape))

    def evaluate(self, request: Any, context: Any) -> Any:
        try:
            op, names = parse(request.expression)
            result = op(*(self.tensor(request.inputs[name]) for name in names))
        except (AttributeError, KeyError, RuntimeError, TypeError, ValueError) as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
        response = self.wire.EvaluateResponse()
        response.outputs.add(
            dtype=self.numbers[result.dtype], shape=result.shape, data=result.numpy().tobytes()
        )
        return response


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default="build/bin", help="the programs' folder")
    parser.add_argument("--listen", default="127.0.0.1:0")
    parser.add_argument("--admin-listen", help="ignored")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "The given buffer is not writable")

    wire = load_wire(args.bin)
    evaluate = grpc.unary_unary_rpc_method_handler(
        Service(wire).evaluate,
        wire.EvaluateRequest.FromString,
        wire.EvaluateResponse.SerializeToString,
    )
    server = grpc.server(
        ThreadPoolExecutor(max(4, len(os.sched_getaffinity(0)))),
        [grpc.method_handlers_generic_handler("lanewise.v1.TensorService", {"Evaluate": evaluate})],
        options=[("grpc.max_receive_message_length", MESSAGE_BYTES), ("grpc.so_reuseport", 0)],
    )
    port = server.add_insecure_port(args.listen)
    server.start()
    print(f"listening on {args.listen.rpartition(':')[0]}:{port}", flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    main()
