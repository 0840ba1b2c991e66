"""What every metric tool does round its metrics: subsets, intervals and the difference of two systems."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lidtools.cli.scores._shared import SpeakerOptions, SubsetOptions, read_speakers, subsets
from lidtools.errors import located
from lidtools.options import option
from lidtools.scores.options import BootstrapOptions

if TYPE_CHECKING:
    from lidtools.scores.evaluation import Evaluator
    from lidtools.scores.metrics import Metric
    from lidtools.scores.tables import Trials


@dataclass(frozen=True)
class MeasureOptions(SpeakerOptions, SubsetOptions):
    against: str = option("", "Print each metric less that of these other scores.", metavar="FILE")
    interval: bool = option(False, "Follow each value with its confidence interval, by bootstrap over speakers.")
    bootstrap: BootstrapOptions = field(default_factory=BootstrapOptions)


MakeEvaluator = Callable[["Trials", BootstrapOptions | None, dict[str, str] | None], "Evaluator"]


def measure(options: MeasureOptions, scores_name: str, make_evaluator: MakeEvaluator, digits: int = 9) -> None:
    """Print `[class] [metric] value [low high]` lines. A sole metric goes without its name."""
    from lidtools.io.scores import read_scores

    systems = [(name, read_scores(name)) for name in (scores_name, options.against)[: 1 + bool(options.against)]]
    utt2spk, lines = read_speakers(options), []
    for subset, trials in subsets(options):
        evaluate = make_evaluator(trials, options.bootstrap if options.interval else None, utt2spk)
        results = []
        for name, scores in systems:
            with located(f"{name}, class {subset}" if options.split_by else name):
                results.append(evaluate(scores))
        for metric, estimate in results[0].items():
            estimate = estimate - results[1][metric] if options.against else estimate
            bounds = () if estimate.replicates is None else estimate.interval(options.bootstrap.confidence)
            names = [subset] * bool(options.split_by) + [metric] * (len(results[0]) > 1)
            lines.append(" ".join([*names, f"{estimate.value:.{digits}g}", *(f"{bound:.4g}" for bound in bounds)]))
    print("\n".join(lines))


def measure_detection(
    options: MeasureOptions,
    scores_name: str,
    metrics: Mapping[str, "Metric"],
    digits: int = 9,
    without_interval: Collection[str] = (),
) -> None:
    """Print metrics of the pooled trials."""
    from lidtools.scores.evaluation import detection_evaluator

    def make_evaluator(
        trials: "Trials", bootstrap: BootstrapOptions | None, utt2spk: dict[str, str] | None
    ) -> "Evaluator":
        return detection_evaluator(trials, metrics, bootstrap, utt2spk, without_interval=without_interval)

    measure(options, scores_name, make_evaluator, digits)
