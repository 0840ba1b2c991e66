"""The look of every figure, and its rendering. Users' text is never read as mathematics."""

import io
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#7b52ab", "#8c564b", "#8a8a8a")
DASHES = ("-", "--", ":", "-.")
MARKERS = "osD^vPX"
LEGEND_ROWS = 30
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.edgecolor": "#888888",
    "axes.titlesize": 11,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.6,
    "svg.fonttype": "none",
    "svg.hashsalt": "lidtools",
}
_UNDATED: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def house_style() -> AbstractContextManager[None]:
    """A context, or a decorator, within which figures are built."""
    return matplotlib.rc_context(_STYLE)


def line_style(number: int) -> dict[str, Any]:
    """Forty lines that can be told apart."""
    return {"color": COLOURS[number % len(COLOURS)], "linestyle": DASHES[number // len(COLOURS) % len(DASHES)]}


def printable(text: str) -> str:
    """Replace what no font draws and XML forbids."""
    return "".join(character if character.isprintable() else "\ufffd" for character in text)


def side_legend(axes: Axes, entries: Sequence[tuple[Artist, str]], title: str | None = None) -> None:
    """Put a legend right of the axes."""
    legend = axes.legend(
        [artist for artist, _ in entries],
        ["."] * len(entries),
        title=title,
        title_fontsize=9,
        alignment="left",
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        borderaxespad=0,
        labelspacing=0.3,
        handlelength=2.6,
        ncols=-(-len(entries) // LEGEND_ROWS),
    )
    # Set afterwards, as a label that starts with an underscore would hide its entry.
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set_text(printable(label))


def render(figure: Figure, file_format: str) -> bytes:
    """Return a figure as png, svg or pdf. The same figure gives the same bytes."""
    buffer = io.BytesIO()
    with house_style():
        figure.savefig(buffer, format=file_format, dpi=130, bbox_inches="tight", metadata=_UNDATED[file_format])
    return buffer.getvalue()
