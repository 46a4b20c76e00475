"""TLS, mutual TLS and tokens in every client, against the real server."""

import os
import re
import shutil
import subprocess
import threading
from types import SimpleNamespace

import pytest
from certificates import Authority
from harness import Server
from lanewise._target import parse_target
from libraries import KINDS, Failed
from python_clients import eventually

TOKEN, WRONG = "s3cret-of-ours", "s3cret-of-theirs"


def written(path, text):
    path.write_text(text)
    return path


@pytest.fixture(scope="module")
def site(bin_dir, tmp_path_factory):
    """A server that demands all that it can, and the `options` that satisfy it."""
    folder = tmp_path_factory.mktemp("site")
    ours, theirs = Authority(folder, "ours"), Authority(folder, "theirs")
    own, user = ours.issue("server", "IP:127.0.0.1,DNS:lanewise.test"), ours.issue("user")
    tokens = written(folder / "tokens", f"\ufeff# Ours.\r\n\r\n{TOKEN}\r\nanother\r\n")
    flags = [*own.flags(), "--tls-client-ca", ours.cert, "--token-file", tokens]
    running = Server([bin_dir / "lanewise-server", "--device=cpu", *flags])
    stranger = theirs.issue("user")
    encrypt = ["openssl", "pkey", "-aes128", "-passout", "pass:word", "-in", user.key]
    files = {
        "their_ca": theirs.cert,
        "their_cert": stranger.cert,
        "their_key": stranger.key,
        "their_token": written(folder / "their-token", WRONG),
        "words": written(folder / "words", f"Bearer {TOKEN}"),
        "locked": written(folder / "locked", subprocess.check_output(encrypt, text=True)),
        "missing": folder / "missing",
        "folder": folder,
    }
    options = {
        "tls_ca": ours.cert,
        "tls_cert": user.cert,
        "tls_key": user.key,
        "token_file": tokens,
    }
    yield SimpleNamespace(target=running.target, options=options, files=files)
    assert running.stop() == 0


def changed(site, changes):
    options = site.options | {name: site.files.get(to, to) for name, to in changes.items()}
    return {name: value for name, value in options.items() if value is not None}


