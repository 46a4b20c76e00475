"""python -m tools.performance FOLDER: puts the results in FOLDER into docs/performance.md.

A table for which the folder has no results stays as it is.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from tools.performance import kernels, plot
from tools.performance.tables import Table, tables_in, with_table

PAGE = Path(__file__).resolve().parents[2] / "docs" / "performance.md"
# By benchmark, the page's names for the tables that it prints first.
PRINTED = {
    "service": ["service"],
    "python": ["python"],
    "interfaces": ["interfaces"],
    "triton": ["triton"],
    "scaling": ["scaling"],
    "stress": ["overload", "neighbours"],
    "placement": ["placement"],
}
FUSING = {"pytorch": "PyTorch", "torch.compile": "`torch.compile`"}


def tables(folder: Path) -> Iterator[tuple[str, Table]]:
    for benchmark, names in PRINTED.items():
        for path in folder.glob(f"{benchmark}.md"):
            yield from zip(names, tables_in(path.read_text(encoding="utf-8")), strict=False)
    if rows := kernels.read(*folder.glob("cpu.tsv")):
        yield "cpu-ops", kernels.cpu_ops(rows)
        yield "cpu-means", kernels.means(rows, {"pytorch": "PyTorch", "numpy": "NumPy or SciPy"})
        yield "cpu-survey", kernels.survey(rows)
        yield "cpu-expressions", kernels.expressions(rows, FUSING | {"numexpr": "numexpr"})
    if rows := kernels.read(*folder.glob("sizes.tsv"), *folder.glob("avx2.tsv")):
        yield "cpu-sizes", kernels.survey(rows)
    if rows := kernels.read(*folder.glob("cuda.tsv")):
        yield "cuda-ops", kernels.cuda_ops(rows)
        yield "cuda-survey", kernels.survey(rows)
        peers = FUSING | {"cupy": "CuPy", "cupy.fuse": "`cupy.fuse`"}
        yield "cuda-expressions", kernels.expressions(rows, peers)


def main() -> None:
    page = PAGE.read_text(encoding="utf-8")
    for name, table in tables(Path(sys.argv[1])):
        page = with_table(page, name, table)
    PAGE.write_text(page, encoding="utf-8")
    plot.draw(page, PAGE.with_name("speed.svg"))


if __name__ == "__main__":
    main()
