"""What the Python package takes as an input, and what it gives back."""

import importlib.resources
import sys
from fractions import Fraction

import lanewise
import numpy as np
import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from python_clients import assert_same

DTYPES = "? u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8 c8 c16"
LAYOUTS = {
    "packed": lambda a: a,
    "transposed": lambda a: a.T,
    "reversed": lambda a: a[::-1, ::-2],
    "broadcast": lambda a: np.broadcast_to(a[:1], (3, *a.shape)),
    "swapped": lambda a: a.astype(a.dtype.newbyteorder()),
    "swapped and strided": lambda a: a.astype(a.dtype.newbyteorder())[:, 1::2],
    "misaligned": lambda a: np.frombuffer(b"." + a.tobytes(), a.dtype, offset=1),
    "0-d": lambda a: a[1, 1, ...],
    "scalar": lambda a: a[1, 1],
    "empty": lambda a: a[:0],
}


def native(array):
    return np.array(array, array.dtype.newbyteorder("="))


def test_the_packages_descriptors_are_the_servers(bin_dir):
    ours = importlib.resources.files(lanewise) / "lanewise.binpb"
    files = [FileDescriptorSet.FromString(f.read_bytes()) for f in (ours, bin_dir / ours.name)]
    assert files[0] == files[1], "stale: client/python/lanewise/_wire.py says how to regenerate it"


def test_info_and_ops(client):
    info = client.info()
    assert info.version == lanewise.__version__
    assert info.devices[0].device == "cpu" and info.devices[0].workers > 0
    assert info.limits["expression_bytes"] == 16 << 10
    mul = client.ops()["mul"]
    assert "multiply" in mul.aliases and mul.forms[0].signature.startswith("mul(")
    assert "float32" in mul.forms[0].dtypes


@pytest.mark.parametrize("dtype", DTYPES.split())
def test_every_dtype_in_every_layout(client, dtype):
    values = np.random.default_rng(0).uniform(0, 100, (4, 6, 2)) @ [1, 1j]
    array = (values if "c" in dtype else values.real // 2).astype(dtype)
    for layout in LAYOUTS.values():
        assert_same(client.evaluate("x", x=layout(array)), native(layout(array)))


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("shape", [(2, 700_001), (1201, 1003)])
def test_large_inputs_in_every_layout(client, layout, shape):
    array = layout(np.random.default_rng(1).random(shape))
    assert_same(client.evaluate("-x", x=array), -native(array))


def test_sizes_around_each_change_of_path(client):
    data = np.random.default_rng(2).integers(0, 256, 5 << 20, np.uint8)
    for edge in (128, 16 << 10, 32 << 10, 1 << 20, 2 << 20, 4 << 20):
        for size in (edge - 40, edge - 1, edge, edge + 1):
            x = data[:size]
            outputs = client.evaluate("x, e, s, ~x", x=x, e=x[:0], s=x[:3])
            for output, expected in zip(outputs, (x, x[:0], x[:3], ~x), strict=True):
                assert_same(output, expected)


@pytest.mark.parametrize("size", [5, 3_000_000])
def test_bfloat16(client, size):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    x = np.random.default_rng(3).normal(size=2 * size).astype(bfloat16)[::2]
    doubled, widened = client.evaluate("x * 2, to(x, float32)", x=x)
    assert_same(doubled, x + x)
    assert_same(widened, x.astype(np.float32))


def test_results_that_numpy_cannot_hold(client, monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    lanewise._outputs._dtype.cache_clear()
    x = np.arange(20_000.0)
    requests = [lanewise.Request(text, x=x) for text in ("to(x, bfloat16), x", "-x")]
    refused, negated = client.evaluate_many(requests)
    assert isinstance(refused, lanewise.UnsupportedResult)
    assert_same(negated, -x)
    with client.stream() as stream:
        for caller in (client, stream):
            for x in (np.ones(3), np.ones(3_000_000, np.float32)):
                with pytest.raises(lanewise.UnsupportedResult, match="install ml_dtypes"):
                    caller.evaluate("to(x, bfloat16)", x=x)
            with pytest.raises(TypeError, match="complex64"):
                caller.evaluate("to(x, complex32)", x=[1j])
        kept = stream.keep("to(x, bfloat16)", x=[1.5])
        assert kept.dtype == "bfloat16"
        assert_same(stream.evaluate("to(x, float32)", x=kept), np.float32([1.5]))


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    def __dlpack__(self, **options):
        return vars(self)["__dlpack__"](**options)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ([[1, 2], [3, 4]], np.int64([[1, 2], [3, 4]])),
        ((0.5, 1), np.float64([0.5, 1])),
        ([True], np.bool_([True])),
        ([], np.float64([])),
        (range(3), np.int64([0, 1, 2])),
        ([2**63 + 1, 1], np.uint64([2**63 + 1, 1])),
        (np.longlong([7]), np.int64([7])),
        (OnlyDlpack(np.float32([1, 2])), np.float32([1, 2])),
    ],
)
def test_other_kinds_of_tensor(client, value, expected):
    assert_same(client.evaluate("x", x=value), expected)