def flags_of(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


NO_IDENTITY = {"tls_cert": None, "tls_key": None}
FAILURES = {
    "wrong CA": ({"tls_ca": "their_ca"}, "UNAVAILABLE", "certificate is not trusted by .*theirs"),
    "wrong name": ({"tls_server_name": "other.test"}, "UNAVAILABLE", "is for another name"),
    "no certificate": (NO_IDENTITY, "UNAVAILABLE", "may expect a client certificate"),
    "a stranger's certificate": (
        {"tls_cert": "their_cert", "tls_key": "their_key"},
        "UNAVAILABLE",
        "may not accept the client certificate",
    ),
    "plain text": ({"tls_ca": None, **NO_IDENTITY}, "UNAVAILABLE", "may expect TLS"),
    "no token": ({"token_file": None}, "UNAUTHENTICATED", "needs a token"),
    "wrong token": ({"token_file": "their_token"}, "UNAUTHENTICATED", "token is not valid"),
}
MISTAKES = {
    "no key": ({"tls_key": None}, "go together"),
    "no CA": ({"tls_ca": None}, "needs? TLS"),
    "missing file": ({"tls_key": "missing"}, "No such file.*missing|missing: No such file"),
    "folder": ({"token_file": "folder"}, "Is a directory"),
    "no token": ({"token_file": "words"}, "words.* token.*ASCII"),
    "no certificate": ({"tls_cert": "words"}, "words.* no (PEM )?certificate"),
    "another's key": ({"tls_key": "their_key"}, "user.key.* not .* of the first certificate"),
    "encrypted key": ({"tls_key": "locked"}, "locked.* no .*private key"),
}


@pytest.mark.parametrize("name", [None, "lanewise.test"])
def test_every_kind_of_call(library, site, name):
    call = library(site.target, **changed(site, {"tls_server_name": name}))
    for kind in (*KINDS, "kept"):
        call(kind)


def test_a_list_of_addresses_needs_the_servers_name(library, site):
    both = f"ipv4:{site.target},{site.target}"
    library(both, **site.options, tls_server_name="lanewise.test")("unary")
    with pytest.raises(Failed, match="another name"):
        library(both, **site.options, retries=0)("unary")


@pytest.mark.parametrize(
    "words",
    [
        ["eval", "x", "x=1"],
        ["ops"],
        ["info"],
        ["loadtest", "--warmup=0", "--duration=1ms"],
        ["loadtest", "--warmup=0", "--duration=1ms", "--mode=coalesced", "--verify"],
    ],
)
def test_every_command(lanewise, refusal, site, words):
    options = changed(site, {"tls_server_name": "lanewise.test"})
    done = lanewise(*words, *flags_of(options), target=site.target)
    assert (done.returncode, done.stderr) == (0, "")
    for name in ("wrong CA", "wrong token"):
        changes, _, cause = FAILURES[name]
        line = refusal(*words, *flags_of(changed(site, changes)), target=site.target)
        assert re.search(cause, line) and "s3cret" not in line


@pytest.mark.parametrize(("changes", "status", "cause"), FAILURES.values(), ids=FAILURES)
def test_a_failure_names_its_cause(library, site, changes, status, cause):
    call = library(site.target, **changed(site, changes), retries=0)
    for kind in KINDS:
        with pytest.raises(Failed, match=f"^{status}: .*{cause}") as caught:
            call(kind)
        assert "s3cret" not in str(caught.value)


def test_tls_to_a_plain_port(library, site, server):
    with pytest.raises(Failed, match="the server does not use TLS"):
        library(server.target, **site.options, retries=0)("unary")


@pytest.mark.parametrize(("changes", "cause"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_refused_at_the_start(library, site, changes, cause):
    with pytest.raises(Failed, match=cause) as caught:
        library(site.target, **changed(site, changes))
    assert "s3cret" not in str(caught.value)


@pytest.fixture
def plain(start_server, tmp_path, monkeypatch):
    """A server without TLS, its token, and a way to it that does not read as loopback."""
    monkeypatch.setenv("no_grpc_proxy", "0.0.0.0")
    token = written(tmp_path / "token", TOKEN)
    target = start_server("--device=cpu", "--token-file", token).target
    return SimpleNamespace(near=target, far=target.replace("127.0.0.1", "0.0.0.0"), token=token)


def test_a_token_in_plain_text_stays_on_loopback_unless_allowed(library, plain):
    library(plain.near, token_file=plain.token)("unary")
    library(plain.far, token_file=plain.token, insecure=True)("unary")
    with pytest.raises(Failed, match=r"in plain text.*insecure"):
        library(plain.far, token_file=plain.token)


def test_the_command_takes_insecure(lanewise, refusal, plain):
    words = ["--token-file", plain.token, "--insecure", "-x", "x=1"]
    assert lanewise("eval", *words, target=plain.far).stdout == "-1.0\n"
    assert "--insecure" in refusal("info", *words[:2], target=plain.far)


def test_what_python_takes_for_loopback():
    for near in ("127.9.8.7:1", "localhost:1", "[::1]:1", "unix:a", "dns:///localhost:1"):
        assert parse_target(near) == (True, False)
    for far in ("127.example:1", "localhost:1@a.example:1", "ipv4:127.0.0.1:1,192.0.2.1:1"):
        assert parse_target(far) == (False, True)


def succeeds(call):
    try:
        call("unary")
    except Failed:
        return False
    return True


def test_a_client_follows_its_files(library, site, tmp_path):
    """It starts with a stranger's, and the right ones replace them one at a time."""
    theirs = ["their_ca", "their_cert", "their_key", "their_token"]
    options = {
        name: shutil.copy(site.files[file], tmp_path / name)
        for name, file in zip(site.options, theirs, strict=True)
    }
    call = library(site.target, **options, retries=0)
    for name, file in site.options.items():
        assert not succeeds(call)
        shutil.copy(file, options[name])
    eventually(lambda: succeeds(call))


def test_a_rotation_cuts_no_stream_and_half_of_one_changes_nothing(library, site, tmp_path):
    options = {name: shutil.copy(file, tmp_path / name) for name, file in site.options.items()}
    call = library(site.target, **options, retries=0)
    call("put")

    def await_reading(token, accepted):
        """All files are read together, and the token's effect shows when."""
        shutil.copy(token, options["token_file"])
        eventually(lambda: succeeds(call) == accepted)

    shutil.copy(site.files["their_cert"], options["tls_cert"])
    await_reading(site.files["their_token"], accepted=False)
    with pytest.raises(Failed, match=r"^UNAUTHENTICATED"):
        call("unary")
    shutil.copy(site.options["tls_cert"], options["tls_cert"])
    options["tls_ca"].write_bytes(
        site.files["their_ca"].read_bytes() + options["tls_ca"].read_bytes()
    )
    await_reading(site.options["token_file"], accepted=True)
    call("kept")


def test_files_may_be_pipes(library, site, tmp_path):
    options = {name: tmp_path / name for name in site.options}
    for name, pipe in options.items():
        os.mkfifo(pipe)
        text = site.options[name].read_bytes()
        threading.Thread(target=pipe.write_bytes, args=(text,), daemon=True).start()
    library(site.target, **options)("unary")
