"""Installs the Python package with pip, away from the checkout, and uses it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "client" / "python"
# The lower bounds of pyproject.toml.
OLDEST_PYTHON = ROOT / "build" / "oldest_python" / "bin" / "python"
OLDEST = ["grpcio==1.51.1", "numpy==1.24.0", "protobuf==4.22.0"]
USE = """
import asyncio, pathlib, sys, lanewise, numpy as np
folder = pathlib.Path(lanewise.__file__).parent
assert folder.is_relative_to(sys.prefix) and (folder / "py.typed").exists()
x = np.arange(1 << 20)

with lanewise.Client(sys.argv[1]) as client, client.stream() as stream:
    assert (client.evaluate("x * n", x=x, n=2) == 2 * x).all()
    assert client.evaluate_many([lanewise.Request("x + 1", x=[1])] * 2) == [2, 2]
    assert client.ops()["add"].forms
    assert stream.evaluate("sum(x)", x=stream.put(x)) == x.sum()

async def main():
    async with lanewise.AsyncClient(sys.argv[1]) as client:
        assert (await client.evaluate("-x", x=x) == -x).all()
        print((await client.info()).version == lanewise.__version__)

asyncio.run(main())
"""


@pytest.fixture
def repository(tmp_path):
    """A git repository with the package as it is now, committed or not."""
    folder = tmp_path / "repository"
    shutil.copytree(PACKAGE, folder / "client" / "python", ignore=lambda *_: ["__pycache__"])
    for words in ("init -q", "add .", "-c user.name=test -c user.email=test commit -qm test"):
        subprocess.run(["git", *words.split()], cwd=folder, check=True)
    return folder


def empty_environment(base, tmp_path):
    """A function that runs its Python, and returns what that prints."""
    subprocess.run([base, "-m", "venv", tmp_path / "env"], check=True)
    line = [tmp_path / "env" / "bin" / "python", "-I"]
    return lambda *words: subprocess.check_output([*line, *words], cwd=tmp_path, text=True)


def test_from_a_git_url_with_the_newest_dependencies(repository, server, tmp_path):
    python = empty_environment(sys.executable, tmp_path)
    python("-m", "pip", "install", f"git+{repository.as_uri()}#subdirectory=client/python")
    shutil.rmtree(repository)
    assert python("-c", USE, server.target) == "True\n"


def test_from_a_wheel_with_the_oldest_dependencies(repository, server, tmp_path):
    python = empty_environment(OLDEST_PYTHON, tmp_path)
    python("-m", "pip", "wheel", "--no-deps", repository / "client" / "python")
    shutil.rmtree(repository)
    [wheel] = tmp_path.glob("lanewise-*-py3-none-any.whl")
    python("-m", "pip", "install", wheel, *OLDEST)
    assert python("-c", USE, server.target) == "True\n"
