"""Draw DET curves on probit axes, with each system's EER in the legend.

Write `label=scores` to name a curve. The output's extension chooses PNG, SVG or PDF.

e.g.: plot-det --trials=trials baseline=scores.gmm wccn-llr=scores.wccn det.png
"""

from lidtools.cli.arguments import InputName, OutputName
from lidtools.cli.scores._plotting import TitleOptions, read_detections, write_figure
from lidtools.cli.scores._shared import SubsetOptions


def run(options: SubsetOptions, titling: TitleOptions, scores: list[InputName], plot: OutputName) -> None:
    from lidtools.report.plots import det_plot

    curves = [
        (f"{label}, {subset}" if options.split_by else label, detection)
        for label, detections in read_detections(scores, options)
        for subset, detection in detections
    ]
    write_figure(plot, det_plot(curves, titling.title))
