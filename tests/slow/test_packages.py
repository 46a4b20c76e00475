"""The archive, `cmake --install` and a git URL, each used away from the checkout."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import Server
from test_languages import ROOT, output

NOT_FOR_CLIENTS = ("hwy", "CUDAToolkit", "prometheus-cpp", "CLI11", "nlohmann_json", "GTest")


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    archive = ROOT / output(ROOT / "dev", "package", "--no-nvrtc").splitlines()[-1]
    folder = tmp_path_factory.mktemp("somewhere else")
    output("tar", "-xf", archive, "-C", folder)
    return folder / "lanewise"


@pytest.fixture
def consume(server, tmp_path):
    """Builds the C++ example in a project of its own, and runs it. Gives the build's folder."""

    def run(*flags):
        project = shutil.copytree(Path(__file__).with_name("consumer"), tmp_path / "consumer")
        shutil.copy(ROOT / "client" / "examples" / "evaluate.cc", project)
        output("cmake", "-GNinja", "-Bbuild", *flags, cwd=project)
        output("cmake", "--build", "build", f"--parallel={os.cpu_count()}", cwd=project)
        values = output(project / "build" / "consumer", server.target).split()[:3]
        assert list(map(float, values)) == pytest.approx([-0.288608, 0.211392, 0.461392])
        return project / "build"

    return run


def check_programs(folder, scratch):
    """With an empty environment, the command sends a file through the server."""
    x = np.arange(1e6)
    np.save(scratch / "x.npy", x)
    flags = ["--device=cpu", "--shutdown-grace=1ms"]
    running = Server([shutil.which("env"), "-i", folder / "lanewise-server", *flags])
    try:
        words = ["eval", "sqrt(x)", "x=x.npy", "-o", "y.npy", "--target", running.target]
        output(folder / "lanewise", *words, cwd=scratch, env={})
    finally:
        assert running.stop() == 0
    assert (np.load(scratch / "y.npy") == np.sqrt(x)).all()


def test_the_archives_programs_need_only_its_own_libraries(unpacked, tmp_path):
    check_programs(unpacked / "bin", tmp_path)
    for program in (unpacked / "bin").iterdir():
        for name, path in re.findall(r"(\S+) => (.*) \(", output("ldd", program)):
            is_glibc = re.match(r"lib(c|m|dl|rt|pthread|resolv)\.so|.*ld-linux", name)
            assert is_glibc or Path(path).is_relative_to(unpacked), path


def test_a_project_links_the_client_from_the_archive(unpacked, consume):
    build = consume(f"-DCMAKE_PREFIX_PATH={unpacked / 'sdk'}")
    named = re.findall(rf"{re.escape(str(ROOT))}/\S*", (build / "build.ninja").read_text())
    assert all(path.startswith(f"{ROOT}/build/env") for path in named)


def test_cmake_install(consume, tmp_path):
    output("cmake", "--install", ROOT / "build" / "release", "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    check_programs(prefix / "bin", tmp_path)
    consume(f"-DCMAKE_PREFIX_PATH={prefix}")


def test_a_project_builds_only_the_client_from_a_git_url(consume, tmp_path):
    repository = tmp_path / "repository"
    repository.mkdir()
    copy = 'git ls-files -z -co --exclude-standard | xargs -0 cp --parents -t "$0"'
    subprocess.run(["sh", "-c", copy, repository], cwd=ROOT, check=True)
    for words in ("init -qb main", "add .", "-c user.name=test -c user.email=test commit -qm test"):
        output("git", *words.split(), cwd=repository)
    absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in NOT_FOR_CLIENTS]
    build = consume(f"-DLANEWISE_URL={repository.as_uri()}", "--no-warn-unused-cli", *absent)
    built = {archive.stem.removeprefix("liblanewise_") for archive in build.rglob("*.a")}
    assert built == {"tensor", "proto", "client"}
    assert not re.search("libevent|libhwy|nvrtc|cudart", (build / "CMakeCache.txt").read_text())
