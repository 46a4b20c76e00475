"""Times one case, for Lanewise and for its peers."""

import functools
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import probe
import torch

from kernel_bench import check
from kernel_bench.contenders import MAKERS, Runner
from kernel_bench.gpu_clock import busy_seconds
from kernel_bench.inputs import UNUSUAL, Case, Tensors

OURS = "lanewise"
# Below this many elements a peer's time is mostly its dispatch, so Lanewise's counts as well: the
# look-up of the compiled expression, the plan, and the allocation of the outputs.
FEW_ELEMENTS = 1 << 14
# Where buffers happen to lie in the caches moves cases that are quicker than this by half.
QUICK_SECONDS = 1e-4
# Contenders take turns, so that a slow spell of the machine falls on all of them.
ROUNDS = 4
# A peer that takes this many times as long as Lanewise is measured in the first round only.
FAR_BEHIND = 4
# An op whose first call takes this long on so many elements needs no second.
LONG_SECONDS = 0.5
MANY_ELEMENTS = 1 << 20
# On the GPU's clock, contenders take so many turns.
GPU_TURNS = 15

Reading = Callable[[], float]


@dataclass
class Result:
    case: Case
    # For one evaluation, by contender.
    seconds: dict[str, float] = field(default_factory=dict)
    # Why a peer has no time: "none" if it lacks the op, "missing" if it is not installed, "failed".
    gaps: dict[str, str] = field(default_factory=dict)
    moved_bytes: int = 0
    first_use: float | None = None
    check: str = "failed"
    notes: list[str] = field(default_factory=list)

    def ratio(self, peer: str | None = None) -> float | None:
        """How many times as fast as `peer` Lanewise is; by default, as the fastest peer."""
        times = [t for name, t in self.seconds.items() if name != OURS and peer in (None, name)]
        return min(times) / self.seconds[OURS] if times and OURS in self.seconds else None

    def is_wrong(self) -> bool:
        """On unusual arguments the peers are often wrong themselves."""
        differs = self.check.endswith("differ") and self.case.variant not in UNUSUAL
        return differs or self.check == "failed"

    def record(self, contender: str, seconds: float) -> None:
        self.seconds[contender] = min(seconds, self.seconds.get(contender, math.inf))

    def note(self, contender: str, error: Exception) -> None:
        self.notes.append(
            f"{contender}: {type(error).__name__}: {' '.join(str(error).split())[:200]}"
        )


def best_of(reading: Reading, budget: float) -> float:
    """The shortest of the readings that fit the budget; at least three, unless they are long."""
    readings: list[float] = []
    start = time.perf_counter()
    while not readings or time.perf_counter() - start < (budget if len(readings) >= 3 else 0.5):
        readings.append(reading())
    return min(readings)


def seconds_of(runner: Runner, device: str) -> float:
    start = time.perf_counter()
    runner()
    if device == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter() - start


def cpu_seconds_of(runner: Runner) -> float:
    start = time.process_time()
    runner()
    return time.process_time() - start


@dataclass(frozen=True)
class Bench:
    device: str
    backend: probe.Backend
    peers: Sequence[str]
    budget: float
    cpu_time: bool = False

    def measure(self, result: Result) -> Result:
        """Adds readings. Raises nothing: a failure is part of the result."""
        try:
            self.fill(result)
        except Exception as error:
            result.note(OURS, error)
        return result

    def fill(self, result: Result) -> None:
        tensors = result.case.draw(self.device)
        ours, readings = self._ours(result, tensors)
        theirs = [
            x for name in self.peers if (x := self._peer(result, name, tensors, ours, readings))
        ]
        if self.device == "cuda" and result.case.elements >= FEW_ELEMENTS and not self.cpu_time:
            result.seconds = busy_seconds(readings, GPU_TURNS)
        else:
            self._time_on_host(result, tensors, ours, readings)
        result.check = check.verdict(result.case.expression, tensors, ours, theirs)

    def _time_on_host(
        self, result: Result, tensors: Tensors, ours: list[Any], readings: dict[str, Reading]
    ) -> None:
        self._take_turns(result, readings)
        # Peers that allocate temporaries take some calls to stop faulting pages in.
        reach = math.inf if result.case.suite == "expressions" else FAR_BEHIND
        near = [x for x in readings if x != OURS and (result.ratio(x) or math.inf) < reach]
        readings = {name: readings[name] for name in (OURS, *near)}
        copies = []
        for _ in range(ROUNDS - 1 if near else 0):
            if self.device == "cpu" and result.seconds[OURS] < QUICK_SECONDS:
                copies.append({name: x.clone() for name, x in tensors.items()})
                _, readings = self._ours(result, copies[-1])
                for name in near:
                    self._peer(result, name, copies[-1], ours, readings)
            self._take_turns(result, readings)

    def _take_turns(self, result: Result, readings: dict[str, Reading]) -> None:
        budget = self.budget * (20 if result.case.suite == "expressions" else 1) / ROUNDS
        for name, reading in readings.items():
            result.record(name, best_of(reading, budget))

    def _ours(self, result: Result, tensors: Tensors) -> tuple[list[Any], dict[str, Reading]]:
        """Gives samples of the results, and a start on the readings."""
        if self.device == "cuda":
            torch.cuda.synchronize()  # Lanewise has streams of its own.
        job = probe.Job(self.backend, result.case.expression, tensors)

        def from_scratch() -> float:
            fresh = probe.Job(self.backend, result.case.expression, tensors)
            return fresh.seconds_to_make + fresh.run()

        job.run()
        outputs = job.outputs(self.device)
        result.moved_bytes = sum(x.nbytes for x in (*tensors.values(), *outputs))
        reading: Reading = job.run
        if self.cpu_time:
            reading = functools.partial(cpu_seconds_of, job.run)
        elif result.case.elements < FEW_ELEMENTS:
            reading = from_scratch
        return check.samples_of(outputs), {OURS: reading}

    def _peer(
        self,
        result: Result,
        name: str,
        tensors: Tensors,
        ours: list[Any],
        readings: dict[str, Reading],
    ) -> list[Any]:
        """Adds the peer's reading and gives samples of its results, or does neither."""
        try:
            runner = MAKERS[name](result.case.expression, tensors)
            start = time.perf_counter()
            outputs = runner() if runner else None
            first = time.perf_counter() - start
            samples = check.samples_of(outputs) if runner else []
            # With a narrower dtype, it has done less.
            if runner is None or samples[0].itemsize < ours[0].itemsize:
                result.gaps[name] = "none"
                return []
            if (
                self.device == "cpu"
                and result.case.elements > MANY_ELEMENTS
                and result.case.suite == "ops"
                and first > LONG_SECONDS
            ):
                result.record(name, first)
            else:
                readings[name] = self._reading_of(runner)
            return samples
        except Exception as error:
            result.gaps[name] = "missing" if isinstance(error, ModuleNotFoundError) else "failed"
            result.note(name, error)
            return []

    def _reading_of(self, runner: Runner) -> Reading:
        if self.cpu_time:
            return functools.partial(cpu_seconds_of, runner)
        return functools.partial(seconds_of, runner, self.device)
