"""Each peer's quickest way to evaluate an expression.

A maker gives None if its peer has no such op, and raises ImportError if the peer is not installed.
"""

import ast
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import peers
import torch

from kernel_bench.inputs import Tensors

Runner = Callable[[], Any]

ORDERING = ("maximum(", "minimum(", "fmax(", "fmin(", "clamp")


def eager(expression: str, tensors: Tensors) -> Runner | None:
    return peers.runner(expression, peers.TORCH, tensors)


def compiled(expression: str, tensors: Tensors) -> Runner | None:
    function = peers.function_of(expression, peers.TORCH, list(tensors))

    def row_major(*arguments: Any) -> Any:
        result = function(*arguments)
        return result if isinstance(result, tuple) else result.contiguous()

    torch.compiler.reset()  # After a few compiles of one function it would fall back to eager.
    return functools.partial(
        torch.compile(row_major, fullgraph=True, dynamic=False), *tensors.values()
    )


def with_numpy(expression: str, tensors: Tensors) -> Runner | None:
    if any(x.dtype in (torch.bfloat16, torch.complex32) for x in tensors.values()):
        return None
    # NumPy orders complex numbers by their real parts, and Lanewise by their moduli.
    if expression.startswith(ORDERING) and any(x.is_complex() for x in tensors.values()):
        return None
    return peers.runner(expression, peers.NUMPY, {name: x.numpy() for name, x in tensors.items()})


class _ForNumexpr(ast.NodeTransformer):
    """Writes assignments out, and names float literals, which numexpr would take as float64."""

    def __init__(self, arrays: dict[str, Any]) -> None:
        self._arrays = arrays
        self._dtype = np.result_type(*arrays.values())
        self._assigned: dict[str, ast.AST] = {}

    def visit_Assign(self, node: Any) -> None:
        self._assigned[node.targets[0].id] = self.visit(node.value)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return self._assigned.get(node.id, node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if not isinstance(node.value, float):
            return node
        name = f"literal{len(self._arrays)}"
        self._arrays[name] = self._dtype.type(node.value)
        return ast.Name(name)


def with_numexpr(expression: str, tensors: Tensors) -> Runner | None:
    import numexpr

    numexpr.set_num_threads(torch.get_num_threads())
    tree = ast.parse(expression.replace("asin(", "arcsin("))
    called = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    if not called <= numexpr.expressions.functions.keys():
        return None
    arrays = {name: x.numpy() for name, x in tensors.items()}
    result = _ForNumexpr(arrays).visit(tree).body[0].value
    texts = [ast.unparse(x) for x in (result.elts if isinstance(result, ast.Tuple) else [result])]
    return lambda: tuple(numexpr.evaluate(text, arrays) for text in texts)


def _in_cupy(tensors: Tensors) -> tuple[dict[str, Any], dict[str, Any]]:
    import cupy
    import cupyx.scipy.special

    names = peers.array_namespace(cupy, cupyx.scipy.special)
    return names, {name: cupy.from_dlpack(x) for name, x in tensors.items()}


def with_cupy(expression: str, tensors: Tensors) -> Runner | None:
    import cupy

    names, arrays = _in_cupy(tensors)
    function = peers.function_of(expression, names, list(arrays))

    def row_major() -> Any:
        result = function(*arrays.values())
        return result if isinstance(result, tuple) else cupy.ascontiguousarray(result)

    return row_major


def with_cupy_fuse(expression: str, tensors: Tensors) -> Runner | None:
    import cupy

    if "permute" in expression:
        return None
    names, arrays = _in_cupy(tensors)
    fused = cupy.fuse(kernel_name="fused")(peers.function_of(expression, names, list(arrays)))
    return functools.partial(fused, *arrays.values())


MAKERS: dict[str, Callable[[str, Tensors], Runner | None]] = {
    "pytorch": eager,
    "numpy": with_numpy,  # With SciPy.
    "torch.compile": compiled,
    "numexpr": with_numexpr,
    "cupy": with_cupy,
    "cupy.fuse": with_cupy_fuse,
}
