"""`lanewise eval` on files that go in chunks, and the library's example."""

import contextlib
import math
import os
import pty
import signal
import subprocess

import numpy as np
import pytest
from admin import measures_memory

COUNT = 3_000_000


def sparse_npy(path, count):
    """float32 zeros, which take no space on disk, and a last element of 5."""
    array = np.lib.format.open_memmap(path, "w+", np.float32, (count,))
    array[-1] = 5
    array.flush()


def test_inputs_of_every_kind_and_several_outputs(lanewise, tmp_path):
    random = np.random.default_rng(0)
    a, b, c = random.integers(-1000, 1000, (3, 3, COUNT // 3))
    row = random.integers(-1000, 1000, COUNT // 3)
    np.save(tmp_path / "a.npy", a.astype(">i2"))
    np.save(tmp_path / "b.npy", b.astype("f8"))
    np.save(tmp_path / "c.npy", np.asfortranarray(c))
    np.save(tmp_path / "row.npy", row)
    inputs = ["a=a.npy", "b:int32=b.npy", "c=c.npy", "row=row.npy", "k:int64=3"]
    done = lanewise("eval", "a * b, c - row * k", *inputs, "-o", "a.npy", "-o", "y.npy")
    assert (done.returncode, done.stderr) == (0, "")
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), (a * b).astype("i4"), strict=True)
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), c - row * 3, strict=True)


def test_prints_a_reduction_of_a_large_file(lanewise, tmp_path):
    sparse_npy(tmp_path / "x.npy", COUNT)
    assert lanewise("eval", "sum(x)", "x=x.npy").stdout == "5.0\n"


def test_small_inputs_with_a_large_output(lanewise, start_server, tmp_path):
    np.save(tmp_path / "a.npy", np.arange(2000)[:, None])
    np.save(tmp_path / "b.npy", np.arange(2000))
    target = start_server("--memory-limit", "64MiB").target
    done = lanewise("eval", "a * 2000 + b", "a=a.npy", "b=b.npy", "-o", "y.npy", target=target)
    assert done.returncode == 0, done.stderr
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy").ravel(), np.arange(2000**2))


@measures_memory
def test_three_gibibytes_pass_in_constant_memory(bin_dir, start_server, tmp_path):
    count = 3 << 28
    sparse_npy(tmp_path / "x.npy", count)
    target = start_server("--memory-limit", "512MiB").target
    line = [bin_dir / "lanewise", "eval", "--target", target, "x + 1", "x=x.npy", "-o/dev/stdout"]
    with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE) as command:
        np.lib.format.read_magic(command.stdout)
        assert np.lib.format.read_array_header_1_0(command.stdout)[0] == (count,)
        block = np.empty(1 << 20, np.float32)
        for _ in range(count // block.size - 4):
            assert command.stdout.readinto(block) == block.nbytes
            assert (block == 1).all()
        with open(f"/proc/{command.pid}/status") as status:
            kibibytes = {row[:5]: row.split()[1] for row in status if row.startswith("Vm")}
        assert int(kibibytes.get("VmHWM", kibibytes["VmRSS"])) < 256 << 10
        rest = np.frombuffer(command.stdout.read(), np.float32)
    assert (command.returncode, rest.size, rest[-2], rest[-1]) == (0, 4 * block.size, 1, 6)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["7 // (x - 5)", "x:int32=x.npy"], "zero"),
        (["x", "x:bool=x.npy"], f"bool cannot hold 5.0, the file's value at index {COUNT - 1}"),
        (["x, x", "x=x.npy"], "one -o for each output"),
        (["nosuchop(x)", "x=x.npy"], "nosuchop"),
    ],
)
def test_a_failure_midway_changes_no_file(refusal, tmp_path, words, message):
    sparse_npy(tmp_path / "x.npy", COUNT)
    (tmp_path / "old.npy").write_text("old")
    assert message in refusal("eval", *words, "-o", "old.npy")
    assert sorted(os.listdir(tmp_path)) == ["old.npy", "x.npy"]
    assert (tmp_path / "old.npy").read_text() == "old"


def test_a_file_that_cannot_grow_is_removed(refusal, tmp_path):
    sparse_npy(tmp_path / "x.npy", COUNT)
    limited = ["bash", "-c", 'trap "" XFSZ; ulimit -f 1024; exec "$@"', "bash"]
    assert "cannot write y.npy" in refusal("eval", "x", "x=x.npy", "-oy.npy", wrapper=limited)
    assert os.listdir(tmp_path) == ["x.npy"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_midway_leaves_no_file(bin_dir, server, tmp_path, number):
    sparse_npy(tmp_path / "x.npy", COUNT)
    # The second output is a pipe that is hardly read, so the command cannot finish.
    words = ["eval", "--target", server.target, "x, -x", "x=x.npy", "-oy.npy", "-o/dev/stdout"]
    with subprocess.Popen(
        ["env", "--default-signal", bin_dir / "lanewise", *words],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
    ) as command:
        assert len(command.stdout.read(1000)) == 1000
        assert len(os.listdir(tmp_path)) == 2
        command.send_signal(number)
        assert command.wait(60) == -number
    assert os.listdir(tmp_path) == ["x.npy"]


def test_a_terminal_shows_progress_and_is_left_clean(lanewise, tmp_path):
    sparse_npy(tmp_path / "x.npy", COUNT)
    screen, terminal = pty.openpty()
    done = lanewise("eval", "x", "x=x.npy", "-o", "y.npy", stderr=terminal)
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as file, contextlib.suppress(OSError):
        while part := file.read(4096):
            shown += part
    assert done.returncode == 0
    assert b"%" in shown and b" sent, " in shown and shown.endswith(b"\r\x1b[K")


def test_the_librarys_example(bin_dir, server):
    printed = subprocess.check_output([bin_dir / "lanewise-example-evaluate", server.target])
    digammas = [harmonic - np.euler_gamma for harmonic in (0, 1, 1.5)]
    fits = [12 * math.log(mu) - 4 * mu - math.log(2 * 24 * 6 * 6) for mu in (2, 3, 4)]
    values = [float(line.split()[-1]) for line in printed.splitlines()]
    assert values == pytest.approx([y / 2 for y in digammas] + fits, rel=1e-5)
