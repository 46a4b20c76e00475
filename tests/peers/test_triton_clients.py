"""NVIDIA's own tritonclient and perf_analyzer, unchanged, against the Open Inference Protocol."""

import asyncio
import json
import queue
from pathlib import Path

import numpy as np
import pytest
import scipy.special
from certificates import Authority
from harness import serving
from triton_peer.analyzer import analyze
from tritonclient import grpc as triton
from tritonclient.grpc import aio
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "deploy" / "models" / "example.json"
X = np.random.default_rng(0).uniform(0.1, 10, 1000).astype(np.float32)


@pytest.fixture(scope="module")
def target(bin_dir):
    with serving(bin_dir, "--models", EXAMPLE) as server:
        yield server.target


@pytest.fixture
def client(target):
    with triton.InferenceServerClient(target) as connected:
        yield connected


def tensor(array, name="INPUT0"):
    datatype = np_to_triton_dtype(array.dtype)
    return triton.InferInput(name, array.shape, datatype).set_data_from_numpy(array)


def assert_digamma(result):
    expected = scipy.special.digamma(X.astype(np.float64))
    np.testing.assert_allclose(result.as_numpy("OUTPUT0"), expected, rtol=1e-6)


def test_health_and_metadata(client):
    assert client.is_server_live() and client.is_server_ready()
    assert client.is_model_ready("digamma", "1") and not client.is_model_ready("digama")
    assert client.get_server_metadata().name == "lanewise"
    assert client.get_model_metadata("preprocess", as_json=True)["outputs"] == [
        {"name": "pixels", "datatype": "FP16", "shape": ["-1", "3", "-1", "-1"]}
    ]
    assert client.get_model_config("digamma_float64", as_json=True)["config"]["input"] == [
        {"name": "INPUT0", "data_type": "TYPE_FP64", "dims": ["-1"]}
    ]
    index = client.get_model_repository_index().models
    assert {("preprocess", "READY"), ("digamma", "READY")} < {(m.name, m.state) for m in index}


def test_blocking_callback_and_asyncio_calls(client, target):
    def count():
        return client.get_inference_statistics("digamma").model_stats[0].inference_count

    async def with_asyncio():
        async with aio.InferenceServerClient(target) as other:
            return await other.infer("digamma", [tensor(X)])

    before, results = count(), queue.SimpleQueue()
    result = client.infer("digamma", [tensor(X)], request_id="7", priority=1, timeout=10**7)
    assert result.get_response().id == "7"
    assert_digamma(result)
    client.async_infer("digamma", [tensor(X)], lambda result, error: results.put(error or result))
    assert_digamma(results.get(timeout=60))
    assert_digamma(asyncio.run(with_asyncio()))
    assert count() == before + 3


@pytest.mark.parametrize(
    "dtype",
    [
        "bool",
        "uint8",
        "uint16",
        "uint32",
        "uint64",
        "int8",
        "int16",
        "int32",
        "int64",
        "float16",
        "bfloat16",
        "float32",
        "float64",
    ],
)
def test_every_datatype(client, dtype):
    a, b = X.astype(dtype), X[::-1].astype(dtype)
    result = client.infer(f"maximum_{dtype}", [tensor(a), tensor(b, "INPUT1")])
    np.testing.assert_array_equal(result.as_numpy("OUTPUT0"), np.maximum(a, b), strict=True)
    declared = client.get_model_config(f"maximum_{dtype}", as_json=True)["config"]["output"]
    assert declared[0]["data_type"] == "TYPE_" + np_to_triton_dtype(a.dtype)


def test_parameters_and_chosen_outputs(client):
    result = client.infer("polygamma", [tensor(X)], parameters={"n": 2}).as_numpy("OUTPUT0")
    np.testing.assert_allclose(result, scipy.special.polygamma(2, X.astype(float)), rtol=1e-5)
    result = client.infer("frexp", [tensor(X)], outputs=[triton.InferRequestedOutput("OUTPUT1")])
    assert result.as_numpy("OUTPUT0") is None
    assert np.array_equal(result.as_numpy("OUTPUT1"), np.frexp(X)[1])


