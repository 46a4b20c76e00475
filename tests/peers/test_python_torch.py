"""PyTorch's tensors as inputs of the Python package."""

import lanewise
import numpy as np
import pytest
import torch

DTYPES = "bool uint8 int8 int16 int32 int64 uint16 uint32 uint64 float16 float32 float64 complex128"


@pytest.fixture(scope="module")
def client(server):
    with lanewise.Client(server.target) as connected:
        yield connected


@pytest.mark.parametrize("dtype", DTYPES.split())
def test_dtypes_and_strides(client, dtype):
    tensor = torch.arange(24).reshape(4, 6).to(getattr(torch, dtype))
    for view in (tensor, tensor.T[1::2], tensor[1, 2], tensor[:0], tensor[0].expand(3, 6)):
        np.testing.assert_array_equal(client.evaluate("x", x=view), view.numpy(), strict=True)


@pytest.mark.filterwarnings("ignore:ComplexHalf")
@pytest.mark.parametrize("shape", [(3, 2), (2000, 1500)])
@pytest.mark.parametrize(("narrow", "wide"), [("bfloat16", "float32"), ("complex32", "complex64")])
def test_dtypes_that_numpy_lacks(client, shape, narrow, wide):
    torch.manual_seed(0)
    tensor = torch.randn(shape, dtype=getattr(torch, wide)).to(getattr(torch, narrow)).T
    expected = tensor.to(getattr(torch, wide)).numpy()
    np.testing.assert_array_equal(client.evaluate(f"to(x, {wide})", x=tensor), expected)
    with client.stream() as stream:
        assert stream.put(tensor).dtype == narrow


def test_gradients_and_lazy_views(client):
    assert client.evaluate("x * 2", x=torch.nn.Parameter(torch.tensor([1.5]))) == 3
    conjugate = torch.tensor([1 + 2j]).conj()
    assert client.evaluate("x", x=conjugate) == 1 - 2j
    assert client.evaluate("x", x=conjugate.imag) == -2


@pytest.mark.filterwarnings("ignore:.*(MaskedTensors|nested tensors)")
@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: torch.ones(2, device="meta"), r"\.cpu\(\)"),
        (lambda: torch.eye(2).to_sparse(), "dense"),
        (lambda: torch.nested.nested_tensor([torch.ones(1), torch.ones(2)]), "dense"),
        (lambda: torch.masked.masked_tensor(torch.ones(1), torch.tensor([False])), "dense"),
        (lambda: torch.ones(2).to(torch.float8_e5m2), "float8_e5m2"),
    ],
)
def test_tensors_that_are_refused(client, make, words):
    with pytest.raises(TypeError, match=f"input 'x': .*{words}"):
        client.evaluate("x", x=make())
