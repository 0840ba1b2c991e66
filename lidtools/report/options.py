"""Settings of plots."""

from dataclasses import dataclass

from lidtools.options import Options, option


@dataclass(frozen=True)
class SeriesOptions(Options):
    x_label: str = option("", "The name of the horizontal axis.")
    y_label: str = option("", "The name of the vertical axis.")
    log_x: bool = option(False, "Make the horizontal axis logarithmic; it may still hold 0.")
    points: bool = option(False, "Draw points without lines between them.")
