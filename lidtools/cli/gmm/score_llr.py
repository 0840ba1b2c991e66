"""Score statistics against adapted GMMs: a lower bound on the log-likelihood ratio, per frame.

This is eq. 6 of Zhou et al.

e.g.: score-llr ubm.mdl ark:models.ark ark:test_stats.ark scores.txt
"""

from lidtools.cli.arguments import Gmm, MatrixReader, TextOutput
from lidtools.cli.gmm._shared import load_models
from lidtools.cli.scoring import TrialOptions, score_blocks

BLAS_THREADS = True


def run(trials: TrialOptions, ubm: Gmm, models: MatrixReader, stats: MatrixReader, scores: TextOutput) -> None:
    from lidtools.gmm.llr import StatsLlr

    names, means = load_models(ubm, models)
    score_blocks(names, stats, StatsLlr(ubm, means), trials, scores)
