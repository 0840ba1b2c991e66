"""Z-norm: standardise each score by its model's scores on impostor utterances.

e.g.: znorm models_x_impostors scores scores.znorm
"""

from lidtools.cli.arguments import OutputName
from lidtools.cli.scores._shared import ScoreFile, write_counted


def run(impostor_scores: ScoreFile, scores: ScoreFile, scores_out: OutputName) -> None:
    from lidtools.scores.norms import znorm

    write_counted(scores_out, znorm(scores, impostor_scores))
