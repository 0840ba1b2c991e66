"""The figures of every system in every condition, and their plain-text tables."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from lidtools.arrays import Array
from lidtools.errors import InputError, located
from lidtools.report.options import ReportOptions
from lidtools.scores import evaluation
from lidtools.scores.evaluation import Estimate
from lidtools.scores.languages import confusion, true_languages
from lidtools.scores.metrics import Detection, Metric
from lidtools.scores.tables import Scores, Trials

Table = Mapping[str, Mapping[str, Mapping[str, Estimate]]]
"""Estimates by condition, system and metric."""


@dataclass(frozen=True)
class Column:
    heading: str
    decimals: int
    higher_is_better: bool = False

    def spell(self, value: float) -> str:
        """Round a value; a huge one, as uncalibrated scores give, is written with an exponent."""
        return f"{value:.{self.decimals}f}" if abs(value) < 1e5 else f"{value:.2g}"


COLUMNS = {
    "eer": Column("EER %", 2),
    "min_dcf": Column("min DCF", 4),
    "act_dcf": Column("actual DCF", 4),
    "rel_chg": Column("RelChg %", 1),
    "cavg": Column("Cavg", 4),
    "min_cavg": Column("min Cavg", 4),
    "cavg_open": Column("open-set Cavg", 4),
    "accuracy": Column("accuracy %", 1, higher_is_better=True),
    "cllr": Column("Cllr", 3),
    "min_cllr": Column("min Cllr", 3),
    "nce": Column("NCE %", 1, higher_is_better=True),
}


@dataclass(frozen=True, eq=False)
class Result:
    """One system in one condition. For languages, `detection` holds the closed set, and `confusion` is L x L."""

    estimates: dict[str, Estimate]
    detection: Detection
    confusion: Array | None


def _detection_metrics(options: ReportOptions) -> dict[str, Metric]:
    metrics = evaluation.information_metrics(options.costs.p_target) | evaluation.cost_metrics(options.costs)
    names = ["cllr", "min_cllr"] if options.languages else [name for name in COLUMNS if name in metrics]
    return {"eer": lambda detection: 100 * detection.eer(), **{name: metrics[name] for name in names}}


def evaluate_condition(
    trials: Trials, systems: Iterable[tuple[str, Scores]], options: ReportOptions, utt2spk: Mapping[str, str] | None
) -> dict[str, Result]:
    """Judge each system on one trial list, all with the same bootstrap draws."""
    if not trials.labels.any():
        raise InputError(f"expected target and nontarget trials, found no target in {len(trials)}")
    pooled = trials.subset(evaluation.closed_set(trials)) if options.languages else trials
    evaluators = [
        evaluation.detection_evaluator(
            pooled, _detection_metrics(options), options.bootstrap, utt2spk, options.languages, ["min_cllr", "rel_chg"]
        )
    ]
    if options.languages:
        evaluators.append(evaluation.language_evaluator(trials, options.cavg, options.bootstrap, utt2spk))
    results = {}
    for system, scores in systems:
        with located(f"system {system}"):
            scores = scores.select(trials)
            estimates = {name: value for evaluate in evaluators for name, value in evaluate(scores).items()}
            results[system] = Result(
                {name: estimates[name] for name in COLUMNS if name in estimates},
                Detection(scores.select(pooled).values, pooled.labels),
                confusion(scores.matrix(), true_languages(trials)) if options.languages else None,
            )
    return results


def tab_separated(table: Table, systems: Sequence[str], confidence: float) -> str:
    """One row for each system and condition, under a row of names. A metric that a condition lacks is empty."""
    found = {name for results in table.values() for estimates in results.values() for name in estimates}
    others = [name for name in COLUMNS if name in found and name != "eer"]
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(["system", "condition", "eer", "eer_low", "eer_high", *others])
    for system in systems:
        for condition, results in table.items():
            if estimates := results.get(system):
                eers = [estimates["eer"].value, *estimates["eer"].interval(confidence)]
                rest = [f"{estimates[name].value:.5g}" if name in estimates else "" for name in others]
                writer.writerow([system, condition, *("" if math.isnan(eer) else f"{eer:.3f}" for eer in eers), *rest])
    return text.getvalue()


def summary(table: Table, systems: Sequence[str]) -> str:
    """The EERs, systems by conditions, aligned for a terminal."""
    rows = [["EER %", *table]]
    for system in systems:
        eers = [f"{results[system]['eer'].value:.2f}" if system in results else "-" for results in table.values()]
        rows.append([system, *eers])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "".join("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) + "\n" for row in rows)
