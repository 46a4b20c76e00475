"""TLS, client certificates and tokens, and what the server says of them."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from admin import check_health, fetch, watch_health
from calls import SERVICE, Stream, Stub, wait_until
from certificates import Authority

TOKEN = "s3cret-Token"
REFLECTION = "/grpc.reflection.{}.ServerReflection/ServerReflectionInfo"
GUARDED = [
    *(SERVICE + name for name in ("Evaluate", "EvaluateBatch", "EvaluateStream")),
    *(SERVICE + name for name in ("ListOps", "GetServerInfo")),
    *(REFLECTION.format(version) for version in ("v1", "v1alpha")),
]


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path)


@pytest.fixture
def token_file(tmp_path):
    (tmp_path / "token").write_text(TOKEN + "\n")
    return tmp_path / "token"


def status_of(stub, header=None, path=SERVICE + "GetServerInfo"):
    metadata = [("authorization", header)] if header else []
    call = stub.channel.unary_stream(path)(b"", timeout=30, metadata=metadata)
    try:
        list(call)
    finally:
        return call.code().name  # noqa: B012 (the status is all that matters)


def test_every_method_but_health_needs_the_token(wire, start_server, token_file):
    server = start_server("--token-file", token_file)
    stub = Stub(wire, server.target)
    wrong = [None, TOKEN, "Basic " + TOKEN, "Bearer ", f"Bearer {TOKEN}x", "Bearer " + TOKEN[:-1]]
    for path in GUARDED:
        assert {status_of(stub, header, path) for header in wrong} == {"UNAUTHENTICATED"}
        assert status_of(stub, "bearer " + TOKEN, path) in ("OK", "INVALID_ARGUMENT")
    assert check_health(stub) == next(watch_health(stub)) == "SERVING"
    assert "Refused ipv4:127.0.0.1" in server.log()
    assert TOKEN[:-1] not in server.log() + fetch(server, "/metrics")[1]


def test_a_call_with_no_token_is_not_read(wire, start_server, token_file):
    server = start_server("--token-file", token_file)
    stub = Stub(wire, server.target)
    assert stub.refusal(stub.request("x", x=np.zeros(1 << 22)))[0] == "UNAUTHENTICATED"
    assert "lanewise_received_bytes_total 0\n" in fetch(server, "/metrics")[1]


def test_tokens_are_added_and_revoked_without_a_restart(wire, start_server, token_file):
    server = start_server("--token-file", token_file)
    stub = Stub(wire, server.target)
    token_file.write_bytes(f"\ufeff# For the new team\r\n  next \r\n\r\n{TOKEN}".encode())
    wait_until(lambda: status_of(stub, "Bearer next") == "OK")
    assert status_of(stub, "Bearer " + TOKEN) == "OK"
    token_file.unlink()
    wait_until(lambda: "Could not reload --token-file" in server.log())
    assert status_of(stub, "Bearer next") == "OK"
    token_file.write_text("")
    wait_until(lambda: status_of(stub, "Bearer next") == "UNAUTHENTICATED")
    assert status_of(stub) == "UNAUTHENTICATED"


def test_tls_takes_only_tls(wire, start_server, authority):
    target = start_server(*authority.issue("server").flags()).target
    assert Stub(wire, target, tls=authority.credentials()).evaluate("6 * 7") == 42
    assert status_of(Stub(wire, target)) == "UNAVAILABLE"


def test_mutual_tls_takes_only_its_authoritys_clients(wire, start_server, authority, tmp_path):
    clients, others = Authority(tmp_path, "clients"), Authority(tmp_path, "others")
    trusted = shutil.copy(clients.cert, tmp_path / "trusted")
    target = start_server(*authority.issue("server").flags(), "--tls-client-ca", trusted).target

    def status_as(identity):
        return status_of(Stub(wire, target, tls=authority.credentials(identity)))

    known, stranger = clients.issue("one"), others.issue("one")
    assert [status_as(each) for each in (known, stranger, None)] == ["OK", *["UNAVAILABLE"] * 2]
    shutil.copy(others.cert, trusted)
    wait_until(lambda: status_as(stranger) == "OK")
    assert status_as(known) == "UNAVAILABLE"


def test_a_certificate_rotates_with_no_gap_and_cuts_no_stream(
    wire, start_server, authority, tmp_path
):
    successor = Authority(tmp_path, "successor")
    served, renewed = authority.issue("server"), successor.issue("server")
    server = start_server(*served.flags())

    def status_trusting(issuer):
        return status_of(Stub(wire, server.target, tls=issuer.credentials()))

    stub = Stub(wire, server.target, tls=authority.credentials())
    stream = Stream(stub)
    assert stream.ask({"put": {"name": "k", "tensor": stub.tensor([7])}}).status.code == 0
    shutil.copy(renewed.cert, served.cert)
    wait_until(lambda: "the key is not that of the first certificate" in server.log())
    assert status_trusting(authority) == "OK"
    shutil.copy(renewed.key, served.key)
    wait_until(lambda: status_trusting(successor) == "OK")
    assert status_trusting(authority) == "UNAVAILABLE"
    assert stream.values({"fetch": {"name": "k"}}).tolist() == [7]
    stream.close()


def test_beyond_loopback_needs_tls_and_a_check_of_callers(complaint, authority, token_file):
    tls, token = authority.issue("server").flags(), ["--token-file", token_file]
    # A missing GPU stops the server after the check, and before it listens.
    everywhere = ["--listen", "0.0.0.0:0", "--device", "cuda"]
    for flags in ([], tls, token, ["--tls-client-ca", authority.cert]):
        assert "--insecure" in complaint(*everywhere, *flags)
    for flags in (["--insecure"], [*tls, *token], [*tls, "--tls-client-ca", authority.cert]):
        assert "--device cuda: " in complaint(*everywhere, *flags)


def test_a_bad_file_is_named_with_its_cause(complaint, authority, tmp_path):
    own, other = authority.issue("server"), authority.issue("other")
    locked, cut, wide, empty = (tmp_path / name for name in ("locked", "cut", "wide", "empty"))
    encrypt = ["openssl", "pkey", "-aes128", "-passout", "pass:word", "-in", own.key]
    subprocess.run([*encrypt, "-out", locked], check=True)
    cut.write_text(own.cert.read_text() + other.cert.read_text()[:300])
    wide.write_text(TOKEN, encoding="utf-16")
    empty.write_text("\n")
    for flags, cause in [
        (["--tls-cert", own.cert], "both --tls-cert and --tls-key"),
        (["--tls-client-ca", authority.cert], "both --tls-cert and --tls-key"),
        (["--tls-cert", tmp_path / "none", "--tls-key", own.key], "none: cannot read it"),
        (["--tls-cert", own.key, "--tls-key", own.cert], "there is no certificate"),
        (["--tls-cert", cut, "--tls-key", own.key], "certificate 2 is damaged"),
        (["--tls-cert", own.cert, "--tls-key", other.key], "not that of the first certificate"),
        (["--tls-cert", own.cert, "--tls-key", locked], "without a password"),
        ([*own.flags(), "--tls-client-ca", empty], "--tls-client-ca"),
        (["--token-file", empty], "holds no token"),
        (["--token-file", wide], "line 1 is no token"),
        (["--token-file", tmp_path], "cannot read it as a file"),
        (["--token-file", ""], "--token-file"),
    ]:
        assert cause in complaint(*flags)


def test_pem_files_from_windows_work(wire, start_server, authority):
    own = authority.issue("server")
    for path in (own.cert, own.key):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    target = start_server(*own.flags()).target
    assert status_of(Stub(wire, target, tls=authority.credentials())) == "OK"


def test_text_from_users_is_escaped_and_cut_short(stub, wire):
    odd = 'a\n\x1b[31m"' * 500
    for request in [
        stub.request(odd),
        stub.request("x", **{odd: wire.Tensor()}),
        stub.request("f" * 9000 + "(1)"),
        stub.request('div(1, 2, rounding_mode="\x1b' + "z" * 9000 + '")'),
    ]:
        message = stub.refusal(request)[1]
        assert message.isprintable() and len(message) < 400


@pytest.mark.parametrize("style", ["text", "json"])
def test_the_log_has_one_line_an_entry_and_no_data(wire, start_server, tmp_path, style):
    odd = tmp_path / 'a"b\\c\nd\x1b'
    odd.write_text(TOKEN)
    server = start_server("--log-format", style, "--token-file", odd)
    stub = Stub(wire, server.target)
    request = stub.request("x // 0", x=np.frombuffer(b"private data", np.uint8))
    stub.refusal(request, metadata=[("authorization", "Bearer " + TOKEN)])
    odd.write_text("next")
    wait_until(lambda: "Reloaded" in server.log())
    lines = server.log().splitlines()
    if style == "json":
        assert all(json.loads(line).keys() == {"time", "level", "message"} for line in lines)
        lines = [" ".join(json.loads(line).values()) for line in lines]
    assert all(line[:4].isdigit() and line.isprintable() for line in lines)
    assert lines[-1].endswith('a"b\\\\c\\nd\\x1b')
    assert "private" not in server.log() and TOKEN not in server.log()
