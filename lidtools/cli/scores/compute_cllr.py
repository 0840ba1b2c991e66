"""Print Cllr and minCllr, and the cross-entropy with its calibration and refinement parts and its NCE.

The scores are taken as natural-log likelihood ratios. NCE is in percent, the rest in bits.

e.g.: compute-cllr --trials=trials scores
"""

from dataclasses import dataclass

from lidtools.cli.arguments import InputName
from lidtools.cli.scores._measure import MeasureOptions, measure_detection
from lidtools.options import Options
from lidtools.scores.options import target_prior


@dataclass(frozen=True)
class CllrOptions(Options):
    p_target: float = target_prior()


def run(options: CllrOptions, measuring: MeasureOptions, scores: InputName) -> None:
    from lidtools.scores.evaluation import information_metrics

    measure_detection(measuring, scores, information_metrics(options.p_target))
