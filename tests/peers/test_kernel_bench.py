"""The kernel benchmark runs every suite, and reports what goes wrong instead of ending."""

import csv
import subprocess
import sys
from pathlib import Path

import probe
from kernel_bench import contenders
from kernel_bench.inputs import Case, Input
from kernel_bench.measure import Bench, Result

SCRIPT = Path(__file__).parents[1] / "bench" / "kernels.py"


def measure(expression, peers):
    case = Case(
        "ops", "", "", "dense", "float32", 9, expression, {"a": Input("float32", (9,), 1, 2)}
    )
    return Bench("cpu", probe.shared_backend("auto", 1), peers, budget=0).measure(Result(case))


def test_writes_a_checked_row_for_each_case(tmp_path):
    flags = ["--ops", "mul|sum|haversine", "--dtypes", "float32", "--sizes", "1,1000"]
    flags += ["--peers", "pytorch|numpy", "--budget", "0", "--tsv", tmp_path / "rows.tsv"]
    subprocess.run([sys.executable, SCRIPT, "cpu", *flags], check=True, capture_output=True)
    with (tmp_path / "rows.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert {row["suite"] for row in rows} == {
        "ops",
        "arguments",
        "operands",
        "layout",
        "expressions",
    }
    assert {row["check"] for row in rows} == {"ok"}
    assert all(float(row["ratio"]) > 0 for row in rows)


def test_a_refused_case_is_a_result():
    result = measure("nonsense(a)", ["pytorch"])
    assert result.is_wrong()
    assert "unknown op" in result.notes[0]


def test_a_missing_peer_is_a_gap(monkeypatch):
    monkeypatch.setitem(sys.modules, "numexpr", None)
    result = measure("exp(a)", ["numexpr", "pytorch"])
    assert (result.gaps, result.check) == ({"numexpr": "missing"}, "ok")


def test_other_results_are_noticed(monkeypatch):
    monkeypatch.setitem(contenders.peers.TORCH, "exp", contenders.peers.TORCH["log"])
    result = measure("exp(a)", ["pytorch"])
    assert (result.check, result.is_wrong()) == ("100% differ", True)
