"""The examples that use nothing but the contract. Those for Go and Java are in tests/slow."""

import base64
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
STUBS = ROOT / "client" / "examples" / "stubs"
PROTO = ["-I", ROOT / "proto", "lanewise/v1/tensor_service.proto"]
# They are float64, so the reply is over 4 MiB.
PRINTED = "1000000 values from 0.5 to 500.0\n"


def output(*words, **options):
    return subprocess.check_output(words, text=True, timeout=600, **options)


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


@needs("grpcurl")
def test_grpcurl(server):
    def evaluate(*request):
        return json.loads(output(STUBS / "evaluate.sh", server.target, *request))["outputs"][0]

    def zeros(*shape):
        data = base64.b64encode(np.zeros(shape).tobytes()).decode()
        return {"dtype": "DTYPE_FLOAT64", "shape": shape, "data": data}

    assert evaluate()["values"] == [0.5, 1, 1.5]
    large = {"expression": "a + b", "inputs": {"a": zeros(750, 1), "b": zeros(750)}}
    assert evaluate(json.dumps(large))["data"] == zeros(750, 750)["data"]


@needs("protoc", "grpc_python_plugin")
def test_python(server, tmp_path):
    plugin = f"--plugin=protoc-gen-grpc={shutil.which('grpc_python_plugin')}"
    output("protoc", plugin, f"--python_out={tmp_path}", f"--grpc_out={tmp_path}", *PROTO)
    script = shutil.copy(STUBS / "evaluate.py", tmp_path)
    assert output(sys.executable, "-E", script, server.target) == PRINTED


def test_cpp(server, bin_dir):
    assert output(bin_dir / "lanewise-example-stubs", server.target) == PRINTED
