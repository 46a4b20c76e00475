"""Names, dtypes and shapes are PyTorch's, and values are near its own.

Lanewise takes whatever call PyTorch takes on the CPU, and may take more. The rules by which it
differs on purpose are under "Departures".
"""

import itertools
import re
from ast import literal_eval
from dataclasses import dataclass

import numpy as np
import pytest
import torch
from peers import TORCH, disagreement, function_of, literal_for, materialised, random_tensor
from probe import DTYPES, Backend, Job, RefusedError, Row, dtype_name, rows

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BACKEND = Backend(threads=1)
LITERALS = [True, 2, 2.5, 2 + 1j]
OPERATORS = "+ - * / // % ** & | ^ << >> == != < <= > >="
CONDITION = torch.tensor([True, False]).reshape(2, 1)
INTEGERS = [dtype for dtype in DTYPES if "int" in dtype]
# For each operand in turn, so that they broadcast.
SHAPES = [(2, 1), (3,), (2, 1, 1), (1,), (1,)]


def is_whole(dtype):
    return not (dtype.is_floating_point or dtype.is_complex)


def tensor(dtype, shape):
    """Small values that every dtype holds, and that no integer op refuses."""
    counts = torch.arange(1, np.prod(shape, dtype=int) + 1).reshape(shape)
    kind = getattr(torch, dtype)
    if kind.is_complex:
        return (counts * (0.5 + 0.25j)).to(kind)
    return (counts if is_whole(kind) else counts * 0.75).to(kind)


# Departures


def default_float(inputs):
    """Integers that promote to 32 or 64 bits become float64, and so do literals on their own."""
    whole = [x for x in inputs.values() if dtype_name(x) in INTEGERS]
    deciding = [x for x in whole if x.dim() > 0] or whole
    is_wide = not inputs or np.result_type(bool, *map(dtype_name, deciding)).itemsize >= 4
    return torch.float64 if is_wide else torch.float32


def in_our_dtypes(expression, result):
    """complex64 stands in for a pair of bfloat16, and any and all give bool for uint8 too."""
    if expression.startswith(("any(", "all(")):
        return result.bool()
    return result if dtype_name(result) in DTYPES else result.to(torch.complex64)


def in_single_precision(x):
    """The half types are computed in float32, and rounded once."""
    wider = {"float16": torch.float32, "bfloat16": torch.float32, "complex32": torch.complex64}
    return x.to(wider.get(dtype_name(x), x.dtype))


def may_refuse(inputs, message):
    """uint64 has no common dtype with a signed one, and a 0-d tensor has no dimension to name."""
    dtypes = set(map(dtype_name, inputs.values()))
    if "uint64" in dtypes and any(dtype.startswith("int") for dtype in dtypes):
        return "does not take the dtypes" in message
    return "dimension" in message and all(x.dim() == 0 for x in inputs.values())


# Both sides


def ours(expression, inputs):
    job = Job(BACKEND, expression, inputs)
    job.run()
    return job.outputs()


def run_pytorch(expression, inputs):
    """Its results, or None if it does not take the call."""
    try:
        result = function_of(expression, TORCH, list(inputs))(**inputs)
    except (TypeError, RuntimeError, IndexError):
        return None
    return [
        in_our_dtypes(expression, materialised(x))
        for x in (result if isinstance(result, tuple) else [result])
    ]


def theirs(expression, inputs):
    """Like `run_pytorch`, with the departures."""
    torch.set_default_dtype(default_float(inputs))
    try:
        results = run_pytorch(expression, inputs)
        wider = {name: in_single_precision(x) for name, x in inputs.items()}
        if results and any(wider[name] is not x for name, x in inputs.items()):
            values = run_pytorch(expression, wider)
            return [value.to(x.dtype) for value, x in zip(values, results, strict=True)]
        return results
    finally:
        torch.set_default_dtype(torch.float32)


def spec(x):
    return f"{dtype_name(x)}{list(x.shape)}"


def difference(expression, inputs, want, share=0):
    """How Lanewise's results differ from `want` in more than `share` of their values, if at all."""
    try:
        got = ours(expression, inputs)
    except RefusedError as refusal:
        excused = may_refuse(inputs, str(refusal))
        return None if excused else f"{refusal}; PyTorch gives {spec(want[0])}"
    if list(map(spec, got)) != list(map(spec, want)):
        return f"{list(map(spec, got))}; PyTorch gives {list(map(spec, want))}"
    if any(a.numel() and disagreement(a, b) > share for a, b in zip(got, want, strict=True)):
        return f"{got}; PyTorch gives {want}"
    return None


