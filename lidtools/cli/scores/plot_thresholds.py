"""Draw the detection cost against the threshold, to show how stable a system's best threshold is.

Each `[label=]scores` gets a panel, and each class of --split-by (gender, condition) a curve. A panel's RelChg is the
mean over the classes, each at the threshold that is best for the others.

e.g.: plot-thresholds --trials=trials --split-by=utt2gender raw=scores tnorm=scores.tnorm thresholds.png
"""

from lidtools.cli.arguments import InputName, OutputName
from lidtools.cli.scores._plotting import TitleOptions, read_detections, write_figure
from lidtools.cli.scores._shared import SubsetOptions
from lidtools.scores.options import CostOptions


def run(
    options: SubsetOptions, costs: CostOptions, titling: TitleOptions, scores: list[InputName], plot: OutputName
) -> None:
    from lidtools.report.plots import threshold_plot

    panels = [(label, curves[1:] or curves) for label, curves in read_detections(scores, options)]
    write_figure(plot, threshold_plot(panels, costs, titling.title))
