"""ZT-norm: Z-norm the scores and the cohort's scores, then T-norm.

The first three files set the models against impostor utterances, cohort models against the tests, and cohort models
against the impostor utterances. In the third, a speaker's pair with itself is left out.

e.g.: ztnorm models_x_impostors cohort_x_tests cohort_x_impostors scores scores.ztnorm
"""

from lidtools.cli.arguments import OutputName
from lidtools.cli.scores._shared import CohortOptions, ScoreFile, read_speakers, write_counted


def run(
    options: CohortOptions,
    impostor_scores: ScoreFile,
    cohort_scores: ScoreFile,
    cohort_impostor_scores: ScoreFile,
    scores: ScoreFile,
    scores_out: OutputName,
) -> None:
    from lidtools.scores.norms import ztnorm

    write_counted(
        scores_out, ztnorm(scores, impostor_scores, cohort_scores, cohort_impostor_scores, read_speakers(options))
    )