def expect_agreement(cases, share=0):
    faults, compared = [], 0
    for expression, inputs in cases:
        want = theirs(expression, inputs)
        if want is None:
            continue
        compared += 1
        if fault := difference(expression, inputs, want, share):
            faults.append(f"{expression} on {', '.join(map(spec, inputs.values()))}: {fault}")
    assert compared > 0, "PyTorch takes none of the calls"
    assert not faults, f"{len(faults)} of {compared} calls differ:\n" + "\n".join(faults)


# Ops of elements


@dataclass(frozen=True)
class Form:
    """One way to call a row, such as "add(input, other, *, alpha)"."""

    text: str
    row: Row

    @property
    def name(self):
        return self.text.partition("(")[0]

    @property
    def tensor_count(self):
        return sum(operand.kind == "tensor" for operand in self.row.operands)

    def arguments(self, choices):
        """Each parameter's name and value, and whether it is an option that follows the tensors."""
        operands, chosen = iter(self.row.operands), iter(choices)
        for i, (name, default) in enumerate(re.findall(r"[( ](\w+)=?([^,)]*)", self.text)):
            if default == "None" or default.startswith("'"):
                yield name, literal_eval(default), "*" in self.text
            elif (operand := next(operands)).kind == "literal":
                yield name, int(literal_for(operand)), i > 0
            else:
                yield name, next(chosen) if operand.kind == "tensor" else CONDITION, False

    def case(self, choices, by_keyword=False):
        """The call and its inputs, given a tensor or a literal for each operand that promotes."""
        texts, inputs = [], {}
        for name, value, is_option in self.arguments(choices):
            if isinstance(value, torch.Tensor):
                inputs[name] = value
            text = name if name in inputs else repr(value)
            texts.append(f"{name}={text}" if by_keyword or is_option else text)
        return f"{self.name}({', '.join(texts)})", inputs

    def alike(self, by_keyword=False):
        """A case for each dtype."""
        return [self.case([tensor(d, (3,))] * self.tensor_count, by_keyword) for d in DTYPES]


FORMS = [Form(text, row) for row in rows() if row.call for text in row.forms]
SHARED = {form.text: form for form in FORMS if any(theirs(*case) for case in form.alike())}
CHOICES = [
    [tensor(dtype, own) for own in (shape, ()) for dtype in DTYPES] + LITERALS for shape in SHAPES
]


def is_emulated(name):
    return TORCH[name].__name__ == "<lambda>"


def ordinary_tensors(row, dtype):
    operands = [operand for operand in row.operands if operand.kind == "tensor"]
    return [random_tensor(dtype, (2000,), operand.low, operand.high) for operand in operands]


def combinations(count):
    """Every pair of a dimensioned tensor, a 0-d tensor or a literal, of every dtype.

    Operands after the second are of the second's kind and dtype.
    """
    for pair in itertools.product(range(len(CHOICES[0])), repeat=min(count, 2)):
        choices = [CHOICES[i][pair[min(i, 1)]] for i in range(count)]
        if any(isinstance(choice, torch.Tensor) for choice in choices):
            yield choices


@pytest.mark.parametrize("text", SHARED)
def test_promotion_and_broadcasting(text):
    form = SHARED[text]
    expect_agreement(form.case(choices) for choices in combinations(form.tensor_count))


@pytest.mark.parametrize("text", [x for x in SHARED if not is_emulated(SHARED[x].name)])
def test_keywords(text):
    expect_agreement(SHARED[text].alike(by_keyword=True))


@pytest.mark.parametrize("text", SHARED)
def test_values_over_the_ordinary_domain(text):
    torch.manual_seed(0)
    expect_agreement(
        (
            form.case(ordinary_tensors(form.row, dtype))
            for form in FORMS
            if form.text == text
            for dtype in form.row.dtypes
        ),
        share=0.005,
    )


def test_a_form_that_pytorch_does_not_take_is_an_op_that_it_lacks():
    """The exceptions are the array API's clamp without bounds, and SciPy's Riemann zeta."""
    unshared = {form.text for form in FORMS if TORCH.get(form.name)} - set(SHARED)
    assert unshared == {"clamp(input, min=None, max=None)", "zeta(input)"}


@pytest.mark.parametrize("operator", OPERATORS.split())
def test_operators(operator):
    cases = map(SHARED["add(input, other)"].case, combinations(2))
    expect_agreement((x.removeprefix("add").replace(",", operator), inputs) for x, inputs in cases)


