"""`lanewise eval`, with files that NumPy writes and reads."""

import ast
import contextlib
import os
import pty

import numpy as np
import pytest

DTYPES = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()  # noqa: SIM905


@pytest.fixture
def round_trip(lanewise, tmp_path):
    def check(array, version=None):
        with open(tmp_path / "in.npy", "wb") as file:
            np.lib.format.write_array(file, array, version)
        done = lanewise("eval", "x", "x=in.npy", "-o", "out.npy")
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        native = array.astype(array.dtype.newbyteorder("="))
        np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), native, strict=True)

    return check


@pytest.mark.parametrize("dtype", DTYPES)
def test_npy_in_each_order_and_endianness(round_trip, dtype):
    values = np.arange(24).reshape(2, 3, 4) * (1 + 2j if dtype[0] == "c" else 1)
    round_trip(values.astype(dtype))
    round_trip(np.asfortranarray(values.astype(">" + dtype)))


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1,) * 16, (3_000_000,)])
def test_npy_shapes(round_trip, shape):
    round_trip(np.asarray(np.random.default_rng(0).random(shape)))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_versions(round_trip, version):
    round_trip(np.arange(5.0), version)


def test_npy_through_pipes(lanewise, tmp_path):
    np.save(tmp_path / "a.npy", np.arange(5))
    saved = (tmp_path / "a.npy").read_bytes()
    done = lanewise("eval", "x", "x=/dev/stdin", "-o", "/dev/stdout", input=saved, text=False)
    assert done.stdout == saved


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([{}, 1], dtype=object), "Python objects"),
        (np.array(["a"]), "strings"),
        (np.zeros(2, dtype=[("shape", "f4"), ("b", "i4")]), "structured"),
        (np.zeros(2, dtype="datetime64[s]"), "dates"),
        (np.zeros(2, dtype=np.longdouble), "long doubles"),
        (np.zeros((1,) * 17), "rank 17"),
    ],
)
def test_unsupported_arrays(refusal, tmp_path, array, message):
    np.save(tmp_path / "a.npy", array)
    assert message in refusal("eval", "x", "x=a.npy")


def test_unreadable_files(refusal, tmp_path):
    np.savez(tmp_path / "a.npz", x=np.zeros(3))
    assert "zip archive" in refusal("eval", "x", "x=a.npz")
    np.save(tmp_path / "a.npy", np.zeros(100))
    os.truncate(tmp_path / "a.npy", 200)
    assert "cut short" in refusal("eval", "x", "x=a.npy")
    assert "missing.npy: No such file" in refusal("eval", "x", "x=missing.npy")
    assert "Is a directory" in refusal("eval", "x", f"x={tmp_path}")


def test_a_dtype_converts_a_file(lanewise, refusal, tmp_path):
    np.save(tmp_path / "a.npy", np.array([1.0, 300.0]))
    assert lanewise("eval", "x", "x:int16=a.npy").stdout == "[1, 300]\n"
    assert "int8 cannot hold 300.0" in refusal("eval", "x", "x:int8=a.npy")


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        (["x + y", "x=1,2,3", "y=0.5"], "[1.5, 2.5, 3.5]"),
        (["x + 1", "x:int64=9007199254740992"], "9007199254740993"),
        (["x * x", "x=1+2j"], "-3.0+4.0j"),
        (["x + x, x", "x:int8=[[1, 2], [3, 4]]"], "[[2, 4],\n [6, 8]]\n[[1, 2],\n [3, 4]]"),
        (["-x", "x=1,", "-2"], "[-1.0, 2.0]"),
        (["--device", "cpu", "-out * 2", "out=1"], "-2.0"),
        (["--", "-h", "h=1"], "-1.0"),
        (["info", "info=1"], "1.0"),
    ],
)
def test_prints_values(lanewise, words, printed):
    done = lanewise("eval", *words)
    assert (done.stdout, done.stderr) == (printed + "\n", "")


def test_every_float16_prints_with_numpys_digits(lanewise, tmp_path):
    values = np.arange(0x7C00, dtype=np.uint16).view(np.float16)
    np.save(tmp_path / "a.npy", values)
    printed = ast.literal_eval(lanewise("eval", "x", "x=a.npy").stdout)
    assert printed == [float(np.format_float_scientific(value)) for value in values]


def test_abbreviates_on_a_terminal(lanewise, tmp_path):
    np.save(tmp_path / "a.npy", np.arange(1001))
    screen, terminal = pty.openpty()
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, screen)
        stack.callback(os.close, terminal)
        assert lanewise("eval", "x", "x=a.npy", stdout=terminal).returncode == 0
        assert os.read(screen, 100).strip() == b"[0, 1, 2, ..., 998, 999, 1000]"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["x", "x:int8=1,300"], "input x: int8 cannot hold '300'"),
        (["x", "x:int7=1"], "unknown dtype 'int7'"),
        (["x", "x=1", "x=2"], "given twice"),
        (["x", "+", "1", "x=1"], "needs quotes"),
        (["digama(x)", "x=1"], "digama"),
        (["x", "x=1", "--device", "gpu"], "cuda"),
        ([], "expression is required"),
    ],
)
def test_bad_arguments(refusal, words, message):
    assert message in refusal("eval", *words)


def test_one_file_for_each_output(lanewise, tmp_path):
    (tmp_path / "a.npy").touch(0o600)
    (tmp_path / "link.npy").symlink_to("a.npy")
    assert lanewise("eval", "-o", "link.npy", "x, x + x", "-o", "b.npy", "x=2").returncode == 0
    assert (np.load(tmp_path / "a.npy"), np.load(tmp_path / "b.npy")) == (2, 4)
    assert (tmp_path / "a.npy").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["x, x"], "one -o for each output"),
        (["x, x", "-o", "./old.npy"], "two outputs"),
        (["x, x", "-o", "missing/b.npy"], "No such file"),
        (["x, to(x, bfloat16)", "-o", "b.npy"], "to(..., float32)"),
        (["x, x", "-o", "."], "Is a directory"),
    ],
)
def test_a_failure_changes_no_file(refusal, tmp_path, words, message):
    (tmp_path / "old.npy").write_text("old")
    assert message in refusal("eval", "-o", "old.npy", *words, "x=1,2")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old.npy": "old"}


def test_a_full_standard_output_is_an_error(refusal):
    with open("/dev/full", "w") as full:
        assert "standard output" in refusal("eval", "x", "x=1", stdout=full)
