"""Draws the page's own figures as ratios."""

from pathlib import Path

import matplotlib.pyplot as plt

from tools.performance.tables import table_named

# The table's name, the panel's title, and the column of the ratio.
PANELS = [
    ("cpu-ops", "One CPU core, float32: times the faster of PyTorch and SciPy", 3),
    ("cuda-expressions", "H100, fused: times the fastest of PyTorch,\ntorch.compile and CuPy", -1),
    ("service", "The service: times a grpcio server around PyTorch", 4),
]


def draw(page: str, path: Path) -> None:
    plt.rcParams.update({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "lanewise"})
    figure, axes = plt.subplot_mosaic("ab;ab;ac", figsize=(11, 5.6), layout="constrained")
    for axis, (name, title, column) in zip(axes.values(), PANELS, strict=True):
        rows = table_named(page, name)[1:]
        ratios = [float(row[column].split()[0].rstrip("x").replace(",", "")) for row in rows]
        bars = axis.barh(
            [row[0].strip("`") for row in rows],
            [ratio - 1 for ratio in ratios],
            left=1,
            color=["#2a6fb0" if ratio >= 1 else "#c4532d" for ratio in ratios],
        )
        axis.bar_label(bars, [f"{ratio:.3g}" for ratio in ratios], padding=3)
        axis.axvline(1, color="black", linewidth=0.8)
        axis.set(xscale="log", xlim=(0.4, 2.5 * max(ratios)))
        axis.set_title(title, fontsize=10)
        axis.xaxis.set_major_formatter("{x:g}")
        axis.xaxis.set_minor_formatter("")
        axis.invert_yaxis()
        axis.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
