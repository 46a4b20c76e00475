"""Builds both images from the Dockerfile, starts servers from them, and calls those."""

import os
import shutil
from pathlib import Path

import pytest
from chart import CPU, CommandError, environment_of, run
from compose import service_of
from containers import ContainedServer, Container
from images import Builder

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("debootstrap"), reason="needs root and debootstrap"
)
# A server that listened on 127.0.0.1 alone would not answer here.
ELSEWHERE = "127.0.0.2"
SQUARES = ("lanewise", "eval", "x * x", "x=1,2,3")
MUTUAL_TLS = ("--set", "tls.clientCASecret=lanewise-tls,loadTest.certificateSecret=lanewise-tls")
IN_A_MESH = ("--set", "insecure=true,tls.enabled=false")


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    home = tmp_path_factory.mktemp("images")
    builder = Builder(home)
    yield {"cuda": builder.build("cuda"), "cpu": builder.build("cpu", "--target=cpu")}
    run("rm", "-rf", "--one-file-system", home)


@pytest.fixture(params=["cuda", "cpu"])
def image(request, images):
    return images[request.param]


@pytest.fixture
def serve():
    """`serve(image, *flags, ...)` gives a server that must later stop cleanly."""
    started = []

    def start(image, *flags, **options):
        started.append(ContainedServer(Container(image, **options), *flags))
        return started[-1]

    yield start
    for server in started:
        assert server.terminate() == 0, server.log()


def health_check(image):
    form, *words = image.config["Healthcheck"]["Test"]
    assert form == "CMD"
    return words


@pytest.mark.parametrize(("name", "megabytes"), [("cuda", 400), ("cpu", 200)])
def test_size_and_contents(images, name, megabytes):
    print(f"{name}: {images[name].size / 1e6:.0f} MB")
    assert images[name].size < megabytes * 1e6
    ours = images[name].root / "opt" / "lanewise"
    assert sorted(os.listdir(ours / "bin")) == ["lanewise", "lanewise-server"]
    assert all(".so" in library for library in os.listdir(ours / "lib"))
    assert len(list(ours.glob("lib/libnvrtc*"))) == (2 if name == "cuda" else 0)


def test_without_credentials_it_stops_and_names_the_way_out(image):
    with pytest.raises(CommandError, match=r"lanewise-server: .*--insecure"):
        run(*Container(image).command(*image.config["Entrypoint"]))


def test_it_serves_on_all_addresses_without_root_or_a_gpu(image, serve):
    server = serve(image, "--insecure")
    assert server.exec(*SQUARES, f"--target={ELSEWHERE}:50051") == "[1.0, 4.0, 9.0]\n"
    server.exec(*health_check(image))
    status = Path(f"/proc/{server.pid}/status").read_text()
    assert "Uid:\t65532\t" in status and f"CapEff:\t{0:016}\n" in status
    with pytest.raises(CommandError, match="Read-only file system"):
        server.exec("touch", "/tmp/file")


def test_the_health_check_fails_without_a_server(image):
    with pytest.raises(CommandError, match="exited with 1\nlanewise-server: "):
        run(*Container(image).command(*health_check(image)))


@pytest.mark.parametrize("flags", [(), MUTUAL_TLS, IN_A_MESH], ids=["token", "mutual", "mesh"])
def test_the_charts_pods_run_as_rendered(helm, images, serve, tmp_path, flags):
    image = images["cpu"]
    objects = helm.render(*CPU, "--set", "loadTest.args={--duration=1s,--verify}", *flags)
    (_, server), (_, job) = objects.pod("Deployment"), objects.pod("Job")

    def volume(kind):
        return {objects.write_volume(kind, tmp_path / kind): tmp_path / kind}

    running = serve(image, *server["args"], env=environment_of(server), mounts=volume("Deployment"))
    running.exec(*health_check(image))
    (tmp_path / "hosts").write_text(f"{ELSEWHERE} lanewise-headless.maths.svc.cluster.local\n")
    mounts = volume("Job") | {"/etc/hosts": tmp_path / "hosts"}
    load = Container(image, mounts=mounts).command(*job["command"], *job["args"], beside=running)
    assert " 0 mismatches" in run(*load)


def test_the_compose_service_runs(images, serve):
    service = service_of()
    server = serve(images[service["build"]["target"]], env=service["environment"])
    assert server.exec(*SQUARES) == "[1.0, 4.0, 9.0]\n"


def test_the_compose_service_runs_with_private_credentials(helm, images, serve, tmp_path):
    folder, objects = tmp_path / "credentials", helm.render()
    folder.mkdir()
    for name, text in (objects.secret("lanewise-tls") | objects.secret("lanewise-token")).items():
        (folder / name).write_text(text)
    run("chown", "-R", 1000, folder)
    run("chmod", "-R", "go=", folder)
    service = service_of("tls", CREDENTIALS=folder, CREDENTIALS_OWNER="1000")
    mounts = {volume["target"]: volume["source"] for volume in service["volumes"]}
    server = serve(images["cpu"], env=service["environment"], mounts=mounts, user=service["user"])
    over_tls = (*SQUARES, "--tls-ca=/etc/lanewise/ca.crt")
    assert server.exec(*over_tls, "--token-file=/etc/lanewise/token") == "[1.0, 4.0, 9.0]\n"
    with pytest.raises(CommandError, match=r"lanewise: .*token"):
        server.exec(*over_tls)
