"""Runs the examples of the README and the manual that have no test of their own."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import poisson

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]

pytestmark = pytest.mark.skipif(not (ROOT / "README.md").exists(), reason="there is no manual here")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


@pytest.fixture
def shell(bin_dir, tmp_path):
    """Runs a script in which the command calls `target`, and gives what it prints."""

    def run(script, target=None):
        aim = f'lanewise() {{ command lanewise "$@" --target {target}; }}\n' if target else ""
        env = os.environ | {"PATH": f"{bin_dir}:{os.environ['PATH']}"}
        line = ["bash", "-ec", aim + script.replace("build/bin/", "")]
        return subprocess.check_output(line, cwd=tmp_path, env=env, text=True, timeout=120)

    return run


@pytest.mark.parametrize("page", ["README.md", "docs/command.md"])
def test_commands_print_what_is_shown(shell, server, tmp_path, page):
    np.save(tmp_path / "a.npy", [1.0, 2.0])
    examples = re.findall(r"^\$ (.*\n)([^$]*)", "".join(blocks(page, "console")), re.M)
    assert examples
    for command, printed in examples:
        assert shell(command.replace("cuda", "cpu"), server.target) == printed


def test_the_load_tests_run(shell, server):
    [script] = [block for block in blocks("docs/command.md", "sh") if "loadtest" in block]
    brief = re.sub(r" --duration \w+", "", script).replace("\n", " --warmup 0 --duration 50ms\n")
    assert '"errors": 0' in shell(brief, server.target)


def test_the_readmes_python(server):
    [source] = blocks("README.md", "python")
    names = {"int64_counts": np.arange(10)}
    exec(source.replace("localhost:50051", server.target), names)
    assert names["loglik"] == pytest.approx(poisson.logpmf(np.arange(10), 3.2).sum())


def test_the_grpcurl_call(shell, server):
    if shutil.which("grpcurl") is None:
        pytest.skip("grpcurl is not installed")
    [script] = blocks("docs/api.md", "sh")
    assert "-0.28860783245076643" in shell(script.replace("127.0.0.1:50051", server.target))


def test_the_secure_start(shell, start_server, tmp_path):
    [script] = blocks("docs/security.md", "sh")
    prepare, flags, call = re.fullmatch(r"(.*)lanewise-server (.*) &\n(.*)", script, re.S).groups()
    shell(prepare)
    server = start_server(*(each if "--" in each else tmp_path / each for each in flags.split()))
    assert shell(call.replace("50051", server.target.rpartition(":")[2])) == "42\n"


def test_the_flags_page_has_every_flag(bin_dir):
    flags = set(re.findall(r"--[a-z-]+", subprocess.getoutput(f"{bin_dir}/lanewise-server --help")))
    rows = re.findall(r"^\| (`--.*?) \|", (ROOT / "docs/server.md").read_text(), re.M)
    assert flags - {"--help", "--version"} == set(re.findall(r"--[a-z-]+", " ".join(rows)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(), flags=re.M | re.S)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
