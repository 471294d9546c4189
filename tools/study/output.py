# SPDX-License-Identifier: MIT
"""Writes the tables and figures that Documentation/results.rst includes."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

FOLDER = Path(__file__).resolve().parents[2] / "Documentation/results"
HEADER = ".. SPDX-License-Identifier: MIT\n.. Made by `make study`.\n\n"
DPI = 80

Row = Sequence[object]


def change(value: float, base: float) -> str:
    return f"{value / base - 1:+.1%}"


def mebibytes(count: int) -> str:
    return f"{count / 2**20:.2f}"


def write_table(name: str, heading: Row, rows: Sequence[Row]) -> None:
    """A simple table of reStructuredText, which also reads well as plain text."""
    cells = [
        [f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row]
        for row in (heading, *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    rule = "  ".join("=" * width for width in widths)
    top, *body = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    (FOLDER / f"{name}.txt").write_text(HEADER + "\n".join([rule, top, rule, *body, rule, ""]))


def write_figure(name: str, figure: Figure) -> None:
    FigureCanvasAgg(figure)
    figure.savefig(FOLDER / f"{name}.png", dpi=DPI, metadata={"Software": None})
