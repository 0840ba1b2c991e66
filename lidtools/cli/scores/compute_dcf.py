"""Print the minimum and the actual detection cost, and RelChg, their gap in percent of the minimum.

The actual cost takes the scores as log-likelihood ratios, unless --threshold is given. The best threshold of one set
is printed too, to be tried on another.

e.g.: compute-dcf --trials=trials scores
"""

from dataclasses import dataclass

from lidtools.cli.arguments import InputName
from lidtools.cli.scores._measure import MeasureOptions, measure_detection
from lidtools.options import option
from lidtools.scores.options import CostOptions


@dataclass(frozen=True)
class DcfOptions(CostOptions):
    threshold: float | None = option(None, "Accept the scores above this, not those above the Bayes threshold.")


def run(options: DcfOptions, measuring: MeasureOptions, scores: InputName) -> None:
    from lidtools.scores.evaluation import cost_metrics

    metrics = cost_metrics(options, options.threshold)
    metrics["best_threshold"] = lambda detection: detection.min_dcf_threshold(options)
    measure_detection(measuring, scores, metrics, without_interval=["best_threshold"])
