"""Settings of plots and of the report."""

from dataclasses import dataclass, field

from lidtools.options import Options, option
from lidtools.scores.options import BootstrapOptions, CavgOptions, CostOptions


@dataclass(frozen=True)
class SeriesOptions(Options):
    x_label: str = option("", "The name of the horizontal axis.")
    y_label: str = option("", "The name of the vertical axis.")
    log_x: bool = option(False, "Make the horizontal axis logarithmic; it may still hold 0.")
    points: bool = option(False, "Draw points without lines between them.")


@dataclass(frozen=True)
class ReportOptions(Options):
    languages: bool = option(
        False, "The models are languages: report Cavg and confusions. A test without a target trial is out of set."
    )
    title: str = option("Detection results", "The page's heading.")
    costs: CostOptions = field(default_factory=CostOptions)
    cavg: CavgOptions = field(default_factory=CavgOptions)
    bootstrap: BootstrapOptions = field(default_factory=BootstrapOptions)
