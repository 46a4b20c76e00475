"""The models of --models."""

import json
from pathlib import Path

import numpy as np
import pytest
import scipy.special
from open_inference import Door, described, request

EXAMPLE = Path(__file__).resolve().parents[2] / "deploy" / "models" / "example.json"
X = {"name": "x", "dtype": "float32", "shape": [-1]}
K = {"name": "k", "dtype": "int8", "values": [1, 2]}
MODEL = {"name": "m", "expression": "x * k", "inputs": [X], "constants": [K], "outputs": ["y"]}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "models.json"


@pytest.fixture
def serve(door, start_server, path):
    def start(*models):
        path.write_text(json.dumps({"models": models}))
        return Door(door.service, start_server("--models", path).target)

    return start


def test_the_example_prepares_images_and_reads_logits(door, start_server):
    door = Door(door.service, start_server(env={"LANEWISE_MODELS": str(EXAMPLE)}).target)
    assert [each.name for each in door.call("RepositoryIndex").models[:3]] == [
        "preprocess",
        "postprocess",
        "abs",
    ]
    metadata = door.call("ModelMetadata", {"name": "preprocess"})
    assert described(metadata.inputs) == [("images", "UINT8", [-1, -1, -1, 3])]
    assert described(metadata.outputs) == [("pixels", "FP16", [-1, 3, -1, -1])]
    rng = np.random.default_rng(0)
    images = rng.integers(0, 256, (2, 40, 30, 3), np.uint8)
    mean, std = np.float32([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
    expected = ((images / np.float32(255) - mean) / std).transpose(0, 3, 1, 2).astype(np.float16)
    pixels = door.infer("preprocess", images=images)["pixels"]
    np.testing.assert_array_equal(pixels, expected, strict=True)

    logits = rng.normal(0, 30, (4, 1000)).astype(np.float32)
    results, shares = door.infer("postprocess", logits=logits), scipy.special.softmax(logits, -1)
    np.testing.assert_allclose(results["probabilities"], shares, rtol=1e-5, atol=1e-30)
    np.testing.assert_allclose(results["confidence"], shares.max(-1), rtol=1e-5)

    for wrong in (images[0], images[..., :2]):
        code, message = door.refusal(request("preprocess", images=wrong))
        assert (code, "but must be [-1, -1, -1, 3]" in message) == ("INVALID_ARGUMENT", True)
    assert "no input 'mean'" in door.refusal(request("preprocess", images=images, mean=mean))[1]


def test_outputs_are_free_where_they_follow_a_free_dimension(serve):
    cases = [
        ("x * k", [-1], [2]),
        ("x * k", [-1, -1, 1], [-1, -1, 2]),
        ("transpose(x, 0, 1)", [-1, 5], [5, -1]),
        ("sum(x, dim=-1, keepdim=True)", [-1, -1], [-1, 1]),
        ("interleave(x, x)", [-1, 4], [-1, 8]),
        ("amax(deinterleave(x, 1), dim=-1)", [-1, -1], [-1]),
        ("complex(x, x)", [-1], [-1, 2]),
        ("x", [], []),
    ]
    door = serve(
        *(
            MODEL | {"name": f"m{i}", "expression": expression, "inputs": [X | {"shape": shape}]}
            for i, (expression, shape, _) in enumerate(cases)
        )
    )
    for i, (*_, shape) in enumerate(cases):
        assert door.call("ModelMetadata", {"name": f"m{i}"}).outputs[0].shape == shape, cases[i]


def test_constants_are_numbers_or_lists(serve):
    cases = [
        ({"dtype": "FP64", "values": 0.1}, np.float64(0.1)),
        ({"dtype": "uint64", "values": [2**64 - 1]}, np.uint64([2**64 - 1])),
        ({"dtype": "bool", "values": [[True], [False]]}, np.array([[True], [False]])),
        ({"dtype": "int8", "values": [1, -2.0], "shape": [2, 1]}, np.int8([[1], [-2]])),
        ({"dtype": "float16", "values": []}, np.float16([])),
        ({"dtype": "complex64", "values": [[1, 2], [3, 4]]}, np.float32([[1, 2], [3, 4]])),
    ]
    door = serve(
        *(
            MODEL | {"name": f"m{i}", "expression": "k", "inputs": [], "constants": [K | constant]}
            for i, (constant, _) in enumerate(cases)
        )
    )
    for i, (_, expected) in enumerate(cases):
        np.testing.assert_array_equal(door.infer(f"m{i}")["y"], expected, strict=True)


def test_a_model_hides_the_op_of_its_name(serve):
    door, x = serve(MODEL | {"name": "exp"}), np.float32([3, 4])
    assert door.infer("exp", x=x)["y"].tolist() == [3, 8]
    assert door.infer("exp_float32", x * 0)["OUTPUT0"].tolist() == [1, 1]
    assert [each.name for each in door.call("RepositoryIndex").models].count("exp") == 1


def test_a_file_from_windows_with_comments_works(door, start_server, path):
    text = "// Ours\n" + json.dumps({"models": [MODEL]}, indent="\t")
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    door = Door(door.service, start_server("--models", path).target)
    assert door.infer("m", x=np.float32([3]))["y"].tolist() == [3, 6]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"expression": "digama(x)"}, "column 1: unknown op 'digama'; did you mean 'digamma'?"),
        ({"expression": ["t = x", "t + z"]}, "line 2, column 5: unknown name 'z'"),
        ({"expression": 3}, "expression: expected a string"),
        ({"expression": "x, k"}, "outputs: the expression gives 2, but the list names 1"),
        ({"expression": "x, k", "outputs": ["y", "y"]}, "output 'y': the name is used twice"),
        ({"outputs": "y"}, "outputs: expected a list, but found the string 'y'"),
        ({"constant": []}, "unknown key 'constant'; the keys are: name, expression, inputs"),
        ({"inputs": [X | {"shape": [3]}]}, "cannot broadcast 'x' of shape [3] with 'k'"),
        ({"inputs": [X | {"shape": [-2]}]}, "input 'x': shape: expected a size, or -1 for any"),
        ({"inputs": [X | {"shape": [None]}]}, "or -1 for any, but found null"),
        ({"inputs": [X | {"shape": [1] * 17}]}, "input 'x': rank 17"),
        ({"inputs": [X | {"dtype": "float"}]}, "input 'x': dtype: expected a dtype such as"),
        ({"inputs": [X, {"dtype": "bool"}]}, "input 2: 'name' is missing"),
        ({"inputs": [X | {"name": "x-1"}]}, "input 'x-1' needs a name of letters"),
        ({"constants": [K, K | {"name": "x"}]}, "two inputs are named 'x'"),
        ({"constants": [K | {"values": [1, 300]}]}, "constant 'k': values: int8 cannot hold 300"),
        ({"constants": [K | {"values": [1, "2"]}]}, "expected a number, but found the string '2'"),
        ({"constants": [K | {"values": [[1], [2, 3]]}]}, "the lists are uneven"),
        ({"constants": [K | {"shape": [3]}]}, "the shape [3] needs 3 values, not 2"),
    ],
)
def test_a_wrong_model_stops_the_start_and_is_named(complaint, path, change, cause):
    path.write_text(json.dumps({"models": [MODEL | {"name": "good"}, MODEL | change]}))
    line = complaint("--models", path)
    assert line.startswith(f"lanewise-server: --models {path}: model 'm': ") and cause in line


def test_a_wrong_file_stops_the_start(complaint, path):
    assert "cannot open it: No such file" in complaint("--models", path)
    assert "cannot read it: Is a directory" in complaint("--models", path.parent)
    for data, cause in [
        (b"", "not JSON in UTF-8"),
        (b'{"models": [\n{},]}', "line 2, column 4"),
        ('{"models": []}'.encode("utf-16"), "not JSON in UTF-8"),
        (b'{"models": [], "models": []}', "the key 'models' twice"),
        (b"[" * 100_000 + b"]" * 100_000, "expected an object with the keys: models"),
        (json.dumps({"models": [MODEL] * 2}).encode(), "model 'm': the name is used twice"),
        (json.dumps({"models": [MODEL | {"name": "a\nb"}]}).encode(), r"model 'a\nb': name: "),
    ]:
        path.write_bytes(data)
        assert cause in complaint("--models", path)
