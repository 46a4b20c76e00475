"""Measures the errors of PyTorch's CPU kernels, and writes them into docs/data."""

import sys
from dataclasses import dataclass
from typing import Any

import mpmath as mp
import numpy as np
import torch
from peers import TORCH, case_for, function_of, literal_for, runner
from probe import Backend, Job, Operand, Row, rows

from tools.op_reference.figures import Theirs, measured_dtypes, write_theirs
from tools.op_reference.oracles import Oracle, oracle_of, scale_of

Array = Any
BACKEND = Backend(threads=1)
PYTORCH = TORCH | {"round": lambda x, decimals: torch.round(x, decimals=decimals)}
EACH_SOURCE = 20_000
# In double precision, mpmath judges this many ordinary samples and as many from all sources.
SUSPECTS = 500
# Beyond this many ULP, Lanewise's own error does not show in two digits of PyTorch's.
PLAINLY_WRONG = 1e4
# Zeros, poles and branch points.
POINTS = [0.5, 1, 1.4616321449683623, np.pi / 2, 2, 3, np.pi]
# PyTorch takes a step for each unit from here to 0, so lower operands would take days.
FLOORS = {"Polygamma": -1000, "Zeta": -1000}
# Polynomials are measured below this degree.
DEGREES = 100


def draw_part(random: np.random.Generator, operand: Operand, dtype: np.dtype[Any]) -> Array:
    """One real operand or part. Those from the ordinary range come first, and a mixture last."""
    count = EACH_SOURCE
    signs = random.choice([-1, 1], (3, count))
    offsets = signs[0] * np.exp2(random.uniform(-np.finfo(dtype).nmant, -1, count))
    reach = 1.1 * np.log(np.finfo(dtype).max)
    sources = [
        random.uniform(operand.low, operand.high, count),
        np.frombuffer(random.bytes(count * dtype.itemsize), dtype),
        signs[1] * np.exp2(random.uniform(-30, 30, count)),
        random.uniform(-reach, reach, count),
        signs[2] * random.choice(POINTS, count) * (1 + offsets),
    ]
    values = np.concatenate(sources).astype(dtype)
    values = np.concatenate([values, random.choice(values, count)])
    return np.where(np.isfinite(values) & (values != 0), values, 1)


def draw(row: Row, dtype: str) -> dict[str, Array]:
    random, part = np.random.default_rng(0), np.finfo(dtype).dtype
    inputs = {}
    for name, operand in zip("abcde", row.operands, strict=False):
        if operand.kind != "literal":
            parts = [draw_part(random, operand, part) for _ in range(1 + (part != dtype))]
            inputs[name] = np.stack(parts, -1).view(dtype).ravel()
    if row.family == "polynomial":
        inputs["b"] = np.abs(np.fmod(inputs["b"], DEGREES))
    if floor := FLOORS.get(row.formula):
        return {name: np.where(x < floor, np.fmod(x, floor), x) for name, x in inputs.items()}
    return inputs


def evaluate(expression: str, inputs: dict[str, Array]) -> Array:
    job = Job(BACKEND, expression, {name: torch.from_numpy(x) for name, x in inputs.items()})
    job.run()
    return job.outputs()[0].numpy()


def widened(x: Array) -> Array:
    return x.astype(np.promote_types(x.dtype, np.float64))


def working_bits(values: list[Any]) -> int:
    """mpmath's complex formulas cancel by as many bits as the parts' exponents have."""
    parts = [(x.real, x.imag) for x in values if isinstance(x, complex)]
    return 150 + int(np.abs(np.frexp(parts)[1]).max(initial=0))


