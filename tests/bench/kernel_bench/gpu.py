"""What only a GPU has: compiles, the speed of its memory, and the link to the host."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import probe
import torch

from kernel_bench import check
from kernel_bench.gpu_clock import busy_seconds
from kernel_bench.inputs import Case, Input
from kernel_bench.measure import GPU_TURNS, OURS, Bench, Result, best_of, seconds_of

# As many as the back end has, so that no compile waits for another.
COMPILE_THREADS = max(1, min(len(os.sched_getaffinity(0)) // 4, 4))


def copy_rate() -> float:
    """Bytes a second, read plus written, of a device-to-device copy."""
    source = torch.rand(1 << 27, device="cuda")
    target = torch.empty_like(source)
    seconds = busy_seconds({"copy": lambda: target.copy_(source)}, GPU_TURNS)["copy"]
    return float(2 * source.nbytes / seconds)


def first_uses(backend: probe.Backend, cases: Sequence[Case]) -> list[float | None]:
    """Compiles the cases' kernels side by side, and gives the seconds that each one took."""

    def first_use(case: Case) -> float | None:
        try:
            # A job that is never run needs no values, and takes no time to allocate if it is short.
            tensors = {
                name: torch.empty(shortened(x), dtype=getattr(torch, x.dtype), device="cuda")
                for name, x in case.inputs.items()
            }
            return probe.Job(backend, case.expression, tensors).seconds_to_make
        except Exception:
            return None  # Measuring the case reports the cause.

    with ThreadPoolExecutor(COMPILE_THREADS) as pool:
        return list(pool.map(first_use, cases))


def shortened(spec: Input) -> list[int]:
    return [min(size, 1024) for size in spec.shape]


def link_cases(elements: int) -> list[Case]:
    inputs = {"x": Input("float32", (elements,), 0, 20)}
    return [Case("link", "link", "digamma", "host", "float32", elements, "digamma(x)", inputs)]


class LinkBench(Bench):
    """From host memory and back. PyTorch only copies, both ways at once."""

    def fill(self, result: Result) -> None:
        x = result.case.draw("cpu")["x"]
        host = [x.pin_memory(), x.pin_memory()]
        device = [tensor.cuda() for tensor in host]
        streams = [torch.cuda.Stream() for _ in range(2)]

        def both_ways() -> None:
            with torch.cuda.stream(streams[0]):
                device[0].copy_(host[0], non_blocking=True)
            with torch.cuda.stream(streams[1]):
                host[1].copy_(device[1], non_blocking=True)

        job = probe.Job(self.backend, result.case.expression, {"x": x}, copy=True)
        result.record(OURS, best_of(job.run, 0.2))
        result.record("pytorch", best_of(lambda: seconds_of(both_ways, "cuda"), 0.2))
        result.moved_bytes = x.nbytes  # Each way.
        ours, theirs = check.samples_of(job.outputs()), check.samples_of(x.digamma())
        result.check = check.verdict(result.case.expression, {"x": x}, ours, [theirs])
