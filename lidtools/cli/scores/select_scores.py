"""Write one score for each trial of a list, in its order.

Other scores are dropped. A trial without a score, as of a test without speech, gets a neutral one and a warning.

e.g.: select-scores trials scores scores.selected
"""

from dataclasses import dataclass

from lidtools.cli.arguments import InputName, OutputName
from lidtools.cli.scores._shared import ScoreFile, write_counted
from lidtools.errors import InputError
from lidtools.io.log import warn
from lidtools.options import Options, option


@dataclass(frozen=True)
class SelectOptions(Options):
    neutral_score: float = option(0.0, "The score of a trial that has none; 0 suits LLRs and normalised scores.")


def run(options: SelectOptions, trials_in: InputName, scores: ScoreFile, scores_out: OutputName) -> None:
    import numpy as np

    from lidtools.io.scores import read_trials
    from lidtools.scores.tables import Scores

    trials = read_trials(trials_in)
    values = scores.lookup(trials)
    missing = np.isnan(values)
    if missing.all():
        raise InputError(
            f"no trial has a score: expected pairs such as '{trials.name(0)}', found '{scores.trials.name(0)}'"
        )
    if missing.any():
        warn(
            f"{missing.sum()} of {len(trials)} trials have no score and get {options.neutral_score:g}: "
            + "; ".join(trials.describe(missing))
        )
    write_counted(scores_out, Scores(trials, np.where(missing, options.neutral_score, values)))
