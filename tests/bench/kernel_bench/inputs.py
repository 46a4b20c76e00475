"""A case of the benchmark, and its random inputs."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import peers
import torch

Shape = tuple[int, ...]
Tensors = Mapping[str, Any]

UNUSUAL = ("negative", "huge", "mixed")


@dataclass(frozen=True)
class Input:
    dtype: str
    shape: Shape
    low: float
    high: float
    values: str = "ordinary"  # Or one of UNUSUAL.

    def draw(self, device: str) -> Any:
        if self.values == "ordinary":
            return peers.random_tensor(self.dtype, self.shape, self.low, self.high, device)
        kind = getattr(torch, self.dtype)
        if kind.is_complex:
            return torch.view_as_complex(self._unusual(kind.to_real(), (*self.shape, 2), device))
        return self._unusual(kind, self.shape, device)

    def _unusual(self, kind: Any, shape: Shape, device: str) -> Any:
        def uniform(low: float, high: float) -> Any:
            return torch.empty(shape, dtype=torch.float64, device=device).uniform_(low, high)

        largest = (torch.finfo if kind.is_floating_point else torch.iinfo)(kind).max
        digits = min(30, math.log10(largest) - 0.01)
        draws: dict[str, Callable[[], Any]] = {
            "negative": lambda: uniform(-max(abs(self.low), abs(self.high)), 0),
            "huge": lambda: 10 ** uniform(min(4, digits / 2), digits),
            "tiny": lambda: 10 ** uniform(-digits, -2),
            "ordinary": lambda: uniform(self.low, self.high),
        }
        if self.values != "mixed":
            return draws[self.values]().to(kind)
        mixed, choice = uniform(0, 0), uniform(0, len(draws)).floor()
        for i, draw in enumerate(draws.values()):
            mixed = torch.where(choice == i, draw(), mixed)
        return mixed.to(kind)


@dataclass(frozen=True)
class Case:
    suite: str
    kind: str  # What it is summarised with.
    name: str  # Of the op or the expression.
    variant: str
    dtype: str
    elements: int
    expression: str
    inputs: Mapping[str, Input]

    def draw(self, device: str) -> Tensors:
        """The same numbers, whichever other cases run."""
        torch.manual_seed(0)
        return {name: spec.draw(device) for name, spec in self.inputs.items()}


def matrix(elements: int, columns: int | None = None) -> tuple[int, int]:
    """A shape of about so many elements; nearly square, unless `columns` is given."""
    columns = columns or 1 << elements.bit_length() // 2
    return max(1, elements // columns), columns
