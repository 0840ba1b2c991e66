"""C-norm: Z-norm by the impostor utterances of the test's own channel class.

The map gives a class to every test and impostor utterance; with handset labels, this is H-norm. A class with fewer
than three impostor utterances uses them all.

e.g.: cnorm utt2channel models_x_impostors scores scores.cnorm
"""

from lidtools.cli.arguments import KeyMap, OutputName
from lidtools.cli.scores._shared import ScoreFile, write_counted


def run(utt2channel: KeyMap, impostor_scores: ScoreFile, scores: ScoreFile, scores_out: OutputName) -> None:
    from lidtools.scores.norms import cnorm

    write_counted(scores_out, cnorm(scores, impostor_scores, utt2channel))
