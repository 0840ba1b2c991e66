"""Score vectors with the discriminant of est-discriminant.

e.g.: score-discriminant discriminant.mdl ark:test.ark scores
"""

from lidtools.cli.arguments import InputName, TextOutput, VectorReader
from lidtools.cli.scoring import TrialOptions, score_blocks


def run(trials: TrialOptions, model: InputName, tests: VectorReader, scores: TextOutput) -> None:
    from lidtools.io.models import read_model
    from lidtools.vectors.discriminant import Discriminant

    discriminant = read_model(model, Discriminant)
    score_blocks(discriminant.classes, tests, discriminant, trials, scores)