def test_a_batch_of_images(client):
    images = np.random.default_rng(0).integers(0, 256, (32, 224, 224, 3), np.uint8)
    pixels = client.infer("preprocess", [tensor(images, "images")]).as_numpy("pixels")
    expected = (images / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    np.testing.assert_allclose(pixels, expected.transpose(0, 3, 1, 2), atol=1e-3)


def test_shared_memory_and_streams_are_refused_clearly(client):
    shared = triton.InferInput("INPUT0", [4], "FP32").set_shared_memory("region", 16)
    for attempt in (
        lambda: client.register_system_shared_memory("region", "/key", 16),
        lambda: client.infer("digamma", [shared]),
    ):
        with pytest.raises(InferenceServerException, match="shared memory is not supported"):
            attempt()
    errors = queue.SimpleQueue()
    client.start_stream(lambda result, error: errors.put(error))
    client.async_stream_infer("digamma", [tensor(X)])
    assert "call ModelInfer" in str(errors.get(timeout=60))


@pytest.mark.parametrize(
    ("model", "flags"),
    [
        ("digamma", ["--shape=INPUT0:256"]),
        ("add_float64", ["--shape=INPUT0:4,8", "--shape=INPUT1:8", "--concurrency-range=4"]),
        ("frexp", ["--shape=INPUT0:256", "--async", "--concurrency-range=8"]),
        ("sum", ["--shape=INPUT0:256", "--request-rate-range=200", "-x", "1"]),
        ("polygamma", ["--shape=INPUT0:256", "--request-parameter=n:2:int"]),
        ("preprocess", ["--shape=images:1,224,224,3"]),
    ],
)
def test_perf_analyzer_measures_a_model(client, target, model, flags):
    def counts():
        times = client.get_inference_statistics(model).model_stats[0].inference_stats
        return np.array([times.success.count, times.fail.count])

    before = counts()
    assert "Successful request count" in analyze(target, model, 0.6, *flags).log
    successes, failures = counts() - before
    assert successes > 0 and failures == 0


def test_perf_analyzer_validates_outputs(start_server, tmp_path):
    # It validates only outputs of a fixed shape.
    x = {"name": "x", "dtype": "FP32", "shape": [2]}
    model = {"name": "roots", "expression": "sqrt(x)", "inputs": [x], "outputs": ["y"]}
    (tmp_path / "models.json").write_text(json.dumps({"models": [model]}))
    target = start_server("--models", tmp_path / "models.json").target

    def run(expected):
        data = {"data": [{"x": [4.0, 9.0]}], "validation_data": [{"y": expected}]}
        (tmp_path / "data.json").write_text(json.dumps(data))
        return analyze(target, "roots", 0.6, f"--input-data={tmp_path / 'data.json'}")

    assert run([2.0, 3.0]).per_second > 0
    with pytest.raises(RuntimeError, match="match expected"):
        run([2.0, 4.0])


def test_both_pass_tls_and_a_token(start_server, tmp_path):
    authority = Authority(tmp_path)
    (tmp_path / "token").write_text("s3cret")
    flags = [*authority.issue("server").flags(), "--token-file", tmp_path / "token"]
    server = start_server(*flags)
    with triton.InferenceServerClient(
        server.target, ssl=True, root_certificates=authority.cert
    ) as client:
        assert client.is_server_ready()
        with pytest.raises(InferenceServerException, match="UNAUTHENTICATED"):
            client.infer("digamma", [tensor(X)])
        headers = {"authorization": "Bearer s3cret"}
        assert_digamma(client.infer("digamma", [tensor(X)], headers=headers))
    tls = ["--ssl-grpc-use-ssl", f"--ssl-grpc-root-certifications-file={authority.cert}"]
    token = ["-H", "authorization:Bearer s3cret"]
    assert analyze(server.target, "exp", 0.6, "--shape=INPUT0:256", *tls, *token).per_second > 0


def test_the_example_in_the_docs_runs(target, capsys):
    page = (ROOT / "docs" / "inference.md").read_text()
    code = page.partition("```python\n")[2].partition("```")[0]
    exec(code.replace("localhost:50051", target), {})
    assert capsys.readouterr().out.startswith("[-0.57721")