@dataclass
class Truth:
    near: Array  # Lanewise's float64 results.
    rest: Array  # How many units the true values lie beyond them.
    unit: Array  # The last place of each; NaN for samples that do not count.

    def errors(self, got: Array) -> Array:
        """In ULP, by the worse part; 0 where `got` is not finite or nothing counts."""
        real, imaginary = (
            part(got) / self.unit - part(self.near) / self.unit - part(self.rest)
            for part in (np.real, np.imag)
        )
        errors = np.maximum(np.abs(real), np.abs(imaginary))
        return np.where(np.isfinite(got), np.nan_to_num(errors), 0)

    def refine(self, oracle: Oracle, operands: list[Array], chosen: Array) -> None:
        """Asks mpmath about the chosen samples, and drops the rest."""
        kept = np.full_like(self.unit, np.nan)
        for i in chosen[~np.isnan(self.unit[chosen])]:
            values = [x[i].item() for x in operands]
            with mp.workprec(working_bits(values)):
                rest = oracle(*map(mp.mpmathify, values)) - self.near[i].item()
            self.rest[i] = type(self.rest[i].item())(rest / self.unit[i].item())
            kept[i] = self.unit[i]
        self.unit = kept


def truth_in_float64(call: str, scale: str, inputs: dict[str, Array], dtype: str) -> Truth:
    wide = {name: widened(x) for name, x in inputs.items()}
    near, info = evaluate(call, wide), np.finfo(dtype)
    size = np.maximum(np.clip(np.abs(near), info.tiny, info.max), evaluate(scale, wide))
    unit = np.ldexp(float(info.eps), np.frexp(size)[1] - 1)
    counts = (np.maximum(np.abs(near.real), np.abs(near.imag)) <= info.max) & np.isfinite(size)
    return Truth(near, np.zeros_like(near), np.where(counts, unit, np.nan))


def suspects(errors: Array) -> Array:
    """The samples to judge again: the furthest among the ordinary ones, and among all."""
    groups = [group for group in (errors[:EACH_SOURCE], errors) if group.max() < PLAINLY_WRONG]
    furthest = [np.argsort(group, kind="stable")[-SUSPECTS:] for group in groups]
    return np.unique(np.array(furthest, int))


def pytorch_takes(row: Row, dtype: str) -> bool:
    call, inputs = case_for(row, dtype, 1)
    return runner(call, PYTORCH, inputs) is not None


def measure(row: Row, dtype: str, scale: str) -> Theirs:
    inputs = draw(row, dtype)
    names = zip("abcde", row.operands, strict=False)
    texts = [name if name in inputs else literal_for(operand) for name, operand in names]
    call = row.call.format(*texts)
    theirs = function_of(call, PYTORCH, list(inputs))(
        *map(torch.from_numpy, inputs.values())
    ).numpy()
    truth = truth_in_float64(call, scale, inputs, dtype)
    counts = ~np.isnan(truth.unit)
    errors, own = truth.errors(theirs), evaluate(call, inputs)
    oracle = oracle_of(row) if np.finfo(dtype).bits == 64 else None
    if oracle is not None:
        operands = [inputs[x] if x in inputs else np.full(len(own), int(x)) for x in texts]
        truth.refine(oracle, operands, suspects(errors))
        errors = np.where(errors < PLAINLY_WRONG, truth.errors(theirs), errors)
    worst, own_error = errors.argmax(), truth.errors(own).max()
    if own_error > PLAINLY_WRONG:
        sys.exit(f"{row.formula}<{dtype}> is {own_error:.3g} ULP from its oracle in oracles.py")
    return Theirs(
        row.formula,
        dtype,
        version=torch.__version__.partition("+")[0],
        oracle="float64" if oracle is None else "mpmath",
        samples=int(counts.sum()),
        worst_ulp=float(f"{errors[worst]:.4g}"),
        ordinary_ulp=float(f"{errors[:EACH_SOURCE].max():.4g}"),
        lost=int((counts & ~np.isfinite(theirs)).sum()),
        lanewise_ulp=float(f"{own_error:.4g}"),
        worst_call=row.call.format(*(str(inputs[x][worst]) if x in inputs else x for x in texts)),
    )


def main() -> None:
    torch.set_num_threads(1)
    np.seterr(all="ignore")
    figures = []
    for row in rows():
        scale = scale_of(row)
        for dtype in measured_dtypes(row):
            if not pytorch_takes(row, dtype):
                figures.append(Theirs(row.formula, dtype))
            elif scale is None:
                print(f"{row.formula} needs a scale in oracles.py", file=sys.stderr)
            else:
                figures.append(measure(row, dtype, scale))
    write_theirs(figures)


if __name__ == "__main__":
    main()
