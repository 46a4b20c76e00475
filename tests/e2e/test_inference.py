"""Ops as models of the Open Inference Protocol."""

import grpc
import numpy as np
import pytest
from open_inference import (
    DATATYPES,
    DTYPES,
    described,
    outputs_of,
    parameters_of,
    request,
)

INVALID, MISSING = "INVALID_ARGUMENT", "NOT_FOUND"
X = np.random.default_rng(0).uniform(0.1, 10, (3, 5)).astype(np.float32)
TYPED_FIELDS = {
    "bool_contents": ["BOOL"],
    "int_contents": ["INT8", "INT16", "INT32"],
    "int64_contents": ["INT64"],
    "uint_contents": ["UINT8", "UINT16", "UINT32"],
    "uint64_contents": ["UINT64"],
    "fp32_contents": ["FP32"],
    "fp64_contents": ["FP64"],
}
# For the ops whose arguments have no default.
ARGUMENTS = {"dims": "[0]", "dtype": "float32", "dim0": 0, "dim1": 0}


def typed(model, datatype, shape, **contents):
    tensor = {"name": "INPUT0", "datatype": datatype, "shape": shape, "contents": contents}
    return {"model_name": model, "inputs": [tensor]}


def test_the_server_describes_itself(door, stub):
    assert door.call("ServerLive").live and door.call("ServerReady").ready
    metadata = door.call("ServerMetadata")
    assert (metadata.name, metadata.version) == ("lanewise", stub.info().version)
    assert "statistics" in metadata.extensions


@pytest.mark.parametrize(
    ("name", "inputs", "outputs"),
    [
        ("digamma", ["FP32"], ["FP32"]),
        ("digamma_float64", ["FP64"], ["FP64"]),
        ("digamma_int32", ["INT32"], ["FP64"]),
        ("multiply_bfloat16", ["BF16", "BF16"], ["BF16"]),
        ("bitwise_and", ["INT64", "INT64"], ["INT64"]),
        ("where_float16", ["BOOL", "FP16", "FP16"], ["FP16"]),
        ("frexp", ["FP32"], ["FP32", "INT32"]),
        ("polygamma", ["FP32"], ["FP32"]),
        ("take", ["FP32", "INT64"], ["FP32"]),
    ],
)
def test_a_name_declares_the_datatypes(door, name, inputs, outputs):
    assert door.call("ModelReady", {"name": name, "version": "1"}).ready
    metadata = door.call("ModelMetadata", {"name": name})
    assert (metadata.name, metadata.versions) == (name, ["1"])
    config = door.call("ModelConfig", {"name": name}).config
    assert (config.name, config.max_batch_size) == (name, 0)
    type_names = door.service.file.enum_types_by_name["DataType"].values_by_number
    for prefix, datatypes, declared, configured in [
        ("INPUT", inputs, metadata.inputs, config.input),
        ("OUTPUT", outputs, metadata.outputs, config.output),
    ]:
        expected = [(f"{prefix}{i}", datatype, [-1]) for i, datatype in enumerate(datatypes)]
        assert described(declared) == expected
        assert [
            (each.name, type_names[each.data_type].name.removeprefix("TYPE_"), each.dims)
            for each in configured
        ] == expected


def infer_with_needed_parameters(door, name, operands):
    try:
        return door.infer(name, *operands)
    except grpc.RpcError as error:
        _, found, needed = error.details().partition("parameters need: ")
        assert found, error.details()
    parameters = {key: ARGUMENTS.get(key, 1) for key in needed.split(", ")}
    return door.infer(name, *operands, parameters=parameters)


def test_every_op_is_listed_and_answers_as_it_declares(door, stub):
    names = [op.name for op in stub.method("ListOps")(b"", timeout=60).ops]
    assert [model.name for model in door.call("RepositoryIndex").models] == names
    for name in names:
        metadata = door.call("ModelMetadata", {"name": name})
        operands = [
            np.full(np.abs(shape), name != "take", DTYPES[datatype])
            for _, datatype, shape in described(metadata.inputs)
        ]
        results = infer_with_needed_parameters(door, name, operands)
        assert [(key, DATATYPES[value.dtype], value.ndim) for key, value in results.items()] == [
            (key, datatype, len(shape)) for key, datatype, shape in described(metadata.outputs)
        ], name


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (7,), (129,), (300, 1000)])
def test_results_have_the_bits_of_evaluate(door, stub, shape):
    rng = np.random.default_rng(1)
    a, b = (np.asarray(rng.uniform(0.1, 10, shape)) for _ in range(2))
    result = door.infer("igamma_float64", INPUT1=b, INPUT0=a)["OUTPUT0"]
    expected = stub.evaluate("igamma(a, b)", a=a, b=b)
    assert (result.shape, result.tobytes()) == (shape, expected.tobytes())


