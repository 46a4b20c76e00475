"""Runs the real programs with the arguments, the environment and the files that the chart renders.

Values put the server on free loopback ports. The one edit is the folder of the mounted files, and
the load test's host. slow/test_image.py runs the same pods with no edit.
"""

import json
import socket
import ssl
import urllib.request
from typing import NamedTuple

import grpc
import pytest
from chart import CPU, PLAIN, ROOT, Objects, environment_of, free_port, run
from harness import Server

BRIEF = "loadTest.args={--duration=100ms,--warmup=10ms,--verify},server.shutdownGraceSeconds=0"


class Release(NamedTuple):
    objects: Objects
    server: Server


@pytest.fixture
def arguments(tmp_path):
    """`arguments(objects, kind)` writes a pod's files, and gives its arguments for that folder."""

    def prepare(objects, kind):
        mount = objects.write_volume(kind, tmp_path / kind)
        return [word.replace(mount, str(tmp_path / kind)) for word in objects.pod(kind)[1]["args"]]

    return prepare


@pytest.fixture
def install(helm, arguments, start_server):
    """`install(*flags, beside=objects)` starts the server's pod."""

    def start(*flags, beside=(), env=None):
        local = f"server.host=127.0.0.1,server.port={free_port()},server.adminPort={free_port()}"
        objects = Objects([*helm.render("--set", local, "--set", BRIEF, *flags), *beside])
        env = environment_of(objects.pod("Deployment")[1]) | (env or {})
        return Release(objects, start_server(*arguments(objects, "Deployment"), env=env))

    return start


@pytest.fixture
def load_test(bin_dir, arguments):
    """`load_test(release)` runs the Job, which fails unless every reply is right."""

    def start(release):
        program, *command = release.objects.pod("Job")[1]["command"]
        target, *flags = arguments(release.objects, "Job")
        local = "--target=127.0.0.1:" + target.rpartition(":")[2]
        run(bin_dir / program, *command, local, *flags)

    return start


def test_the_default_serves_holders_of_the_token_over_tls(install, load_test, lanewise, tmp_path):
    release = install(*CPU)
    load_test(release)
    no_token = lanewise("info", "--tls-ca", tmp_path / "Job/ca.crt", target=release.server.target)
    assert no_token.returncode == 1 and "token" in no_token.stderr
    assert lanewise("info", target=release.server.target).returncode == 1
    assert release.server.stop() == 0


def test_the_probes_pass_without_credentials(install):
    _, container = install(*CPU).objects.pod("Deployment")
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    for name in ("startupProbe", "readinessProbe", "livenessProbe"):
        probe = container[name]["httpGet"]
        url = f"http://127.0.0.1:{ports[probe['port']]}{probe['path']}"
        with urllib.request.urlopen(url) as reply:
            assert reply.status == 200


def test_the_certificate_has_the_names_that_clients_use(install):
    objects, server = install(*CPU, "--set", "tls.extraNames={maths.example}")
    context = ssl.create_default_context(cadata=objects.secret("lanewise-tls")["ca.crt"])
    context.set_alpn_protocols(["h2"])
    names = ["localhost", "maths.example"]
    for service in objects.of_kind("Service"):
        names += [service, f"{service}.maths", f"{service}.maths.svc.cluster.local"]
    for name in names:
        plain = socket.create_connection(tuple(server.target.split(":")))
        with context.wrap_socket(plain, server_hostname=name) as secure:
            assert secure.selected_alpn_protocol() == "h2"


def test_existing_secrets_and_client_certificates(helm, install, load_test, lanewise, tmp_path):
    existing = helm.render(release="own").of_kind("Secret").values()
    values = (
        "tls.existingSecret=own-lanewise-tls,token.existingSecret=own-lanewise-token,"
        "tls.clientCASecret=own-lanewise-tls,loadTest.certificateSecret=own-lanewise-tls"
    )
    release = install(*CPU, "--set", values, beside=existing)
    assert len(release.objects.of_kind("Secret")) == len(existing)
    load_test(release)
    no_certificate = ("--tls-ca", tmp_path / "Job/ca.crt", "--token-file", tmp_path / "Job/token")
    assert lanewise("info", *no_certificate, target=release.server.target).returncode == 1


def test_insecure_with_extra_settings(install, load_test, lanewise):
    release = install(
        *CPU,
        *PLAIN,
        "--set=server.extraArgs={--cpu-threads=3}",
        "--set=server.extraEnv[0].name=LANEWISE_CPU_TARGET,server.extraEnv[0].value=portable",
    )
    assert not release.objects.of_kind("Secret")
    load_test(release)
    info = lanewise("info", target=release.server.target).stdout
    assert "portable" in info and "3 threads" in info


def test_models_are_published(install):
    file = min((ROOT / "deploy" / "models").glob("*.json"))
    name = json.loads(file.read_text())["models"][0]["name"].encode()
    _, server = install(*CPU, *PLAIN, "--set-file", f"models={file}")
    with grpc.insecure_channel(server.target) as channel:
        is_ready = channel.unary_unary("/inference.GRPCInferenceService/ModelReady")
        # Field 1 of the request is the name, and of the reply, the answer.
        assert is_ready(bytes([0x0A, len(name)]) + name) == bytes([0x08, True])


def test_a_gpu_pod_without_a_gpu_stops_and_says_why(install):
    with pytest.raises(RuntimeError, match="lanewise-server: --device cuda: "):
        install(env={"CUDA_VISIBLE_DEVICES": ""})
