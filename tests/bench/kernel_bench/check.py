"""Sets Lanewise's results beside a peer's."""

from collections.abc import Sequence
from typing import Any

import peers
import torch

from kernel_bench.inputs import Tensors

SAMPLE = 1 << 16
# The peers' own errors near zeros, poles and ties.
TOLERATED_SHARE = 0.02


def samples_of(results: Any) -> list[Any]:
    """The end of each of any library's results, as PyTorch tensors on the host."""
    samples = []
    for result in results if isinstance(results, tuple | list) else [results]:
        end = result.ravel()[-SAMPLE:]
        if not torch.is_tensor(end):
            end = torch.from_numpy(end.get() if hasattr(end, "get") else end.copy())
        samples.append(end.cpu())
    return samples


def differing_share(ours: Sequence[Any], theirs: Sequence[Any]) -> float:
    if [x.shape for x in ours] != [x.shape for x in theirs]:
        return 1
    # SciPy gives float32 for float16, which overflows later.
    pairs = zip(ours, theirs, strict=True)
    return max(
        peers.disagreement(a, b.to(a.dtype) if a.is_floating_point() else b) for a, b in pairs
    )


def in_full_width(expression: str, tensors: Tensors, ours: Sequence[Any]) -> list[Any] | None:
    """PyTorch's results from 64-bit operands: it lacks some dtypes, and loses digits in others."""

    def widened(x: Any) -> Any:
        if x.is_complex() or x.is_floating_point():
            return x.to(torch.complex128 if x.is_complex() else torch.float64)
        return x if x.dtype == torch.bool else x.to(torch.int64)

    runner = peers.runner(expression, peers.TORCH, {n: widened(x) for n, x in tensors.items()})
    if runner is None:
        return None
    return [x.to(like.dtype) for x, like in zip(samples_of(runner()), ours, strict=False)]


def verdict(
    expression: str, tensors: Tensors, ours: Sequence[Any], theirs: Sequence[Sequence[Any]]
) -> str:
    """'ok' if a peer agrees, 'unchecked' if none has the op, or else how many results differ."""
    shares = [differing_share(ours, samples) for samples in theirs]
    agreed = min(shares, default=1) <= TOLERATED_SHARE
    if not agreed and (wide := in_full_width(expression, tensors, ours)):
        shares.append(differing_share(ours, wide))
    if not shares:
        return "unchecked"
    return "ok" if min(shares) <= TOLERATED_SHARE else f"{min(shares):.0%} differ"