def test_inputs_broadcast(door):
    assert np.array_equal(door.infer("sub", X, X[0])["OUTPUT0"], X - X[0])


def test_the_reply_has_the_id_and_the_outputs_that_are_asked_for(door):
    x = np.tile(X, 5000)
    expected = dict(zip(["OUTPUT0", "OUTPUT1"], np.frexp(x), strict=True))
    for names in ([], ["OUTPUT1"], ["OUTPUT1", "OUTPUT0"]):
        reply = door.call("ModelInfer", request("frexp", x, outputs=names) | {"id": "é7"})
        assert (reply.model_name, reply.model_version, reply.id) == ("frexp", "1", "é7")
        assert [output.name for output in reply.outputs] == (names or list(expected))
        assert all(np.array_equal(got, expected[name]) for name, got in outputs_of(reply).items())


def test_fields_may_come_in_any_order(door):
    fields = request("sub", X, X * 3)
    first, second = ({"raw_input_contents": [data]} for data in fields.pop("raw_input_contents"))
    unknown_field = b"\xfa\x01\x02hi"
    data = unknown_field.join(door.encode("ModelInfer", part) for part in (first, fields, second))
    assert np.array_equal(outputs_of(door.call("ModelInfer", data))["OUTPUT0"], X - X * 3)


@pytest.mark.parametrize(
    ("field", "datatype"),
    [(field, name) for field, names in TYPED_FIELDS.items() for name in names],
)
def test_typed_inputs_get_a_raw_reply(door, field, datatype):
    dtype = DTYPES[datatype]
    ends = np.iinfo(dtype) if dtype.kind in "iu" else None
    x = np.array([[ends.min, 1], [ends.max, 7]] if ends else [[0, 0.1], [-2.5, 7]], dtype)
    fields = typed(f"flip_{dtype.name}", datatype, x.shape, **{field: x.ravel().tolist()})
    reply = door.call("ModelInfer", fields | {"parameters": parameters_of(dims="[0]")})
    assert outputs_of(reply)["OUTPUT0"].tobytes() == x[::-1].tobytes()


@pytest.mark.parametrize(
    ("name", "count", "parameters", "expression"),
    [
        ("polygamma", 1, {"n": 3}, "polygamma(3, x)"),
        ("add", 2, {"alpha": 0.1, "priority": 1}, "add(x, x, alpha=0.1)"),
        ("add", 2, {"alpha": "-2.5e+3", "triton_trace": True}, "add(x, x, alpha=-2500.0)"),
        ("div", 2, {"rounding_mode": "floor"}, "x // x"),
        ("gelu", 1, {"approximate": "tanh"}, "gelu(x, approximate='tanh')"),
        ("nan_to_num", 1, {}, "x"),
        ("hardtanh", 1, {"max_val": 5}, "minimum(x, 5)"),
        ("round", 1, {"decimals": 2}, "round(x, 2)"),
        ("sum", 1, {"dim": -1, "keepdim": True}, "sum(x, -1, True)"),
        ("permute", 1, {"dims": "[1, 0]"}, "transpose(x, 0, 1)"),
        ("to", 1, {"dtype": "int8"}, "to(x, int8)"),
        ("arange", 0, {"start": 2, "stop": 9, "step": 3}, "arange(2, 9, 3)"),
        ("exp", 1, {"tenant": "anything (at all)"}, "exp(x)"),
    ],
)
def test_parameters_are_the_other_arguments(door, stub, name, count, parameters, expression):
    result = door.infer(name, *[X] * count, parameters=parameters)["OUTPUT0"]
    np.testing.assert_array_equal(result, stub.evaluate(expression, x=X), strict=True)


def test_complex_tensors_have_a_last_dimension_of_two(door):
    metadata = door.call("ModelMetadata", {"name": "conj_complex128"})
    assert described(metadata.inputs) == [("INPUT0", "FP64", [-1, 2])]
    pairs = door.infer("complex", X, -X)["OUTPUT0"]
    assert np.array_equal(pairs, np.stack([X, -X], -1))
    assert np.array_equal(door.infer("imag_complex64", pairs)["OUTPUT0"], -X)


def test_statistics_count_a_models_requests(door):
    def counts():
        (found,) = door.call("ModelStatistics", {"name": "floor_divide_int16"}).model_stats
        times = found.inference_stats
        stages = [times.compute_input, times.queue, times.compute_infer, times.compute_output]
        assert {stage.count for stage in stages} == {times.success.count}
        return np.array([found.inference_count, found.execution_count, times.fail.count])

    before, ones = counts(), np.ones(4, np.int16)
    for _ in range(3):
        door.infer("floor_divide_int16", ones, ones)
    assert "by zero" in door.refusal(request("floor_divide_int16", ones, ones * 0))[1]
    assert (counts() - before).tolist() == [3, 3, 1]
    assert "floor_divide_int16" in [each.name for each in door.call("ModelStatistics").model_stats]


