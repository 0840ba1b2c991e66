"""Score dense or sparse vectors with the SVMs of est-svm.

e.g.: score-svm --trials=trials svms.mdl ark:test.ark scores
"""

from lidtools.cli.arguments import InputName, TextOutput
from lidtools.cli.scoring import TrialOptions, score_blocks
from lidtools.cli.vectors._svm import AnyVectorReader, as_dense

BLAS_THREADS = True


def run(trials: TrialOptions, svms: InputName, tests: AnyVectorReader, scores: TextOutput) -> None:
    from lidtools.io.models import read_model
    from lidtools.vectors.svm import Svms

    models = read_model(svms, Svms)
    score_blocks(models.names, ((key, as_dense(vector)) for key, vector in tests), models, trials, scores)
