"""Print the equal error rate, in percent.

Without --trials, the input is Kaldi's `score target|nontarget` lines; with it, `model test score` lines.
Tied scores are grouped, so 100 targets and 100 nontargets with one score give 50.

e.g.: compute-eer --trials=trials scores
"""

from dataclasses import dataclass

from lidtools.cli.arguments import InputName
from lidtools.cli.scores._measure import MeasureOptions, measure_detection
from lidtools.io.log import log
from lidtools.options import Options, option


@dataclass(frozen=True)
class EerOptions(Options):
    method: str = option(
        "crossing",
        "crossing: where the ROC has equal errors; kaldi: that, rounded up to a whole number of targets; "
        "hull: on the ROC's convex hull.",
        choices=("crossing", "kaldi", "hull"),
    )


def run(options: EerOptions, measuring: MeasureOptions, scores: InputName) -> None:
    from lidtools.io.scores import read_labelled_scores
    from lidtools.scores.metrics import Detection

    eer = {"crossing": Detection.eer, "kaldi": Detection.kaldi_eer, "hull": Detection.rocch_eer}[options.method]
    if measuring != MeasureOptions():
        measure_detection(measuring, scores, {"eer": lambda detection: 100 * eer(detection)}, digits=4)
        return
    detection = Detection(*read_labelled_scores(scores))
    percent = 100 * eer(detection)
    log(f"Equal error rate is {percent:g}%, at threshold {detection.eer_threshold():g}")
    print(f"{percent:.4g}", end="")
