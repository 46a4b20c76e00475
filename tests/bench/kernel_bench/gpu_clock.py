"""Times work by the GPU's own clock, which leaves out starting a launch and waiting for it."""

import statistics
from collections.abc import Callable, Mapping

import torch
from torch.profiler import ProfilerActivity, profile

# Of the kernel that torch.cuda._sleep launches, which parts one run from the next.
MARK = "spin_kernel"


def busy_seconds(runners: Mapping[str, Callable[[], object]], turns: int) -> dict[str, float]:
    """For each runner, the median time of all its kernels and copies. They run in turn."""
    with profile(activities=[ProfilerActivity.CUDA], acc_events=True) as trace:
        for runner in [*runners.values()] * turns:
            torch.cuda._sleep(0)
            torch.cuda.synchronize()
            runner()
            torch.cuda.synchronize()
    events = [x for x in trace.events() if x.device_type == torch.autograd.DeviceType.CUDA]
    runs: list[float] = []
    for event in sorted(events, key=lambda x: x.time_range.start):
        if MARK in event.name:
            runs.append(0)
        else:
            runs[-1] += event.time_range.elapsed_us() / 1e6
    if len(runs) != turns * len(runners):
        raise RuntimeError("the profiler lost events")
    return {name: statistics.median(runs[i :: len(runners)]) for i, name in enumerate(runners)}