@pytest.mark.parametrize(
    ("expression", "x", "number", "expected"),
    [
        ("x * n", np.float16([3]), 0.5, np.float16([1.5])),
        ("x * n", np.float32(3), 0.5, np.float32(1.5)),
        ("x * n", np.float32(3), np.float64(0.5), np.float64(1.5)),
        ("x + n", np.int8(3), 4, np.int8(7)),
        ("x + n", np.int8(3), np.int64(4), np.int64(7)),
        ("x + n", np.int64([0]), 2**53 + 1, np.int64([2**53 + 1])),
        ("x + n", np.int64([0]), -(2**63), np.int64([-(2**63)])),
        ("x + n", np.uint64([0]), 2**64 - 1, np.uint64([2**64 - 1])),
        ("x & n", np.bool_([1, 0]), True, np.bool_([1, 0])),
        ("where(n, x, 0)", np.int8([5]), False, np.int8([0])),
        ("x * (n * 0.1)", np.float64([1]), True, np.float64([0.1])),
        ("x * n", np.float32(2), 1 - 2j, np.complex64(2 - 4j)),
        ("add(x, x, alpha=n)", np.complex128([1]), 0.1j, np.complex128([1 + 0.1j])),
        ("n", 0, complex(-0.0, np.inf), np.complex128(complex(-0.0, np.inf))),
    ],
)
def test_literals_and_numpy_scalars(client, expression, x, number, expected):
    assert_same(client.evaluate(expression, x=x, n=number), expected)


@pytest.mark.parametrize(
    ("value", "kind", "words"),
    [
        (2**64, OverflowError, "pass a float"),
        (-(2**63) - 1, OverflowError, "pass a float"),
        ([2**63, -1], OverflowError, "neither int64 nor uint64"),
        ([2**64], OverflowError, "neither int64 nor uint64"),
        (np.ma.masked_array([1, 2], [0, 1]), TypeError, "masked"),
        ([[1.0, np.ma.masked]], TypeError, "masked"),
        (np.array([1, 2], object), TypeError, "Python objects"),
        (None, TypeError, "Python objects"),
        (Fraction(1, 3), TypeError, "Python objects"),
        ("1.5", TypeError, "dtype is str"),
        (np.zeros(2, "datetime64[s]"), TypeError, "dtype is datetime64"),
        (np.zeros(2, "i4,i4"), TypeError, "dtype is void"),
        ({"y": 1}, TypeError, "goes second"),
        ([[1], [2, 3]], ValueError, "inhomogeneous"),
    ],
)
def test_inputs_that_are_refused(value, kind, words):
    with pytest.raises(kind, match=f"input 'x': .*{words}"):
        lanewise.Request("x", x=value)


def test_any_name_can_be_an_input(client):
    inputs = {"device": [1], "timeout": 20, "outputs": 300, "self": 4000}
    assert client.evaluate("device + timeout + outputs + self", inputs, device="cpu") == 4321
    assert client.evaluate("expression + inputs + self", expression=1, inputs=20, self=300) == 321
    for name in ("device", "timeout"):
        with pytest.raises(TypeError, match="goes in a dict"):
            client.evaluate(name, **{name: np.ones(2)})
    with pytest.raises(TypeError, match="given twice"):
        client.evaluate("x", {"x": 1}, x=2)
    with pytest.raises(TypeError, match="need names"):
        client.evaluate("x", np.ones(2))
    with pytest.raises(ValueError, match="a name has"):
        client.evaluate("x", {"x = 1; y": True})


def test_errors_carry_the_servers_message(client):
    for flag in (1, True):
        with pytest.raises(lanewise.InvalidArgument, match="digamma") as caught:
            client.evaluate("y = x\n1 + digama(y) * flag", x=[1.0], flag=flag)
        assert "line 2, column 5" in str(caught.value)
        assert caught.value.code.name == "INVALID_ARGUMENT"
    with pytest.raises(lanewise.ResourceExhausted, match="limit of 16384"):
        client.evaluate("1" + " " * 20_000)
    with pytest.raises(ValueError, match="'gpu'"):
        client.evaluate("1", device="gpu")


def test_a_device_that_is_not_there(connect, start_server):
    client = connect(start_server("--device", "cpu").target)
    with pytest.raises(lanewise.FailedPrecondition, match="--device cpu"):
        client.evaluate("x + 1", x=[1], device="cuda")
