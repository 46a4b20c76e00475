#!/usr/bin/env python3
"""Times digamma(x) in float32 through every interface, one call at a time, with and without TLS.

Each result is checked. The server with TLS also wants a token.
"""

import argparse
import contextlib
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import grpc
import numpy as np
from certificates import Authority
from harness import load, load_wire, serving
from python_client import DIGAMMA, KIB, MIB, Array, Stub, lanewise, random
from scipy.special import digamma

SIZES = {"1 KiB": KIB, "1 MiB": MIB, "64 MiB": 64 * MIB}
SCRIPT = """
import sys, numpy, scipy.special
numpy.save(sys.argv[2], scipy.special.digamma(numpy.load(sys.argv[1])))
"""

# Gives the seconds for one evaluation of its argument.
Timer = Callable[[Array], float]


def timed(call: Callable[[Array], Any]) -> Timer:
    def time_call(x: Array) -> float:
        some = slice(None, None, 1 + x.size // 999)
        np.testing.assert_allclose(call(x)[some], digamma(x[some].astype(float)), 1e-5, 1e-6)
        times: list[float] = []
        while len(times) < 3 or sum(times) < 0.3:
            start = time.perf_counter()
            call(x)
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    return time_call


def timed_program(line: Callable[[Path, Path], Sequence[Any]]) -> Timer:
    """From one .npy file to another, with the start of the process."""

    def time_program(x: Array) -> float:
        with tempfile.TemporaryDirectory() as folder:
            source, result = Path(folder, "x.npy"), Path(folder, "y.npy")
            np.save(source, x)

            def call(_: Array) -> Any:
                subprocess.run(line(source, result), check=True)
                return np.load(result, mmap_mode="r")

            return timed(call)(x)

    return time_program


class Interfaces:
    """The ways to one server."""

    def __init__(self, bin_dir: Path, stack: contextlib.ExitStack, secure: bool) -> None:
        self.bin_dir, self.files, serve, credentials, headers = bin_dir, {}, [], None, None
        if secure:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            authority, token = Authority(folder), secrets.token_hex(16)
            self.files = {"tls_ca": authority.cert, "token_file": folder / "token"}
            self.files["token_file"].write_text(token)
            serve = [*authority.issue("server").flags(), "--token-file", str(folder / "token")]
            credentials, headers = authority.credentials(), [("authorization", "Bearer " + token)]
        self.flags = [f"--{name.replace('_', '-')}={path}" for name, path in self.files.items()]
        self.server = stack.enter_context(serving(bin_dir, *serve))
        self.stub = Stub(load_wire(bin_dir), grpc, self.server.target, credentials, headers)
        self.inference = load_wire(bin_dir, "inference")
        self.model_infer = self.stub.method(
            self.inference, "inference.GRPCInferenceService", "ModelInfer"
        )
        options: dict[str, Any] = self.files
        self.client = stack.enter_context(lanewise.Client(self.server.target, **options))

    def through_cpp(self, mode: str) -> Timer:
        def time_load(x: Array) -> float:
            flags = [*self.flags, f"--mode={mode}", f"--elements={x.size}", "--concurrency=1"]
            report = load(self.bin_dir, self.server, *flags, "--duration=600ms")
            check = load(
                self.bin_dir, self.server, *flags, "--verify", "--warmup=0", "--duration=50ms"
            )
            assert report["errors"] == check["errors"] == 0
            return float(report["latency_us"]["p50"]) / 1e6

        return time_load

    def infer(self, x: Array) -> Array:
        request = self.inference.ModelInferRequest(
            model_name="digamma",
            inputs=[{"name": "INPUT0", "datatype": "FP32", "shape": x.shape}],
            raw_input_contents=[x.tobytes()],
        )
        return np.frombuffer(self.model_infer(request).raw_output_contents[0], np.float32)

    def timers(self, stack: contextlib.ExitStack) -> dict[str, Timer]:
        stream = stack.enter_context(self.client.stream())
        command = [self.bin_dir / "lanewise", "eval", DIGAMMA, "--target", self.server.target]
        return {
            "C++ stub, `Evaluate`": self.through_cpp("unary"),
            "C++ library": self.through_cpp("coalesced"),
            "Python stub, `Evaluate`": timed(self.stub.evaluate),
            "Python stub, `EvaluateBatch` of one": timed(lambda x: self.stub.evaluate_many([x])[0]),
            "Python stub, `ModelInfer`": timed(self.infer),
            "Python package": timed(lambda x: self.client.evaluate(DIGAMMA, x=x)),
            "Python package, on a stream": timed(lambda x: stream.evaluate(DIGAMMA, x=x)),
            "`lanewise eval`, file to file": timed_program(
                lambda source, result: [*command, *self.flags, f"x={source}", "-o", result]
            ),
        }


def print_row(name: str, timers: Sequence[Timer]) -> None:
    cells = []
    for size in SIZES.values():
        milliseconds = [timer(random(size)) * 1e3 for timer in timers]
        cells.append(
            " / ".join(f"{each:,.0f}" if each >= 100 else f"{each:.3g}" for each in milliseconds)
        )
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default="build/bin", help="the programs' folder")
    bin_dir = parser.parse_args().bin.resolve()
    print(f"| ms a call, plain / with TLS | {' | '.join(SIZES)} |\n" + "|---" * 4 + "|")
    with contextlib.ExitStack() as stack:
        plain, secure = (Interfaces(bin_dir, stack, each).timers(stack) for each in (False, True))
        for name in plain:
            print_row(name, [plain[name], secure[name]])
    print_row("No server: SciPy in the same process", [timed(digamma)])
    script = timed_program(lambda *files: [sys.executable, "-c", SCRIPT, *files])
    print_row("No server: a SciPy script, file to file", [script])


if __name__ == "__main__":
    main()
