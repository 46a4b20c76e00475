#!/usr/bin/env python3
"""Measures the Python package beside a plain gRPC stub, NumPy to NumPy, on one Lanewise server.

The two take turns, and their results are checked. Prints the medians as a Markdown table.
"""

import argparse
import asyncio
import contextlib
import os
import statistics
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

import grpc
import numpy as np
from harness import load_wire, serving
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "client" / "python"))

import lanewise as lanewise

Array = NDArray[Any]
Step = Callable[[], list[Any]]  # Does some requests, and gives their results.

DIGAMMA = "digamma(x)"
KIB, MIB = 1 << 10, 1 << 20
BATCH = 2048


class Stub:
    """What a user writes around generated code. `api` is `grpc` or `grpc.aio`."""

    def __init__(
        self, wire: Any, api: Any, target: str, tls: Any = None, headers: Any = None
    ) -> None:
        self.wire, self.headers = wire, headers
        options = [("grpc.max_receive_message_length", -1)]
        self.channel = (
            api.secure_channel(target, tls, options)
            if tls
            else api.insecure_channel(target, options)
        )
        self.one, self.many = (
            self.method(wire, "lanewise.v1.TensorService", name)
            for name in ("Evaluate", "EvaluateBatch")
        )

    def method(self, wire: Any, service: str, name: str) -> Callable[[Any], Any]:
        call = self.channel.unary_unary(
            f"/{service}/{name}",
            getattr(wire, f"{name}Request").SerializeToString,
            getattr(wire, f"{name}Response").FromString,
        )
        return lambda request: call(request, metadata=self.headers)

    def request(self, x: Array) -> Any:
        tensor = self.wire.Tensor(dtype=self.wire.DTYPE_FLOAT32, shape=x.shape, data=x.tobytes())
        return self.wire.EvaluateRequest(expression=DIGAMMA, inputs={"x": tensor})

    def array(self, response: Any) -> Array:
        output = response.outputs[0]
        return np.frombuffer(output.data, np.float32).reshape(output.shape)

    def evaluate(self, x: Array) -> Array:
        return self.array(self.one(self.request(x)))

    async def evaluate_async(self, x: Array) -> Array:
        return self.array(await self.one(self.request(x)))

    def evaluate_many(self, xs: list[Array]) -> list[Array]:
        reply = self.many(self.wire.EvaluateBatchRequest(requests=map(self.request, xs)))
        return [self.array(result.response) for result in reply.results]


def random(size: int) -> Array:
    return np.random.default_rng(0).random(size // 4, np.float32) * 10 + 0.1


def seconds_per_request(step: Step, expected: Array, seconds: float) -> float:
    count, start = 0, time.perf_counter()
    while True:
        results = step()
        count += len(results)
        if (elapsed := time.perf_counter() - start) >= seconds:
            break
    if not all(np.array_equal(result, expected) for result in results):
        sys.exit("a result is wrong")
    return elapsed / count


def figure(seconds: float, unit: str, size: int) -> str:
    if unit == "GB/s":
        return f"{size / seconds / 1e9:.2f} GB/s"
    return f"{seconds * 1e6 if unit == 'µs' else 1 / seconds:,.0f} {unit}"


class Bench:
    def __init__(self, args: argparse.Namespace, target: str, stack: contextlib.ExitStack) -> None:
        self.args = args
        self.loop = stack.enter_context(contextlib.closing(asyncio.new_event_loop()))
        asyncio.set_event_loop(self.loop)
        wire = load_wire(args.bin)
        self.stub, self.async_stub = Stub(wire, grpc, target), Stub(wire, grpc.aio, target)
        self.client = stack.enter_context(lanewise.Client(target))
        self.async_client = lanewise.AsyncClient(target)
        for close in (self.async_client.close, self.async_stub.channel.close):
            stack.callback(self.loop.run_until_complete, close())

    def medians(self, steps: list[Step], expected: Array) -> list[float]:
        for step in steps:
            seconds_per_request(step, expected, self.args.seconds / 5)
        rounds = [
            [seconds_per_request(step, expected, self.args.seconds) for step in steps]
            for _ in range(self.args.repeats)
        ]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]

    def row(self, name: str, unit: str, x: Array, steps: list[Step]) -> str:
        stub, ours = self.medians(steps, self.stub.evaluate(x))
        cells = [figure(seconds, unit, x.nbytes) for seconds in (stub, ours)]
        return f"| {name} | {' | '.join(cells)} | {stub / ours:.2f}x |"

    def in_turn(self, x: Array) -> list[Step]:
        return [lambda: [self.stub.evaluate(x)], lambda: [self.client.evaluate(DIGAMMA, x=x)]]

    def in_flight(self, x: Array, tasks: int) -> list[Step]:
        async def work(call: Callable[[], Awaitable[Array]]) -> list[Array]:
            return [await call() for _ in range(8)]

        def step(call: Callable[[], Awaitable[Array]]) -> list[Array]:
            done = self.loop.run_until_complete(asyncio.gather(*(work(call) for _ in range(tasks))))
            return [result for results in done for result in results]

        return [
            lambda: step(lambda: self.async_stub.evaluate_async(x)),
            lambda: step(lambda: self.async_client.evaluate(DIGAMMA, x=x)),
        ]

    def batched(self, x: Array) -> list[Step]:
        return [
            lambda: self.stub.evaluate_many([x] * BATCH),
            lambda: self.client.evaluate_many(lanewise.Request(DIGAMMA, x=x) for _ in range(BATCH)),
        ]

    def kept_row(self) -> str:
        block = random(MIB)
        with self.client.stream() as stream:
            kept = stream.put(np.broadcast_to(block, (self.args.kept_mib, block.size)))
            total = stream.evaluate("sum(x)", x=kept)
            np.testing.assert_allclose(total, block.sum(dtype=float) * self.args.kept_mib, 1e-5)
            [seconds] = self.medians([lambda: [stream.evaluate("sum(x)", x=kept)]], total)
        name = f"`sum(x)` of a kept {self.args.kept_mib:,} MiB"
        return f"| {name} | | {figure(seconds, 'µs', 0)} | |"

    def rows(self) -> Iterator[str]:
        small, medium, large = random(KIB), random(MIB), random(64 * MIB)
        yield self.row("1 KiB, one at a time", "µs", small, self.in_turn(small))
        yield self.row("1 KiB, 64 in flight", "a second", small, self.in_flight(small, 64))
        yield self.row(f"1 KiB, batches of {BATCH:,}", "a second", small, self.batched(small))
        yield self.row("1 MiB, 4 in flight", "GB/s", medium, self.in_flight(medium, 4))
        yield self.row("64 MiB, one at a time", "GB/s", large, self.in_turn(large))
        yield self.kept_row()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default="build/bin", help="the programs' folder")
    parser.add_argument("--device", default="auto", help="the --device of lanewise-server")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.5, help="the length of one measurement")
    parser.add_argument("--kept-mib", type=int, default=1024, help="the size of the kept tensor")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(serving(args.bin.resolve(), "--device", args.device))
        bench = Bench(args, server.target, stack)
        print("| Load | Plain stub | Package | Ratio |\n|---|---|---|---|")
        for row in bench.rows():
            print(row, flush=True)
        devices = ", ".join(device.name for device in bench.client.info().devices)
    print(
        f"\n{DIGAMMA} in float32, but for the last row. Medians of {args.repeats} runs of"
        f" {args.seconds:g} s on {len(os.sched_getaffinity(0))} cores ({devices}). GB/s is each"
        " way, and a ratio over 1 means that the package is faster. Calls in flight use asyncio."
    )


if __name__ == "__main__":
    main()
