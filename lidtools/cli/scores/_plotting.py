"""What the plotting tools share."""

import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lidtools.cli.scores._shared import SubsetOptions, spare_scores, split_label, subsets
from lidtools.errors import UsageError, located
from lidtools.io.log import warn
from lidtools.io.streams import open_output
from lidtools.options import Options, option

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lidtools.scores.metrics import Detection

FORMATS = ("png", "svg", "pdf")


@dataclass(frozen=True)
class TitleOptions(Options):
    title: str = option("", "A heading.")


def read_detections(words: list[str], options: SubsetOptions) -> Iterator[tuple[str, list[tuple[str, "Detection"]]]]:
    """Yield the label of each `[label=]scores`, with its scores on all the trials and then on each class."""
    from lidtools.io.scores import read_scores
    from lidtools.scores.metrics import Detection

    classes = list(subsets(options))
    for label, name in map(split_label, words):
        scores, detections = read_scores(name), []
        for subset, trials in classes:
            with located(f"{name}, class {subset}" if options.split_by else name):
                detections.append((subset, Detection(scores.select(trials).values, trials.labels)))
        yield label, detections


def image_of(figure: "Figure", file_format: str) -> bytes:
    """Render a figure, with one warning for all the characters that matplotlib's font lacks."""
    from lidtools.report.figures import render

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        image = render(figure, file_format)
    if file_format != "svg" and any("missing from" in str(warning.message) for warning in caught):
        warn("the plot's font lacks some characters of its labels; an SVG plot leaves them to the viewer's fonts")
    return image


def write_figure(name: str, figure: "Figure") -> None:
    """Write the format that the extension names; a pipe gets PNG."""
    extension = "" if name.startswith("|") else os.path.splitext(name)[1][1:].lower()
    if extension not in ("", *FORMATS):
        raise UsageError(f"expected a plot's name to end in one of {', '.join(FORMATS)}, found '{name}'")
    spare_scores(name, "plot")
    with open_output(name) as stream:
        stream.write(image_of(figure, extension or "png"))