@pytest.mark.parametrize(("first", "second"), list(itertools.combinations(INTEGERS, 2)))
def test_integers_promote_as_in_numpy_short_of_a_float(first, second):
    inputs = {"a": tensor(first, (3,)), "b": tensor(second, (3,))}
    want = np.promote_types(first, second)
    if want.kind == "f":
        with pytest.raises(RefusedError, match="does not take the dtypes"):
            ours("a + b", inputs)
    else:
        assert [dtype_name(x) for x in ours("a + b, b + a", inputs)] == [want.name] * 2


# Defaults, and ops that are calls of others

CALLS = [
    *(f"{name}(x)" for name in ("leaky_relu", "elu", "celu", "gelu", "softplus", "rrelu")),
    *(f"{name}(x)" for name in ("hardtanh", "hardshrink", "softshrink", "nan_to_num")),
    "addcmul(x, x, x)",
    "addcdiv(x, x, x)",
    "float_power(x, 2)",
    "float_power(2, x)",
    "float_power(input=x, exponent=x)",
    "float_power(x, 1j)",
    "hardtanh(x, min_val=0.0, max_val=2.0)",
    "isclose(x, x * (1 + 2 ** -20))",
    "logit(x / 8, eps=0.25)",
    "nan_to_num(log(x - x), nan=0.5, posinf=None, neginf=7)",
    "rrelu(x, lower=0.25, upper=0.75)",
    "rsub(x, 3)",
    "rsub(x, other=x, alpha=2)",
    "softplus(x, threshold=1)",
]


@pytest.mark.parametrize("expression", CALLS)
def test_calls(expression):
    inputs = [tensor(d, (5,)) for d in DTYPES] + [-tensor(d, (5,)) for d in DTYPES if "float" in d]
    expect_agreement((expression, {"x": x}) for x in inputs)


@pytest.mark.parametrize("shape", [(2, 3), (2, 3, 3), (3, 3, 2, 4)])
def test_prelu_weighs_channels(shape):
    x = -tensor("float32", shape)
    expect_agreement(("prelu(x, w)", {"x": x, "w": tensor("float32", (n,))}) for n in (1, 3))


# Layout and reductions

LAYOUT = [
    "flip(x, [0])",
    "flip(x, [-1, 0])",
    "flip(x, [])",
    "flip(input=x, dims=[1])",
    "transpose(x, 0, -1)",
    "transpose(input=x, dim0=1, dim1=1)",
    "permute(x, [])",
    "permute(x, [-1, 0])",
    "permute(input=x, dims=[2, 0, 1])",
    "interleave(x, flip(x, [0]))",
    "deinterleave(x, 0)",
    "deinterleave(x, 1)",
]
REDUCTIONS = [
    call
    for row in rows()
    if any("dim=" in form for form in row.forms)
    for call in (
        f"{row.name}(x)",
        f"{row.name}(input=x, dim=-1)",
        f"{row.name}(x, -1, keepdim=True)",
    )
]


@pytest.mark.parametrize("expression", LAYOUT + REDUCTIONS)
def test_layout_and_reductions(expression):
    full, empty = [(), (5,), (2, 3), (2, 1, 4)], [(0, 3), (3, 0)]
    # On empty tensors, PyTorch lets through dtypes that it has no kernel for.
    dtypes = [d for d in DTYPES if any(theirs(expression, {"x": tensor(d, s)}) for s in full)]
    expect_agreement((expression, {"x": tensor(d, s)}) for d in dtypes for s in full + empty)


@pytest.mark.parametrize("index", [-1, [0, -6, 5], [[1], [2]], []])
def test_take(index):
    indices = torch.tensor(index, dtype=torch.int64)
    inputs = ({"x": tensor(dtype, (2, 3)), "i": indices} for dtype in DTYPES)
    expect_agreement(("take(input=x, index=i)", each) for each in inputs)


@pytest.mark.parametrize("dtype", DTYPES)
def test_to(dtype):
    expect_agreement((f"to(x, {dtype})", {"x": tensor(own, (2, 3))}) for own in DTYPES)


@pytest.mark.parametrize("bounds", ["5", "2, 9", "9, 2, -3", "3, 3", "start=1, end=4, step=2"])
def test_arange(bounds):
    expect_agreement((f"arange({bounds}, dtype={dtype})", {}) for dtype in [None, *DTYPES])


def test_arange_of_floats():
    expect_agreement((f"arange(-1, 2, 0.3, dtype={dtype})", {}) for dtype in [None, "float32"])
