"""S-norm: the mean of Z-norm and T-norm, adaptive with --top-n.

The impostor scores set the models against impostor utterances; the cohort scores set cohort models against the tests.

e.g.: snorm --top-n=100 models_x_impostors cohort_x_tests scores scores.snorm
"""

from lidtools.cli.arguments import OutputName
from lidtools.cli.scores._shared import ScoreFile, write_counted
from lidtools.scores.options import SnormOptions


def run(
    options: SnormOptions,
    impostor_scores: ScoreFile,
    cohort_scores: ScoreFile,
    scores: ScoreFile,
    scores_out: OutputName,
) -> None:
    from lidtools.scores.norms import snorm

    write_counted(scores_out, snorm(scores, impostor_scores, cohort_scores, options))
