"""Print NIST's average language detection cost, its minimum over thresholds, and the accuracy in percent.

The trials set every language against every test. A test without a target trial is out of set: `cavg` leaves it out,
and `cavg_open` is printed too. The default threshold suits detection LLRs, as from fuse-scores --method=multiclass.

e.g.: compute-cavg --trials=trials scores
"""

from lidtools.cli.arguments import InputName
from lidtools.cli.scores._measure import MeasureOptions, measure
from lidtools.scores.options import CavgOptions


def run(options: CavgOptions, measuring: MeasureOptions, scores: InputName) -> None:
    from lidtools.scores.evaluation import language_evaluator

    measure(
        measuring, scores, lambda trials, bootstrap, utt2spk: language_evaluator(trials, options, bootstrap, utt2spk)
    )
