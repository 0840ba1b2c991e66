"""Adaptive T-norm: T-norm with a cohort chosen for each model.

A model's cohort is the cohort models whose scores on the impostor utterances are most like its own. The first three
files are those of ztnorm.

e.g.: atnorm --cohort-size=55 models_x_impostors cohort_x_tests cohort_x_impostors scores scores.atnorm
"""

from lidtools.cli.arguments import OutputName
from lidtools.cli.scores._shared import CohortOptions, ScoreFile, read_speakers, write_counted
from lidtools.scores.options import AtnormOptions


def run(
    options: AtnormOptions,
    cohort: CohortOptions,
    impostor_scores: ScoreFile,
    cohort_scores: ScoreFile,
    cohort_impostor_scores: ScoreFile,
    scores: ScoreFile,
    scores_out: OutputName,
) -> None:
    from lidtools.scores.norms import atnorm

    write_counted(
        scores_out,
        atnorm(scores, impostor_scores, cohort_scores, cohort_impostor_scores, options, read_speakers(cohort)),
    )