@pytest.mark.parametrize(
    ("name", "version", "cause"),
    [
        ("digama", "", "did you mean 'digamma'?"),
        ("", "", "no such model"),
        ("digamma_float128", "", "no such model"),
        ("bitwise_and_float32", "", "bitwise_and takes no inputs of float32"),
        ("digamma", "2", "no version '2', only 1"),
    ],
)
def test_an_unknown_model_is_not_found(door, name, version, cause):
    assert not door.call("ModelReady", {"name": name, "version": version}).ready
    for method in ("ModelMetadata", "ModelConfig"):
        assert door.refusal({"name": name, "version": version}, method)[0] == MISSING
    code, message = door.refusal(request(name, X) | {"model_version": version})
    assert (code, message.startswith(f"model '{name}': "), cause in message) == (
        MISSING,
        True,
        True,
    )


def test_a_bad_request_is_explained(door):
    good = request("exp", X)
    (tensor,) = good["inputs"]
    for fields, cause in [
        (request("exp", X.astype(float)), "'FP64', but must be FP32; try the model 'exp_float64'"),
        (good | {"inputs": [tensor | {"datatype": "BYTES"}]}, "'BYTES', but must be FP32"),
        (good | {"inputs": [tensor | {"shape": [-1]}]}, "negative"),
        (good | {"raw_input_contents": [bytes(8)]}, "needs 60 bytes of data, but has 8"),
        (good | {"raw_input_contents": [b"", b""]}, "has 2 entries for 1 inputs"),
        (good | {"raw_input_contents": []}, "needs 15 values in fp32_contents, but has 0"),
        (good | {"inputs": [tensor | {"contents": {"fp32_contents": [1]}}]}, "it has contents"),
        (good | {"inputs": [tensor] * 2, "raw_input_contents": [X.tobytes()] * 2}, "given twice"),
        (request("exp", x=X), "there is no input 'x'; there are: INPUT0"),
        (request("add", X), "input 'INPUT1' is missing"),
        (request("add", X, X.T), "cannot broadcast 'INPUT0' of shape [3, 5] with 'INPUT1'"),
        (request("exp", X, outputs=["y"]), "there is no output 'y'; there are: OUTPUT0"),
        (request("exp", X, outputs=["OUTPUT0"] * 2), "asked for twice"),
        (request("abs_complex64", X), "needs a last dimension of 2"),
        (request("polygamma", X), "parameters need: n"),
        (request("polygamma", X, parameters={"n": 900}), "200"),
        (request("add", X, X, parameters={"alpah": 2}), "no parameter 'alpah'; there are: alpha"),
        (request("add", X, X, parameters={"alpha": "1), exp(2"}), "is no number, name or list"),
        (typed("abs_int8", "INT8", [2], int_contents=[1, 200]), "int8 cannot hold 200"),
        (typed("exp", "FP32", [1], fp64_contents=[1]), "needs 1 values in fp32_contents"),
        (typed("exp_float16", "FP16", [1], fp32_contents=[1]), "send it in raw_input_contents"),
    ]:
        code, message = door.refusal(fields)
        assert code == INVALID and cause in message, message
        assert message.startswith(f"model '{fields['model_name']}': ")


def test_bytes_that_are_no_request_are_refused(door):
    for size in (15, 100_000):
        whole = door.encode("ModelInfer", request("exp", np.ones(size, np.float32)))
        for data in (whole[:-1], whole[:9], whole + b"\x00", whole + b"\x3a\xff\xff\xff\xff\x07"):
            assert door.refusal(data) == (
                INVALID,
                "the bytes are not a valid inference.ModelInferRequest",
            )


def test_what_is_not_served_says_so(door):
    good, region = request("exp", X), parameters_of(shared_memory_region="r")
    top_three = parameters_of(classification=3)
    for method, fields, cause in [
        ("ModelInfer", good | {"inputs": [good["inputs"][0] | {"parameters": region}]}, "shared"),
        ("ModelInfer", good | {"outputs": [{"name": "OUTPUT0", "parameters": region}]}, "shared"),
        ("ModelInfer", good | {"outputs": [{"parameters": top_three}]}, "classification"),
        ("SystemSharedMemoryRegister", b"", "shared memory is not supported"),
        ("CudaSharedMemoryRegister", b"", "shared memory is not supported"),
        ("RepositoryModelLoad", b"", "--models"),
        ("ModelStreamInfer", b"", "call ModelInfer"),
    ]:
        code, message = door.refusal(fields, method)
        assert code == "UNIMPLEMENTED" and cause in message, message
