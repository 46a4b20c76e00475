"""The examples for Go and Java, on the packages of debian-packages.txt."""

import os
import shutil
from pathlib import Path

from test_languages import PRINTED, PROTO, STUBS, needs, output

JARS = (
    "grpc-api grpc-context grpc-core grpc-netty grpc-protobuf grpc-protobuf-lite grpc-stub"
    " netty-buffer netty-codec netty-codec-http netty-codec-http2 netty-common netty-handler"
    " netty-resolver netty-transport protobuf guava gson perfmark-api geronimo-annotation-1.3-spec"
)


@needs("go", "protoc-gen-go", "protoc-gen-go-grpc")
def test_go(server, tmp_path):
    (tmp_path / "src").mkdir()
    mapping = "Mlanewise/v1/tensor_service.proto=example/lanewisev1"
    flags = [f"--{plugin}_out={mapping}:{tmp_path}/src" for plugin in ("go", "go-grpc")]
    output("protoc", *flags, *PROTO)
    env = {"GO111MODULE": "off", "CGO_ENABLED": "0", "GOPATH": f"{tmp_path}:/usr/share/gocode"}
    assert (
        output("go", "run", STUBS / "evaluate.go", server.target, env=os.environ | env) == PRINTED
    )


@needs("javac", "grpc_java_plugin")
def test_java(server, tmp_path):
    # Generated Java needs the runtime of its own version of protoc, so that is Debian's too.
    plugin = Path(shutil.which("grpc_java_plugin"))
    flags = [f"--plugin=protoc-gen-grpc={plugin}", "--java_out=.", "--grpc_out=."]
    output(plugin.with_name("protoc"), *flags, *PROTO, cwd=tmp_path)
    classes = ":".join([".", *(f"/usr/share/java/{name}.jar" for name in JARS.split())])
    output("javac", "-cp", classes, "-d", ".", STUBS / "Evaluate.java", cwd=tmp_path)
    assert output("java", "-cp", classes, "Evaluate", server.target, cwd=tmp_path) == PRINTED
