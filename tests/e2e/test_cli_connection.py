"""How `lanewise` reaches a server, and what it says of one."""

import re
import socket
import subprocess
import threading

import grpc
import pytest


def test_version_is_the_servers(bin_dir, lanewise):
    version = subprocess.check_output([bin_dir / "lanewise", "--version"], text=True).split()[1]
    info = lanewise("info").stdout
    assert re.search(rf"^version +{re.escape(version)}$", info, re.M)
    assert re.search(r"^cpu +\w+, \d+ thread", info, re.M)
    assert re.search(r"^  expression +16 KiB$", info, re.M)
    assert re.search(r"^  batch requests +4096$", info, re.M)
    assert re.search(r"^  kept tensors +\d+$", info, re.M)


def test_ops(lanewise, refusal):
    assert {"add", "mul"} <= {line.split()[0] for line in lanewise("ops").stdout.splitlines()}
    described = lanewise("ops", "multiply").stdout
    assert described.startswith("mul(") and " float32 " in described
    assert "maximum" in refusal("ops", "maxim")


def test_unix_socket(lanewise, start_server, tmp_path_factory):
    target = f"unix:{tmp_path_factory.mktemp('unix')}/s"
    start_server("--listen", target)
    assert lanewise("eval", "x + x", "x=2", target=target).stdout == "4.0\n"


@pytest.mark.parametrize("words", [["eval", "1"], ["ops"], ["info"], ["loadtest"]])
def test_a_closed_port(refusal, words):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        target = f"127.0.0.1:{closed.getsockname()[1]}"
        assert re.search(f"cannot reach {target}: .*refused", refusal(*words, target=target))


def test_a_port_that_never_answers(refusal):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "no answer" in refusal("info", target=f"127.0.0.1:{silent.getsockname()[1]}")


def test_a_call_that_never_ends(refusal, fake_server):
    released = threading.Event()
    target = fake_server(lambda request, context: released.wait(60))
    try:
        assert "within 100ms" in refusal("eval", "1", "--timeout", "100ms", target=target)
    finally:
        released.set()


@pytest.mark.parametrize(("pushback", "attempts"), [("1", 5), ("-1", 1), (None, 3)])
def test_retries_as_the_server_asks(lanewise, fake_server, wire, pushback, attempts):
    seen = []

    def evaluate(request, context):
        seen.append(request)
        if len(seen) == 5:
            return wire.EvaluateResponse(outputs=[request.inputs["x"]])
        if pushback:
            context.set_trailing_metadata([("grpc-retry-pushback-ms", pushback)])
        return context.abort(grpc.StatusCode.UNAVAILABLE, "full")

    done = lanewise("eval", "x", "x=1", target=fake_server(evaluate))
    assert len(seen) == attempts
    assert done.stdout + done.stderr == ("1.0\n" if attempts == 5 else "lanewise: full\n")


def test_bad_connection_flags(refusal, tmp_path):
    (tmp_path / "words").write_text("two words\n")
    assert "HOST:PORT" in refusal("info", target="50051")
    assert "No such file" in refusal("info", "--token-file", "missing")
    assert "line 1 is no token" in refusal("info", "--token-file", "words")
    assert "no certificate in PEM" in refusal("info", "--tls-ca", "words")
