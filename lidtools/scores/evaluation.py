"""Named metrics of a trial list, with their bootstrap replicates: what the metric tools and the report print."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np

from lidtools.arrays import Array
from lidtools.scores.bootstrap import Bootstrap, speaker_draws
from lidtools.scores.languages import OUT_OF_SET, accuracy, cavg, min_cavg, true_languages
from lidtools.scores.metrics import Detection, Metric
from lidtools.scores.options import BootstrapOptions, CavgOptions, CostOptions
from lidtools.scores.speakers import speakers_of_tests, trial_speakers
from lidtools.scores.tables import Scores, Trials


@dataclass(frozen=True, eq=False)
class Estimate:
    """A metric's value and, after a bootstrap, its replicates. Two systems' estimates subtract to a paired one."""

    value: float
    replicates: Array | None = None

    def __sub__(self, other: "Estimate") -> "Estimate":
        if self.replicates is None or other.replicates is None:
            return Estimate(self.value - other.value)
        return Estimate(self.value - other.value, self.replicates - other.replicates)

    def interval(self, confidence: float) -> tuple[float, float]:
        """The percentile interval of the replicates that have a value, or NaN if there is none.

        It is widened to hold the estimate, which the replicates of a minimum over thresholds can all lie beside.
        """
        values = np.empty(0) if self.replicates is None else self.replicates[~np.isnan(self.replicates)]
        if not len(values):
            return np.nan, np.nan
        tail = (1 - confidence) / 2
        low, high = np.quantile(values, tail, method="lower"), np.quantile(values, 1 - tail, method="higher")
        return min(float(low), self.value), max(float(high), self.value)


Evaluator = Callable[[Scores], dict[str, Estimate]]
"""Made once for a trial list, and called on each system's scores."""


def cost_metrics(costs: CostOptions, threshold: float | None = None) -> dict[str, Metric]:
    """The minimum and actual DCF, and RelChg in %."""
    return {
        "min_dcf": lambda detection: detection.min_dcf(costs),
        "act_dcf": lambda detection: detection.actual_dcf(costs, threshold),
        "rel_chg": lambda detection: 100 * detection.rel_chg(costs, threshold),
    }


def information_metrics(prior: float) -> dict[str, Metric]:
    """Cllr and minCllr; the cross-entropy at `prior` and its two parts, in bits; and NCE in %."""
    return {
        "cllr": Detection.cross_entropy,
        "min_cllr": Detection.refinement,
        "cross_entropy": lambda detection: detection.cross_entropy(prior),
        "calibration": lambda detection: detection.calibration_loss(prior),
        "refinement": lambda detection: detection.refinement(prior),
        "nce": lambda detection: 100 * detection.nce(prior),
    }


def closed_set(trials: Trials) -> Array:
    """Mask the trials whose test has a target trial."""
    return np.isin(trials.test_index, trials.test_index[trials.labels])


def detection_evaluator(
    trials: Trials,
    metrics: Mapping[str, Metric],
    bootstrap: BootstrapOptions | None = None,
    utt2spk: Mapping[str, str] | None = None,
    languages: bool = False,
    without_interval: Collection[str] = (),
) -> Evaluator:
    """Evaluate metrics of the pooled trials. `languages` says that the models are no speakers."""
    draws = Bootstrap(trial_speakers(trials, utt2spk, languages), trials.labels, bootstrap) if bootstrap else None
    resampled = {name: metric for name, metric in metrics.items() if name not in without_interval}

    def evaluate(scores: Scores) -> dict[str, Estimate]:
        detection = Detection(scores.select(trials).values, trials.labels)
        replicates = draws.replicates(detection, resampled) if draws else {}
        return {name: Estimate(float(metric(detection)), replicates.get(name)) for name, metric in metrics.items()}

    return evaluate


def language_evaluator(
    trials: Trials,
    options: CavgOptions,
    bootstrap: BootstrapOptions | None = None,
    utt2spk: Mapping[str, str] | None = None,
) -> Evaluator:
    """Evaluate Cavg, its minimum and the accuracy in %; and the open-set Cavg where some test is out of set."""
    truth, speaker = true_languages(trials), speakers_of_tests(trials.tests, utt2spk)
    priors = {"cavg": 0.0} | ({"cavg_open": options.p_out_of_set} if OUT_OF_SET in truth else {})

    def evaluate(scores: Scores) -> dict[str, Estimate]:
        matrix = scores.select(trials).matrix()

        def costs(weights: Array | None) -> dict[str, Array]:
            return {name: cavg(matrix, truth, options.threshold, prior, weights) for name, prior in priors.items()}

        draws = speaker_draws(speaker.max() + 1, bootstrap, max(len(truth), len(matrix) ** 2)) if bootstrap else ()
        blocks = [costs(block[:, speaker]) for block in draws]
        estimates = {}
        for name, value in costs(None).items():
            replicates = np.concatenate([block[name] for block in blocks]) if blocks else None
            estimates[name] = Estimate(float(value), replicates)
            estimates[f"min_{name}"] = Estimate(min_cavg(matrix, truth, priors[name]))
        return estimates | {"accuracy": Estimate(100 * accuracy(matrix, truth))}

    return evaluate
